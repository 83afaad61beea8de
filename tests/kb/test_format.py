"""What stored knowledge bases depend on. More may be added, but a change to these needs a way to open the old ones.

`building/test_released.py` runs a knowledge base that the last release made, with its models. `format_2.json` has
what format 2 added. `format_2.wikinym.xz` is a pruned linker that 0.2.0 made of the wiki of `namesakes.py`: it stands
for the files that users have shared, so it is never made anew.
"""

import json
import lzma
import zlib
from pathlib import Path

import msgspec
import numpy as np
import pyarrow.dataset as ds
import pytest

import wikinym
from wikinym.documents import ENTITY_TYPES, GENDERS
from wikinym.kb.language import read_language
from wikinym.kb.manifest import Manifest
from wikinym.kb.names import Source, Spelling, name_keys
from wikinym.kb.store import KnowledgeBase, sample_checksums
from wikinym.kb.writing import write_array
from wikinym.languages import Language, load_language
from wikinym.languages.names import TextRules
from wikinym.text.tokens import Tokens

FORMAT_1, FORMAT_2 = (json.loads(Path(__file__).with_name(f"format_{n}.json").read_text("utf-8")) for n in (1, 2))


def test_every_array_of_format_1_keeps_its_type(demo_kb):
    kb = KnowledgeBase(demo_kb)
    # Only the ranker of format 1 reads the context words, so they are no longer made.
    types = {name: code for name, code in FORMAT_1["arrays"].items() if not name.startswith("context_words.")}
    assert {name: kb.array(name).format for name in types} == types


def test_every_array_of_format_2_keeps_its_type(demo_kb, trained_kb):
    types = {
        name: kb.array(name).format for kb in map(KnowledgeBase, (demo_kb, trained_kb)) for name in kb.manifest.arrays
    }
    assert FORMAT_2["arrays"].items() <= types.items()


def test_every_column_keeps_its_type(demo_kb):
    for table, columns in [*FORMAT_1["tables"].items(), *FORMAT_2["tables"].items()]:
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


def respelling_language():
    return Language(text=TextRules(compatibility_forms=True, same_letters={"ж": "zh"}, similar_letters={"ё": "е"}))


def test_the_spelling_variants_of_format_2_give_its_keys():
    assert keys_checksum(respelling_language()) == FORMAT_2["keys"]


def readings(linker, text):
    return [
        [each.text, each.type, each.id, round(each.score, 4), round(each.confidence, 4)]
        for each in linker(text).mentions
    ]


def test_a_linker_file_of_format_2_links_as_it_did(tmp_path):
    (tmp_path / "x.wikinym").write_bytes(lzma.decompress(Path(__file__).with_name("format_2.wikinym.xz").read_bytes()))
    linker = wikinym.load(tmp_path / "x.wikinym")
    assert linker.kb.manifest.wikinym_format == 2
    assert readings(linker, FORMAT_2["text"]) == [pytest.approx(each, abs=0.002) for each in FORMAT_2["mentions"]]
    assert [linker.kb.find_entity(title) for title in linker.kb.titles] == list(range(linker.kb.entity_count))


def test_a_stored_language_keeps_its_own_letters(tmp_path):
    language = load_language("sr")
    language.text.same_letters["\u0436"] = "zh"
    (tmp_path / "language.json").write_bytes(msgspec.json.encode(language))
    assert keys_checksum(read_language(tmp_path, Manifest(language="sr"))) == keys_checksum(language)
    assert keys_checksum(language) != keys_checksum(load_language("sr"))


def test_no_field_of_the_manifest_is_gone():
    assert set(Manifest.__struct_fields__) >= {*FORMAT_1["manifest"].split(), *FORMAT_2["manifest"].split()}


def test_the_codes_are_those_of_format_1():
    assert (ENTITY_TYPES, GENDERS) == (("PER", "ORG", "LOC", "MISC"), (None, "male", "female", "other"))
    assert {code.name: code.value for code in (*Source, *Spelling)} == FORMAT_1["codes"]
