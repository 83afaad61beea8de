"""What only a large wiki needs, forced on a small one."""

from stops import kb_content

import wikinym
from wikinym.building import training
from wikinym.building.derive import context
from wikinym.kb.store import KnowledgeBase
from wikinym.training import withheld_copies


def test_contexts_that_go_in_by_stretches_are_the_same(parts, parts_kb, tmp_path, monkeypatch):
    monkeypatch.setattr(context, "_STRETCH_PLACES", 500)
    monkeypatch.setattr(context, "_WAITING_SHARE_OF_MEMORY", 2e-5)
    assert kb_content(wikinym.build(parts, tmp_path / "kb", workers=1, memory="1GB")) == kb_content(parts_kb)


def test_the_shared_copies_for_training_equal_the_private_ones(parts, parts_kb, tmp_path, monkeypatch):
    private, shared = KnowledgeBase(parts_kb).withheld(), {}

    def look(build):
        kb = build.kb().withheld()
        shared.update({name: bytes(kb.array(name)) for name in kb.statistics() if kb.array(name).readonly})

    monkeypatch.setattr(withheld_copies, "_BLOCK", 100)
    monkeypatch.setattr(training, "train_ranker", look)
    wikinym.build(parts, tmp_path / "kb", workers=1)
    assert shared == {name: bytes(private.array(name)) for name in private.statistics()}
    assert shared["sense_rows"] != bytes(KnowledgeBase(parts_kb).array("sense_rows"))
