import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sources.samples import PACKERS, item, statement, wikidata, write

from wikinym.errors import WikinymError
from wikinym.sources.line_search import lines_with
from wikinym.sources.wikidata import plan_wikidata, read_wikidata

ADA = item(
    7259,
    {"enwiki": "Ada Lovelace", "zh_yuewiki": "愛達", "commonswiki": "Ada", "enwikiquote": "Ada"},
    P31=[5],
    P21=[6581072],
    P646=["/m/0ff_8"],
)
ITEMS = [ADA, item(2, {"dewiki": "Erde"}, P31=[3]), item(5, P279=[215627, 154954]), item(6, {"enwikiquote": "X"})]


def read(path, shard_bytes=10**9):
    batches = [batch for shard in plan_wikidata(path, shard_bytes) for batch in read_wikidata(shard, "enwiki")]
    return [row for batch in batches for row in batch.to_pylist()]


@pytest.mark.parametrize("suffix", PACKERS)
def test_the_wikis_items_and_all_classes_are_read(tmp_path, suffix):
    a_property = item(1, P279=[2]) | {"type": "property", "id": "P1"}
    ada, human = read(write(tmp_path / f"all.json{suffix}", wikidata(*ITEMS, a_property)))
    assert ada == {
        "wikidata": 7259,
        "title": "Ada Lovelace",
        "classes": [5],
        "parents": [],
        "gender": "female",
        "freebase": "/m/0ff_8",
        "language_codes": ["zh-yue"],
        "language_titles": ["愛達"],
    }
    assert (human["wikidata"], human["title"], human["parents"]) == (5, None, [215627, 154954])


@pytest.mark.parametrize(
    ("statements", "classes"),
    [
        ([statement(1), statement(2, "deprecated"), statement(3)], [1, 3]),
        ([statement(1), statement(2, "preferred")], [2]),
        ([statement(None), statement({"entity-type": "item", "numeric-id": 4})], [4]),
    ],
)
def test_the_statements_of_the_best_rank_count(tmp_path, statements, classes):
    path = write(tmp_path / "all.json", wikidata(item(9, {"enwiki": "A"}, P31=statements)))
    assert read(path)[0]["classes"] == classes


@pytest.mark.parametrize(("values", "gender"), [([2449503], "male"), ([48270], "other"), ([None], None), ([], None)])
def test_gender(tmp_path, values, gender):
    assert read(write(tmp_path / "all.json", wikidata(item(9, {"enwiki": "A"}, P21=values))))[0]["gender"] == gender


def test_any_sharding_and_any_way_of_saving_gives_the_same_items(tmp_path):
    text = wikidata(*ITEMS)
    expected = read(write(tmp_path / "all.json", text))
    assert len(expected) == 2
    for shard_bytes in (1, 7, 300):
        assert read(tmp_path / "all.json", shard_bytes) == expected
    lines = "\n".join(map(json.dumps, ITEMS))
    for variant in (text.replace("\n", "\r\n\r\n"), "\ufeff" + text, lines, "\ufeff" + lines, text[2:-3] + ",\n"):
        assert read(write(tmp_path / "variant.json", variant)) == expected


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("lost", [3, 40])
def test_a_dump_cut_in_an_unwanted_line_is_refused(tmp_path, suffix, lost):
    with pytest.raises(WikinymError, match=r"all\.json.* is cut short"):
        read(write(tmp_path / f"all.json{suffix}", wikidata(*ITEMS)[:-lost]))


@pytest.mark.parametrize("text", ["", "<html>", json.dumps(ITEMS), json.dumps(ITEMS, indent=1), '{"id": 1}\n'])
def test_a_foreign_file_is_refused(tmp_path, text):
    with pytest.raises(WikinymError, match=r"all\.json is not a Wikidata JSON dump"):
        read(write(tmp_path / "all.json", text))


def test_a_broken_line_is_refused(tmp_path):
    with pytest.raises(WikinymError, match=r"not a Wikidata entity.*Q7259"):
        read(write(tmp_path / "all.json", wikidata(*ITEMS).replace('"rank"', "rank", 1)))


def test_real_items(shared_data):
    rows = read(shared_data / "formats" / "wikidata-items.json.bz2")
    belgium = rows[0]
    assert (len(rows), belgium["wikidata"], belgium["title"], belgium["freebase"]) == (100, 31, "Belgium", "/m/0154j")
    assert dict(zip(belgium["language_codes"], belgium["language_titles"], strict=True))["es"] == "Bélgica"


@given(st.lists(st.sampled_from([b'"P279"', b'"enwiki"', b'"P27', b'"enwik', b"9", b'"', b"\xff", b"\n", b"\n"])))
def test_the_search_finds_exactly_the_lines_with_a_marker(pieces):
    text, markers = b"".join(pieces) + b"\n", (b'"enwiki"', b'"P279"')
    assert lines_with(markers, text) == [line for line in text.split(b"\n") if any(one in line for one in markers)]
