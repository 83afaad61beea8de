"""What the stages declare is true, and is all that their order depends on."""

import random

import pytest
from stops import kb_content

import wikinym
from wikinym import WikinymError
from wikinym.building.schedule import DUMP, Stage, named, needs_dump, plan, tables
from wikinym.building.stages import STAGES
from wikinym.kb.layout import part_of
from wikinym.kb.store import KnowledgeBase


def stored(build):
    """The products that are in the knowledge base's folder."""
    return {
        *(f"tables/{path.stem}" for path in (build.folder / "tables").glob("*")),
        *(f"index/{part_of(path.stem)}" for path in (build.folder / "index").glob("*")),
    }


def test_each_stage_touches_what_it_declares_in_any_order(parts, parts_kb, tmp_path, monkeypatch):
    opened, array = set(), KnowledgeBase.array
    monkeypatch.setattr(KnowledgeBase, "array", lambda kb, name: opened.add(name) or array(kb, name))
    finished = []

    def checked(stage):
        def run(build):
            opened.clear()
            before = stored(build)
            for task in stage.run(build) or []:
                task()
            # The models are not made for so small a wiki.
            expected = {product for product in stage.writes if not product.startswith(("scratch/", "index/models"))}
            assert stored(build) - before - {"index/models"} == expected, stage.name
            # A view without the withheld articles patches every statistic that is there, also those it never reads.
            read = {part_of(name) for name in opened if f"{name.partition('.withheld')[0]}" not in patched()}
            assert read <= set(named("index", stage.reads + stage.writes)), stage.name
            finished.append(stage.name)
            if stage.name == "train":
                assert [path.name for path in build.scratch.iterdir() if path.name != "read"] == ["progress.json"]

        return stage._replace(run=run)

    def patched():
        return {name.removesuffix(".withheld_values") for name in opened if name.endswith(".withheld_values")}

    shuffled = random.Random(0).sample(STAGES, len(STAGES))
    monkeypatch.setattr("wikinym.building.stages.STAGES", list(map(checked, shuffled)))
    kb = wikinym.build(parts, tmp_path / "kb", workers=1)
    assert finished != [stage.name for stage in plan(STAGES, DUMP)]
    assert kb_content(kb) == kb_content(parts_kb)


def test_a_stage_whose_input_nothing_writes_is_an_error():
    with pytest.raises(ValueError, match="tables/vectors"):
        plan([*STAGES, Stage("vectors", print, tables("typo"), tables("vectors"))], DUMP)


def test_more_entities_than_profiles_can_hold_are_refused(parts, parts_kb, tmp_path, monkeypatch):
    count = KnowledgeBase(parts_kb).entity_count
    monkeypatch.setattr("wikinym.building.index.entities.MOST_ENTITIES", count - 1)
    with pytest.raises(WikinymError, match=f"has {count} entities.*at most {count - 1}"):
        wikinym.build(parts, tmp_path / "kb", workers=1)


def test_only_what_needs_the_dump_makes_source_tables():
    sources = {table for stage in STAGES if needs_dump(stage, STAGES) for table in named("tables", stage.writes)}
    assert sources >= {"articles", "pages", "entities", "redirects", "ids", "categories", "seeds"}
    assert sources.isdisjoint(["names", "senses", "words", "types", "endings"])


def test_a_wiki_without_entities_is_refused(make_dump, tmp_path):
    with pytest.raises(WikinymError, match="nothing to link to"):
        wikinym.build(make_dump({"Vik": "Vik may be:\n* [[Vik, Norway]]\n{{disambiguation}}"}), tmp_path / "kb")
