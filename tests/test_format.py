"""Stored knowledge bases depend on these hashes and layouts. A change here needs a new format and a migration."""

import pytest

import wikinym
from wikinym.kb.manifest import FORMAT
from wikinym.linking import features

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


def test_the_ranker_has_the_features_of_format_1():
    assert (features.ROUTE, features.CONTEXT, features.FEATURE_COUNT) == (7, 25, 39)
