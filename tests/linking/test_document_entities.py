"""What search and RAG use: a document's entities, its chunks, and a row for each entity."""

import csv
import io
import json
import pickle
import random

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wikinym

TEXT = "Marie Curie left Warsaw. Curie taught in Paris. Curie never saw Oslo."


@pytest.fixture(scope="module")
def linker(demo_kb):
    return wikinym.load(demo_kb)


def test_the_subject_is_the_most_salient_also_without_a_model(linker):
    first, *others = linker(TEXT).entities
    assert (first.name, first.type) == ("Marie Curie", "PER")
    assert all(0 < other.salience < first.salience < 1 for other in others)


def test_a_filter_changes_no_salience(linker):
    assert linker(TEXT, types=["LOC"]).entities == linker(TEXT).entities[1:]


def test_an_entity_has_its_own_type(linker):
    [entity] = linker("Warsaw won.", spans=[(0, 6, "ORG")]).entities
    assert (entity.type, entity.mentions[0].type) == ("LOC", "ORG")


def test_a_name_without_an_article_is_the_fullest_as_a_reader_sees_it(linker):
    page = "<p>Vintersund came.</p><p>Orla <b>Vintersund</b> left.</p>"
    [entity] = linker(page, markup="html", spans=[(3, 13, "PER"), (26, 44, "PER")]).entities
    assert (entity.name, entity.id, len(entity.mentions)) == ("Orla Vintersund", None, 2)


def test_a_chunk_keeps_what_the_whole_document_knew(linker):
    document = linker(TEXT)
    chunk = document[25:][23:]
    assert (chunk.text, chunk.offset) == ("Curie never saw Oslo.", 48)
    assert [(each.start, each.title, each.cluster) for each in chunk.mentions] == [
        (0, "Marie Curie", 0),
        (16, "Oslo", 3),
    ]
    assert (chunk.entities[0].salience, chunk.entities[0].mentions) == (
        document.entities[0].salience,
        chunk.mentions[:1],
    )
    assert pickle.loads(pickle.dumps(chunk)).entities == chunk.entities
    assert document == linker(TEXT)


@given(st.none() | st.integers(-80, 80), st.none() | st.integers(-80, 80))
def test_a_chunk_is_cut_as_a_string_is(linker, start, end):
    document, inside = linker(TEXT), range(len(TEXT))[start:end]
    chunk = document[start:end]
    assert chunk.text == TEXT[start:end]
    whole = [each.text for each in document.mentions if each.start in inside and each.end - 1 in inside]
    assert [chunk.text[each.start : each.end] for each in chunk.mentions] == whole


@pytest.mark.parametrize("index", [0, slice(0, 9, 2)])
def test_only_a_range_makes_a_chunk(linker, index):
    with pytest.raises(TypeError, match="range of characters"):
        linker(TEXT)[index]


@pytest.mark.parametrize("workers", [1, 2])
def test_pairs_keep_their_contexts(linker, workers):
    pairs = [(f"Oslo {number} " * 400, {"row": number}) for number in range(80)]
    linked = linker.pipe(iter(pairs), as_tuples=True, workers=workers)
    assert [(document.text, context) for document, context in linked] == pairs
    with pytest.raises(TypeError, match="pairs"):
        list(linker.pipe(["ab"], as_tuples=True))


def test_a_row_for_each_document_and_entity(demo_kb, linker, run_cli, tmp_path):
    records = [{"id": "=1+1", "text": TEXT, "day": 3}, {"text": "Nothing here."}, {"text": "Oslo froze."}]
    source = tmp_path / "in.jsonl"
    source.write_text("".join(json.dumps(record) + "\n" for record in records))
    rows = [json.loads(line) for line in run_cli("link", demo_kb, source, "--per-entity").stdout.splitlines()]
    assert [row["document"] for row in rows] == ["=1+1"] * 4 + [f"{source}:3"]
    assert (rows[0]["name"], rows[0]["mentions"], rows[0]["fields"]) == ("Marie Curie", 3, {"day": 3})
    assert rows[0]["salience"] == linker(TEXT).entities[0].salience

    run_cli("link", demo_kb, source, "--per-entity", "-o", tmp_path / "out.csv")
    cells = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text())))
    assert [each["name"] for each in cells] == [row["name"] for row in rows]
    assert cells[0]["document"] == "'=1+1"

    run_cli("link", demo_kb, source, "--per-entity", "--format", "parquet", "-o", f"{tmp_path}/out/")
    assert pq.read_table(tmp_path / "out" / "in.parquet")["salience"].to_pylist() == [row["salience"] for row in rows]


def test_salience_is_learnt_from_what_leads_link(make_dump):
    """In this wiki, a lead links what its body names last and once, and never what it repeats."""
    chance, pages = random.Random(0), {}
    towns = [f"Town{first}{second}" for first in "abcde" for second in "abcde"]
    for number in range(700):
        often, once = chance.sample(towns, 2)
        body = f"We left [[{often}]] by train. " * 3 + "Nothing else happened on the way. " * 7 + f"We saw [[{once}]]."
        pages[f"Page {number}"] = f"It is near [[{once}]].\n\n== Trip ==\n{body}"
    dump = make_dump(pages)
    linker = wikinym.load(wikinym.build(dump, dump.parent / "kb", partial=True, workers=1))
    often, once = linker("We left Townaa by train. " * 3 + "We saw Townbb.").entities
    assert often.salience < 0.5 < once.salience
