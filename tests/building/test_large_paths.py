"""What only a large wiki needs, forced on a small one."""

import pytest
from stops import kb_content

import wikinym
from wikinym.building import training
from wikinym.building.index import links
from wikinym.kb.store import KnowledgeBase
from wikinym.training import withheld_copies


@pytest.mark.parametrize("task_bytes", [200, 5000])
def test_links_that_are_indexed_by_ranges_are_the_same(parts, parts_kb, tmp_path, monkeypatch, task_bytes):
    monkeypatch.setattr(links, "_BYTES_A_TASK", task_bytes)
    assert kb_content(wikinym.build(parts, tmp_path / "kb", workers=1)) == kb_content(parts_kb)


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
