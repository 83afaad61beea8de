"""What stored knowledge bases depend on. More may be added, but a change to these needs a way to open the old ones.

`building/test_released.py` runs a knowledge base that the last release made, with its models.
"""

import json
import zlib
from pathlib import Path

import msgspec
import numpy as np
import pyarrow.dataset as ds

from wikinym.documents import ENTITY_TYPES, GENDERS
from wikinym.kb.language import read_language
from wikinym.kb.manifest import Manifest
from wikinym.kb.names import Source, Spelling, name_keys
from wikinym.kb.store import KnowledgeBase, sample_checksums
from wikinym.kb.writing import write_array
from wikinym.languages import load_language
from wikinym.text.tokens import Tokens

FORMAT_1 = json.loads(Path(__file__).with_name("format_1.json").read_text("utf-8"))


def test_every_array_of_format_1_keeps_its_type(demo_kb):
    kb = KnowledgeBase(demo_kb)
    # Only the ranker of format 1 reads the context words, so they are no longer made.
    types = {name: code for name, code in FORMAT_1["arrays"].items() if not name.startswith("context_words.")}
    assert {name: kb.array(name).format for name in types} == types


def test_every_column_of_format_1_keeps_its_type(demo_kb):
    for table, columns in FORMAT_1["tables"].items():
        schema = ds.dataset(KnowledgeBase(demo_kb).table(table)).schema
        assert {f"{field.name} {field.type}" for field in schema} >= set(columns.split(", ")), table


def test_the_header_and_the_samples_are_those_of_format_1(tmp_path):
    write_array(tmp_path, "large", np.arange(50_000, dtype=np.uint32))
    (tmp_path / "language.json").write_text("{}")
    assert (tmp_path / "index" / "large.array").read_bytes()[:68].hex() == FORMAT_1["header"]
    assert sample_checksums(tmp_path) == FORMAT_1["samples"]


def keys_checksum(language):
    """Of characters that no version of Unicode changes, each in a few surroundings."""
    codes = [*range(0x250), *range(0x300, 0x36F), *range(0x391, 0x3A2), *range(0x400, 0x460), *range(0x2000, 0x2060)]
    characters = [*map(chr, codes), *"אبकाไ่あア北서\u1161。！３Ⅳﬁ−\ufeff\ufe0f"]
    names = [pattern.format(c) for c in characters for pattern in ("{}", "a{}B", "3{}5", "U.{0}. {0}.")]
    return zlib.crc32(b"".join(name_keys(Tokens(language), names).values()))


def test_a_language_stored_by_format_1_gives_the_keys_of_format_1(tmp_path):
    (tmp_path / "language.json").write_text('{"code": "xx", "text": {"case_sensitive": true}}')
    assert keys_checksum(read_language(tmp_path, Manifest(language="zh"))) == FORMAT_1["keys"]


def test_a_stored_language_keeps_its_own_letters(tmp_path):
    language = load_language("sr")
    language.text.same_letters["\u0436"] = "zh"
    (tmp_path / "language.json").write_bytes(msgspec.json.encode(language))
    assert keys_checksum(read_language(tmp_path, Manifest(language="sr"))) == keys_checksum(language)
    assert keys_checksum(language) != keys_checksum(load_language("sr"))


def test_no_field_of_the_manifest_is_gone():
    assert set(Manifest.__struct_fields__) >= set(FORMAT_1["manifest"].split())


def test_the_codes_are_those_of_format_1():
    assert (ENTITY_TYPES, GENDERS) == (("PER", "ORG", "LOC", "MISC"), (None, "male", "female", "other"))
    assert {code.name: code.value for code in (*Source, *Spelling)} == FORMAT_1["codes"]
