"""Knowledge bases that agree with their manifest, but not with what the code expects."""

import json
import shutil

import msgspec
import numpy as np
import pytest

from wikinym import WikinymError
from wikinym.kb.arrays import array_path, map_array
from wikinym.kb.layout import check_layout, part_of
from wikinym.kb.manifest import read_manifest, write_manifest
from wikinym.kb.store import KnowledgeBase, sample_checksums
from wikinym.kb.writing import write_array

# Of these, nothing else tells the length.
FREE = ("entity_by_title", "_slots", "_by_title", "article_group_starts", "article_shard_groups")


def reseal(folder, **arrays):
    manifest = read_manifest(folder)
    manifest.arrays |= arrays
    manifest.samples = sample_checksums(folder)
    write_manifest(folder / "manifest.json", manifest)


def test_every_array_is_checked_for_presence_type_and_length(demo_kb):
    kb = KnowledgeBase(demo_kb)
    arrays = {name: kb.array(name) for name in kb.manifest.arrays if part_of(name) != "models"}
    check_layout(kb.folder, kb.manifest, arrays)
    for name, values in arrays.items():
        with pytest.raises(WikinymError, match=f"{name}.array is missing"):
            check_layout(kb.folder, kb.manifest, {other: arrays[other] for other in arrays if other != name})
        with pytest.raises(WikinymError, match=f"{name}.array has the type 'd'"):
            check_layout(kb.folder, kb.manifest, arrays | {name: memoryview(np.zeros(len(values)))})
        if len(values):
            with pytest.raises(WikinymError, match="values in place of"):
                check_layout(kb.folder, kb.manifest, arrays | {name: values[: 0 if name.endswith(FREE) else -1]})


def test_only_a_model_has_arrays_that_are_not_declared(demo_kb):
    arrays = KnowledgeBase(demo_kb).manifest.arrays
    models = tuple(name.removesuffix("description") for name in arrays if name.endswith("_description"))
    assert [name for name in arrays if part_of(name) == "models" and not name.startswith(models)] == []


def test_opening_checks_the_layout(demo_kb, tmp_path):
    kb = shutil.copytree(demo_kb, tmp_path / "kb")
    write_array(kb, "entity_type", np.zeros(3, np.uint8))
    reseal(kb, entity_type=map_array(array_path(kb, "entity_type")).checksum)
    with pytest.raises(WikinymError, match=r"entity_type\.array has 3 values in place of"):
        KnowledgeBase(kb)


def test_a_language_key_of_another_version_is_filled_in_or_dropped(demo_kb, tmp_path):
    kb = shutil.copytree(demo_kb, tmp_path / "kb")
    rules = json.loads((kb / "language.json").read_text("utf-8"))
    del rules["corpus"]["titles"], rules["references"]
    rules["types"]["PER"]["retired"] = ["x"]
    rules["text"]["abbreviations"] = []
    (kb / "language.json").write_text(json.dumps(rules))
    reseal(kb)
    shipped = KnowledgeBase(demo_kb).language
    assert shipped.corpus.titles
    expected = msgspec.structs.replace(shipped, text=msgspec.structs.replace(shipped.text, abbreviations=[]))
    assert KnowledgeBase(kb).language == expected
