"""Every row and field of an input comes out, goes to the rejects, or stops the run."""

import gzip
import json
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wikinym
from wikinym import WikinymError, cli

SPANS = [{"start": 0, "end": 4, "username": "bob"}]


def write(name, text):
    Path(name).write_text(text, "utf-8")
    return name


def parse(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_tsv_without_quoting_keeps_its_rows(link):
    texts = ['"We will win, said Obama.', "Paris froze.", 'He is 6 ft 2"']
    numbered = write("a.tsv", "id\ttext\n" + "".join(f"{id}\t{text}\n" for id, text in enumerate(texts)))
    assert [record["text"] for record in parse(link(numbered))] == texts
    lettered = write("b.tsv", "id\ttext\n" + "".join(f"{id}\t{text}\n" for id, text in zip("abc", texts, strict=True)))
    with pytest.raises(WikinymError, match=r"line 2: .* line 4 .*--input-format tsv"):
        link(lettered)
    assert [record["text"] for record in parse(link(lettered, "--input-format", "tsv"))] == texts


@pytest.mark.parametrize(
    ("record", "options", "kept"),
    [
        ({"text": "Oslo", "mentions": SPANS}, [], {"input_mentions": SPANS}),
        ({"text": "Oslo", "mentions": []}, [], {"input_mentions": []}),
        ({"text": "Oslo", "mentions": SPANS}, ["--given-spans"], {"input_mentions": SPANS}),
        ({"text": "Oslo", "mentions": [{"start": 0, "end": 4}]}, ["--given-spans"], {}),
        ({"text": "Oslo", "mentions": 1, "input_mentions": 2}, [], {"input_mentions": 2, "input_input_mentions": 1}),
        ({"body": "Oslo", "text": 1, "input_text": 2}, ["--field", "body"], {"input_text": 2, "input_input_text": 1}),
    ],
)
def test_a_record_s_own_fields_are_kept(link, record, options, kept):
    [linked] = parse(link(*options, input=json.dumps(record)))
    assert [mention["title"] for mention in linked.pop("mentions")] == ["Oslo"]
    assert linked == {"id": None, "text": "Oslo", **kept}


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet"])
def test_linking_an_output_again_changes_nothing(link, name):
    records = [{"id": "a", "text": "Oslo froze.", "fields": {"n": 1}, "lang": "en"}, {"id": "b", "text": "nothing"}]
    source = write("in.jsonl", "\n".join(map(json.dumps, records)))
    link(source, "-o", name, "--candidates", "2")
    assert link(name).stdout == link(source).stdout


@pytest.mark.parametrize(
    "data", [b'[{"text": "Oslo"}]', b'[\n  {\n  "text": "Oslo"}\n]', gzip.compress(b'{"text":"Oslo"}')]
)
def test_records_on_standard_input(link, data):
    assert [record["text"] for record in parse(link(input=data))] == ["Oslo"]


def test_what_is_not_json_is_quoted(link):
    with pytest.raises(WikinymError, match=r"line 1: .* at 'NaN\}'"):
        link(input=json.dumps({"text": "Zürich", "score": float("nan")}, ensure_ascii=False))


def test_dates_beyond_python_s(link):
    dates = "('Oslo', 'infinity'::DATE, '-infinity'::TIMESTAMP), ('Rome', '12000-01-01', NULL), ('Bern', NULL, NULL)"
    duckdb.sql(f"COPY (FROM (VALUES {dates}) AS dates(text, until, since)) TO 'a.parquet'")
    first, last = parse(link("a.parquet", "--rejects", "bad.jsonl"))
    assert (first["until"], first["since"], last["text"]) == ("infinity", "-infinity", "Bern")
    with pytest.raises(WikinymError, match="row 2: the column 'until'"):
        link("a.parquet")


def test_two_parquet_columns_of_one_name_are_refused(link):
    pq.write_table(pa.table([["Oslo"], [1], [2]], names=["text", "n", "n"]), "a.parquet")
    with pytest.raises(WikinymError, match="two columns called 'n'"):
        link("a.parquet")


def test_an_absurd_number_of_candidates_is_named(link):
    with pytest.raises(WikinymError, match="candidates is from 0 to"):
        link("--text", "Oslo", "--candidates", "9999999999")


def test_texts_without_mentions_are_not_converted(link, capsysbinary):
    write("a.jsonl", '{"text": "Oslo", "entities": []}\n' * 3)
    with pytest.raises(WikinymError, match=r"a\.jsonl has no annotations.*'entities'"):
        cli.run(["convert", "a.jsonl", "--format", "conll"])
    assert not capsysbinary.readouterr().out
    write("a.jsonl", '{"text": "first"}\n{"text": "Oslo", "mentions": [{"start": 0, "end": 4}]}\n{"text": "last"}')
    cli.run(["convert", "a.jsonl"])
    assert len(capsysbinary.readouterr().out.splitlines()) == 3


def entity_ids(kb, path, text):
    return [mention.id for mention in wikinym.load(kb, entities=path)(text).mentions]


def test_the_first_line_of_an_entity_list_is_its_header(demo_kb, tmp_path):
    path = write(tmp_path / "a.csv", 'id,name,description\nacme,Acme,Robots\nb,Zorblat,"Sells badges; ID; name; photo"')
    assert entity_ids(demo_kb, path, "Acme met Zorblat.") == ["acme", "b"]


def test_names_that_pandas_wrote_from_an_array(demo_kb, tmp_path):
    names = ["Acme Robotics", "O'Zorblat", *(f"Acme Works {number}" for number in range(9))]
    pd.DataFrame({"id": ["acme"], "names": [np.array(names, object)]}).to_csv(tmp_path / "a.csv")
    assert entity_ids(demo_kb, tmp_path / "a.csv", "Acme Robotics met O'Zorblat at Acme Works 8.") == ["acme"] * 3
    with pytest.raises(WikinymError, match="starts like a list"):
        entity_ids(demo_kb, write(tmp_path / "b.csv", "id,names\n1,['Acme' ... 'Zorblat']"), "")
