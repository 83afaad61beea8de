"""Linker files from elsewhere. `make sanitize` runs these too, and then sees any read outside an array."""

import os
import re
import shutil
import zlib

import msgspec
import numpy as np
import pytest
from tampering import errors_of_damage, outcomes_of_wrong_files, parts_of, write_parts

import wikinym
from wikinym import WikinymError
from wikinym.kb.layout import MODEL_ARRAYS, declaration, part_of
from wikinym.kb.linker_file import CHECKSUM, HEADER, Contents, aligned
from wikinym.kb.store import KnowledgeBase

TEXT = (
    "Anka Barden wrote a novel. She rented a flat in Barfol, the town near Denbar. In the end Barden married a nurse. "
    "BARHUL (AP) - Marie Curie left Warsaw. She taught physics in Paris, and the city liked Curie's U.S. tour."
)


@pytest.fixture(scope="module")
def demo(demo_kb, tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "demo.wikinym"
    wikinym.export(demo_kb, "linker", path)
    return path


@pytest.fixture(scope="module")
def trained(trained_kb, tmp_path_factory):
    path = tmp_path_factory.mktemp("trained") / "trained.wikinym"
    wikinym.export(trained_kb, "linker", path, max_size=wikinym.export(trained_kb, "linker", path) // 4)
    return path


def test_each_of_a_thousand_damaged_files_is_a_clear_error(demo, tmp_path):
    path = shutil.copyfile(demo, tmp_path / "en.wikinym")
    for error in errors_of_damage(path, 1000):
        assert error and str(path) in error and re.search("is damaged|is not a knowledge base|has format", error)
    assert wikinym.load(path)("Warsaw").mentions


@pytest.mark.parametrize("linker", ["demo", "trained"])
def test_a_well_formed_but_wrong_file_is_refused_or_links_without_harm(linker, request):
    outcomes = outcomes_of_wrong_files(request.getfixturevalue(linker), TEXT, 120)
    assert min(outcomes["refused"], outcomes["linked"]) > 20


def test_every_array_of_a_model_is_declared(trained_kb):
    arrays = [name for name in KnowledgeBase(trained_kb).manifest.arrays if part_of(name) == "models"]
    assert len(set(arrays) & set(MODEL_ARRAYS)) > 5
    assert all(declaration(name) is not None for name in arrays)


@pytest.mark.parametrize(
    ("name", "places", "value", "message"),
    [
        ("sense_rows", 0, 10_000, "has the value 10,000, outside 0 to"),
        ("entity_article", 0, -2, "has the value -2, outside -1 to"),
        ("entity_type", 3, 5, "has the value 5, outside 0 to 4"),
        ("titles.offsets", 2, 1, "has offsets that are out of order"),
        ("titles.bytes", 0, 0xFF, "is not UTF-8"),
        ("name_rows", slice(4, None, 5), 0, "has a group without an end"),
        ("name_slots", slice(None), 1, "is a hash table with too few free slots"),
        ("word_rows", slice(None), 1, "is a hash table with too few free slots"),
        ("ranker_values", 0, np.nan, "has a weight that is no number"),
        ("ranker_splits", 0, 999, "uses a feature that the model does not list"),
    ],
)
def test_a_wrong_value_is_named(trained, tmp_path, name, places, value, message):
    manifest, language, arrays = parts_of(trained)
    arrays[name][places] = value
    with pytest.raises(WikinymError, match=f"the array {name} of .*wrong.wikinym {message}"):
        wikinym.load(write_parts(tmp_path / "wrong.wikinym", manifest, language, arrays))


def test_a_file_cannot_give_a_page_a_script_to_run(demo, tmp_path):
    manifest, language, arrays = parts_of(demo)
    with pytest.raises(WikinymError, match="no web address"):
        wikinym.load(write_parts(tmp_path / "x.wikinym", manifest | {"article_url": "javascript:"}, language, arrays))


@pytest.mark.parametrize(
    "change",
    [{"start": 1 << 40}, {"start": 0}, {"stored": 1 << 40, "size": 1 << 40}, {"stored": 0}, {"size": 1 << 31}],
    ids=str,
)
def test_an_array_cannot_lie_outside_the_file_or_dwarf_it(demo, tmp_path, change):
    content = demo.read_bytes()
    magic, version, _, length, _ = HEADER.unpack_from(content)
    contents = msgspec.json.decode(content[HEADER.size : HEADER.size + length], type=Contents)
    contents.places["word_rows"] = msgspec.structs.replace(contents.places["word_rows"], **change)
    encoded = msgspec.json.encode(contents)
    padding = bytes(aligned(HEADER.size + len(encoded)) - HEADER.size - len(encoded))
    rest = encoded + padding + content[aligned(HEADER.size + length) : -CHECKSUM.size]
    content = HEADER.pack(magic, version, HEADER.size + len(rest) + CHECKSUM.size, len(encoded), zlib.crc32(encoded))
    (tmp_path / "x.wikinym").write_bytes(content + rest + CHECKSUM.pack(zlib.crc32(content + rest)))
    with pytest.raises(WikinymError, match=r"no valid place|far longer"):
        wikinym.load(tmp_path / "x.wikinym")


def test_a_large_file_is_checked_once_and_again_after_any_write(demo, tmp_path, monkeypatch):
    monkeypatch.setenv("WIKINYM_CACHE", str(tmp_path / "cache"))
    manifest, language, arrays = parts_of(demo)
    arrays["ballast"] = np.random.default_rng(0).integers(256, size=1 << 22, dtype=np.uint8)
    path = write_parts(tmp_path / "large.wikinym", manifest, language, arrays)
    wikinym.load(path)
    [record] = (tmp_path / "cache" / "checked").iterdir()
    written, before = record.stat().st_mtime_ns, path.stat()
    os.utime(record, ns=(0, written - 10**10))
    KnowledgeBase(path)
    assert record.stat().st_mtime_ns == written - 10**10
    with path.open("r+b") as file:
        file.seek(before.st_size // 2)
        file.write(b"changed")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(WikinymError, match="does not match its checksum"):
        wikinym.load(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "does not start as a linker's does"),
        (b"<!doctype html>" * 9, "does not start as a linker's does"),
        (b"\x1f\x8b" + bytes(99), "compressed.* unpack it first"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS's pointer"),
        (b"\x89wikinym\r\n\x1a\n\x63" + bytes(99), "has format 99, which is newer"),
    ],
)
def test_another_kind_of_file_is_named(tmp_path, content, message):
    (tmp_path / "en.wikinym").write_bytes(content)
    with pytest.raises(WikinymError, match=message):
        wikinym.load(tmp_path / "en.wikinym")
