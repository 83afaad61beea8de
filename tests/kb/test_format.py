"""What stored knowledge bases depend on. A change here needs a new format, and a way to open the old one."""

import json
import re
import shutil
import zlib
from hashlib import shake_128
from pathlib import Path

import msgspec
import numpy as np
import pyarrow.dataset as ds
import pytest

import wikinym
from wikinym.documents import ENTITY_TYPES, GENDERS
from wikinym.kb.manifest import FORMAT, Manifest
from wikinym.kb.names import Source, Spelling, name_keys
from wikinym.kb.store import KnowledgeBase, sample_checksums
from wikinym.kb.words import WordIndex
from wikinym.kb.writing import write_array
from wikinym.languages import Language
from wikinym.linking.engine import Engine
from wikinym.linking.linker import Linker
from wikinym.linking.tagging.tagger import Tagger
from wikinym.spotting.spotter import open_spotter
from wikinym.text.tokens import Tokens

FORMAT_1 = json.loads(Path(__file__).with_name("format_1.json").read_text("utf-8"))
PAGES = {
    "Zürich": "'''Zürich''' lies near [[St. Gallen]], not [[北京|Beijing]]. The U.S. has 3.5 [[Al-Amin|O'Brien]].",
    "St. Gallen": "A town by [[Zürich]] and [[서울]].",
}
CHECKSUMS = {
    "entity_by_title": 164550702,
    "name_slots": 1114848066,
    "name_rows": 659967393,
    "name_usage": 1612475176,
    "sense_rows": 2033979832,
    "word_rows": 1295532164,
    "context_words.members": 3657788710,
    "neighbours.members": 3916085108,
    "title_words.members": 4200517375,
    "title_slots": 3973073529,
}


@pytest.fixture(scope="module")
def kb(make_dump):
    dump = make_dump(PAGES, "xx")
    return wikinym.load(wikinym.build(dump, dump.parent / "kb", partial=True, workers=1)).kb


def test_the_hashed_arrays_are_those_of_format_1(kb):
    assert (FORMAT, {name: kb.manifest.arrays[name] for name in CHECKSUMS}) == (1, CHECKSUMS)


def test_the_arrays_and_tables_are_those_of_format_1(demo_kb):
    kb = KnowledgeBase(demo_kb)
    assert {name: kb.array(name).format for name in kb.manifest.arrays} == FORMAT_1["arrays"]
    tables = {path.stem: ds.dataset(path).schema for path in (kb.folder / "tables").iterdir()}
    columns = {name: ", ".join(f"{field.name} {field.type}" for field in schema) for name, schema in tables.items()}
    assert columns == FORMAT_1["tables"]


def test_the_header_and_the_samples_are_those_of_format_1(tmp_path):
    write_array(tmp_path, "large", np.arange(50_000, dtype=np.uint32))
    (tmp_path / "language.json").write_text("{}")
    assert (tmp_path / "index" / "large.array").read_bytes()[:68].hex() == FORMAT_1["header"]
    assert sample_checksums(tmp_path) == FORMAT_1["samples"]


def keys_checksum(kb):
    """Of characters that no version of Unicode changes, each in a few surroundings."""
    codes = [*range(0x250), *range(0x300, 0x36F), *range(0x391, 0x3A2), *range(0x400, 0x460), *range(0x2000, 0x2060)]
    characters = [*map(chr, codes), *"אبकाไ่あア北서\u1161。！３Ⅳﬁ−\ufeff\ufe0f"]
    names = [pattern.format(c) for c in characters for pattern in ("{}", "a{}B", "3{}5", "U.{0}. {0}.")]
    return zlib.crc32(b"".join(name_keys(Tokens(kb.language), names).values()))


def test_the_keys_of_names_are_those_of_format_1(kb):
    assert keys_checksum(kb) == FORMAT_1["keys"]


def field_names(struct, prefix=""):
    for field in msgspec.structs.fields(struct):
        if isinstance(field.type, type) and issubclass(field.type, msgspec.Struct):
            yield from field_names(field.type, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name


def test_no_field_of_the_manifest_or_the_language_is_gone():
    assert set(field_names(Manifest)) >= set(FORMAT_1["manifest"].split())
    assert set(field_names(Language)) >= set(FORMAT_1["language"].split())


def test_the_codes_are_those_of_format_1():
    assert (ENTITY_TYPES, GENDERS) == (("PER", "ORG", "LOC", "MISC"), (None, "male", "female", "other"))
    assert {code.name: code.value for code in (*Source, *Spelling)} == FORMAT_1["codes"]


# Every shape of token and every use of capitals, with names that are known, ambiguous, cut short and unknown.
TEXTS = [
    "In 1999, Dr. J. R. Ada van Berg (a painter) left the U.S. for St. Gallen. Berg's band, Night Owl, is a band.",
    'NATO and UNESCO met "Bill" O\'Brien of Al-Amin & Co. on Monday – at 3.5 km from B52 Street in Zürich; iPhone too.',
    "THE TOWN OF ZURICH FROZE\nThe Night Owl Left The Town\n\nOwl and ABC: see Example.com or ada@example.org!",
    "ada van berg left zürich for st. gallen and the night owl",
    "Ada Berg saw zürich, Gallen, Paris and the river Seine. Paris is a town in Texas. NightOwl flew to Berg Street.",
    "北京のタワーと서울에서 Paris · Owl。",
]
LINKED_PAGES = {
    "Ada van Berg": "A painter in [[Zürich]] and [[Paris]], in band [[Night Owl (band)|Night Owl]] with [[O'Brien]].",
    "Night Owl (band)": "A band of [[Ada van Berg|Berg]] from [[Paris, Texas|Paris]], a small town in [[Texas]].",
    "Paris": "A town on the river [[Seine]]. The painter [[Ada van Berg]] left it for [[St. Gallen]] and [[北京]].",
    "Zürich": "A town by a river. [[NATO]] met [[Night Owl (band)|Night Owl]] at [[Berg Street|Berg]] in [[서울]].",
    "Texas": "[[Paris, Texas]] is not [[Paris]]. [[Night Owl (band)|Night Owl]] flew to [[Alpha Beta Club|ABC]].",
}
LANGUAGE = """
[text]
abbreviations = ["Dr", "St", "Co"]
sentence_starters = ["The", "In", "A", "Of", "And"]
[corpus]
titles = ["Dr"]
plain_words = ["Monday"]
particles = ["van"]
"""


def noise(name, dtype, count):
    return np.frombuffer(shake_128(name.encode()).digest(count * np.dtype(dtype).itemsize), dtype)


@pytest.fixture(scope="module")
def noisy_kb(make_dump):
    """Noise stands for the models and for all that a build guesses, so only the way of reading them decides."""
    dump = make_dump(LINKED_PAGES, "xx")
    (dump.parent / "xx.toml").write_text(LANGUAGE)
    built = wikinym.build(dump, dump.parent / "kb", partial=True, language=dump.parent / "xx.toml", workers=1)
    kb = KnowledgeBase(built)
    splits = np.zeros(16 * 32, [("feature", "i4"), ("threshold", "f4")])
    splits["feature"] = np.arange(len(splits)) % 39
    splits["threshold"] = noise("splits", "u1", len(splits)) / 127 + 0.001
    arrays = {
        "tagger_weights": noise("weights", "i1", 16 << 18),
        "tagger_scales": np.array([0.002, 1, 0], "f4"),
        "ranker_splits": splits.view("u4"),
        "ranker_values": noise("values", "i1", 16 * 64).astype("f4") / 256,
        "entity_type": noise("type", "u1", kb.entity_count) % 5,
    }
    for name in ("gazetteer_names", "gazetteer_words", "entity_type_confidence", "entity_is_name"):
        arrays[name] = noise(name, kb.array(name).format, len(kb.array(name)))
    folder = shutil.copytree(built, dump.parent / "noisy")
    for name, values in arrays.items():
        write_array(folder, name, values)
    return KnowledgeBase(folder, msgspec.structs.replace(kb.manifest, samples={}, arrays=dict.fromkeys(arrays, 0)))


def tagged(kb):
    tagger = Tagger(kb, open_spotter(kb, Tokens(kb.language)), WordIndex(kb))
    return [[f"{text[start:end]}/{type}", score] for text in TEXTS for start, end, type, score in tagger.find(text)]


def feature_sums(kb):
    engine, rows = Engine(kb, False), b""
    for text in TEXTS:
        spans = [(mention.start, mention.end) for mention in Linker(kb)(text).mentions]
        spans += [match.span() for match in re.finditer("Paris|Berg|Night ?Owl|Ada van Berg|Zürich|Texas", text)]
        rows += b"".join(example[2] for example in engine.examples(text, sorted(set(spans)), True))
    return np.abs(np.frombuffer(rows, "f4").reshape(-1, 39)).sum(axis=0, dtype=float).tolist()


def ranked(kb):
    mentions = Linker(kb)("Paris, Berg, Night Owl", spans=[(0, 5), (7, 11), (13, 22)], candidates=3).mentions
    return {candidate.title: candidate.score for mention in mentions for candidate in mention.candidates}


def test_the_tagger_has_the_features_of_format_1(noisy_kb):
    assert tagged(noisy_kb) == [[name, pytest.approx(score, abs=1e-4)] for name, score in FORMAT_1["tagged"]]


def test_the_ranker_has_the_features_of_format_1(noisy_kb):
    assert all(FORMAT_1["feature_sums"])
    assert feature_sums(noisy_kb) == pytest.approx(FORMAT_1["feature_sums"], rel=1e-4)


def test_the_trees_are_laid_out_as_in_format_1(noisy_kb):
    assert ranked(noisy_kb) == pytest.approx(FORMAT_1["ranked"], abs=2e-4)
