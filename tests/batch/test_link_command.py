import datetime
import gzip
import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import msgspec
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wikinym
from wikinym import WikinymError
from wikinym.documents import Candidate
from wikinym.files.reading import read_text
from wikinym.files.writing import create
from wikinym.formats.registry import read_documents

TEXTS = ["Barack Obama flew to Oslo.", "🙂 Warsaw\r\nand Berlin"]
NAMES = [["Barack Obama", "Oslo"], ["Warsaw", "Berlin"]]
JSONL = "".join(json.dumps({"id": str(number), "text": text}) + "\n" for number, text in enumerate(TEXTS))
CSV = "id;text\r\n" + "".join(f'{number};"{text}"\r\n' for number, text in enumerate(TEXTS))


def write(location, content):
    with create(location) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return location


def parse(text):
    return [json.loads(line) for line in text.splitlines()]


def names(records):
    return [[record["text"][m["start"] : m["end"]] for m in record["mentions"]] for record in records]


def test_a_text_argument_gives_json_and_loads_nothing_heavy(run_cli, demo_kb):
    result = run_cli("link", demo_kb, "--text", TEXTS[0], env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert [mention["title"] for mention in json.loads(result.stdout)["mentions"]] == NAMES[0]
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "msgspec" in imported
    assert not imported & {"numpy", "pyarrow", "duckdb", "lightgbm", "rich", "loky", "fsspec", "psutil", "httpx"}


def test_a_terminal_gets_highlighted_text_but_no_control_codes_from_the_text(demo_kb):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "wikinym", "link", demo_kb, "--text", "Oslo froze.\x1b[2J"]
    subprocess.run(command, stdout=theirs, check=True, env=os.environ | {"NO_COLOR": ""})
    shown = os.read(ours, 1000).decode()
    os.close(ours), os.close(theirs)
    assert "mOslo\x1b[0m" in shown
    assert "\x1b[2J" not in shown


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", JSONL),
        ("a [1].JSONL.gz", JSONL),
        ("a.ndjson.zst", "\ufeff" + JSONL.replace("\n", "\r\n\r\n")),
        ("a.jsonl", JSONL.encode("utf-16")),
        ("a.json", json.dumps(parse(JSONL), indent=2)),
        ("part-00000", JSONL),
        ("mac.jsonl", JSONL.replace("\n", "\r")),
        ("a.csv", CSV),
        ("a.csv.bz2", CSV.encode("utf-16")),
        ("memory://texts/a.jsonl.xz", JSONL),
    ],
)
def test_every_way_to_save_the_records_gives_one_result(link, name, content):
    output = link(write(name, content)).stdout
    assert output == link(input=JSONL).stdout
    assert names(parse(output)) == NAMES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_text_file_is_one_unchanged_document(link, encoding):
    [record] = parse(link(write("a.txt", TEXTS[1].encode(encoding))).stdout)
    assert (record["id"], record["text"], names([record])) == ("a.txt", TEXTS[1], NAMES[1:])


def test_lines_as_documents(link):
    records = parse(link(write("a.txt", "In Oslo.\r\n\r\nIn Berlin."), "--input-format", "lines").stdout)
    assert [(record["id"], record["text"]) for record in records] == [
        ("a.txt:1", "In Oslo."),
        ("a.txt:3", "In Berlin."),
    ]


def test_other_fields_pass_through_even_if_the_output_needs_their_names(link):
    record = {"id": 7, "body": "In Oslo.", "text": "short", "mentions": ["@kari"], "more": {"n": [2**70, None]}}
    [linked] = parse(link("--field", "body", input=json.dumps(record)).stdout)
    assert [mention["title"] for mention in linked.pop("mentions")] == ["Oslo"]
    assert linked == {
        "id": 7,
        "text": "In Oslo.",
        "input_text": "short",
        "input_mentions": ["@kari"],
        "more": record["more"],
    }


def test_given_spans_are_linked_and_nothing_else_is_read_from_them(link):
    record = {"text": TEXTS[0], "mentions": [{"start": 21, "end": 25, "title": "Berlin"}, {"start": 13, "end": 17}]}
    [linked] = parse(link("--given-spans", input=json.dumps(record)).stdout)
    assert [(m["text"], m["title"]) for m in linked["mentions"]] == [("flew", None), ("Oslo", "Oslo")]


def test_the_linker_s_options_reach_it(link, demo_kb):
    text = "Marie Curie liked jazz in Paris. She stayed."
    options = ["--concepts", "--references", "--threshold", "0.01", "--candidates", "2", "--explain"]
    link("--text", text, *options, "-o", "out.jsonl")
    expected = wikinym.load(demo_kb)(text, concepts=True, references=True, threshold=0.01, candidates=2, explain=True)
    [record] = parse(read_text("out.jsonl"))
    assert record["mentions"] == json.loads(msgspec.json.encode(expected.mentions))
    assert "jazz" in names([record])[0]


def test_parquet_in_and_out(link):
    when = pa.array([datetime.datetime(2020, 1, 2)] * 2, pa.timestamp("ns"))
    pq.write_table(pa.table({"id": [0, 1], "body": TEXTS, "when": when}), "a.parquet")
    link("a.parquet", "--field", "body", "-o", "out.parquet")
    link(write("empty.jsonl", ""), "-o", "empty.parquet")
    rows = pq.read_table("out.parquet").to_pylist()
    assert names(rows) == NAMES
    assert json.loads(rows[1]["fields"])["when"].startswith("2020-01-02")
    assert pq.read_schema("out.parquet") == pq.read_schema("empty.parquet")


def test_arrow_rows_hold_every_field_of_a_mention():
    mention = wikinym.Mention(
        0, 4, "Oslo", candidates=[Candidate("Q585", "Oslo", "LOC", 0.9)], explanation={"prior": 1.0}, page=2
    )
    [row] = wikinym.to_arrow([wikinym.Document("Oslo", [mention], 7)]).to_pylist()
    expected = json.loads(msgspec.json.encode(mention)) | {"explanation": [{"name": "prior", "value": 1.0}]}
    assert row == {"id": "7", "text": "Oslo", "mentions": [expected], "fields": None}


def test_documents_as_rows_for_pandas_and_polars(demo_kb):
    table = wikinym.to_arrow(wikinym.load(demo_kb).pipe(TEXTS))
    titles = [name for in_text in NAMES for name in in_text]
    assert list(pd.json_normalize(table.to_pandas()["mentions"].explode())["title"]) == titles
    assert pl.from_arrow(table)["mentions"].explode().struct.field("title").to_list() == titles


@pytest.mark.parametrize(
    "output", ["out.jsonl.gz", "out.ttl", "out.html.zst", "out.links.conll", "memory://out/a.jsonl"]
)
def test_the_output_s_name_chooses_its_format(link, output):
    link("-o", output, input=JSONL)
    assert [[mention.title for mention in document.mentions] for document in read_documents(output)] == NAMES


def test_klue_s_suffix_is_not_taken_for_a_spreadsheet_s(link):
    link("-o", "out.klue.tsv", input=JSONL)
    found = [mention.text for document in read_documents("out.klue.tsv") for mention in document.mentions]
    assert found == [name for in_text in NAMES for name in in_text]


BAD_LINES = {
    b'{"text": "cut': "truncated",
    b'{"body": "Oslo"}': "no field 'text', only 'body'",
    b'{"text": null}': "not a string",
    b'"Oslo"': "must be a JSON object",
    b'{"text": "Z\xfcrich"}': "0xFC is not UTF-8",
    b"[" * 100_000: "recursion",
}


@pytest.mark.parametrize(("line", "problem"), BAD_LINES.items(), ids=BAD_LINES.values())
def test_a_bad_record_stops_the_run_and_leaves_the_old_output(link, tmp_path, line, problem):
    write("out.jsonl", "old")
    with pytest.raises(WikinymError, match=f"a.jsonl, line 4: .*{problem}"):
        link(write("a.jsonl", JSONL.encode() + b"\n" + line), "-o", "out.jsonl")
    assert read_text("out.jsonl") == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jsonl", "out.jsonl"]


def test_every_record_goes_to_the_output_or_the_rejects(link):
    write("a.jsonl", b"\n".join([b'{"text": "first"}', *BAD_LINES, b'{"text": "last"}']))
    write("b.csv", "id,text\n1,a,b\n2,good\n")
    write("c.txt", b"line\n\xff")
    result = link("a.jsonl", "b.csv", "c.txt", "--rejects", "bad.jsonl")
    assert [record["text"] for record in parse(result.stdout)] == ["first", "last", "good"]
    rejects = parse(read_text("bad.jsonl"))
    places = [*(("a.jsonl", line) for line in range(2, 8)), ("b.csv", 2), ("c.txt", 2)]
    assert [(reject["file"], reject["line"]) for reject in rejects] == places
    assert rejects[1]["record"] == {"body": "Oslo"}
    assert "8 bad records" in result.stderr


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["texts/a.jsonl", "-o", "texts/../texts/a.jsonl"], "would overwrite the input"),
        (["texts/a.jsonl", "-o", "alias.jsonl"], "would overwrite the input"),
        (["texts/a.jsonl", "-o", "texts/"], "would overwrite the input"),
        (["texts", "--rejects", "texts/a.jsonl"], "would overwrite the input"),
        (["texts", "-o", "texts"], "cannot be the output folder"),
        (["texts", "-o", "x.jsonl", "--rejects", "x.jsonl"], "another output"),
        (["texts", "-o", "x.csv"], "no .csv output"),
        (["texts", "--format", "xml"], "Choose from"),
        (["texts/a.jsonl", "--input-format", "parquet"], "not a Parquet file"),
        (["texts/a.jsonl", "--given-spans"], 'line 1: "mentions" must be a list'),
        (["texts", "--cluster", "nonsense://x"], "not a scheduler's address"),
        (["texts", "--rejects", "-"], "cannot both go"),
        (["Oslo is cold"], "use --text"),
    ],
)
def test_refusals(link, args, message):
    Path("alias.jsonl").symlink_to(write("texts/a.jsonl", JSONL))
    with pytest.raises(WikinymError, match=message):
        link(*args)
    assert read_text("texts/a.jsonl") == JSONL


def test_the_knowledge_base_is_never_written_to(link, demo_kb):
    with pytest.raises(WikinymError, match="inside the knowledge base"):
        link("--text", "Oslo", "-o", demo_kb / "manifest.json")


@pytest.mark.parametrize("root", [".", "memory://shards"])
def test_a_folder_gives_one_output_a_file_and_only_new_work_is_done(link, root):
    texts, out = f"{root}/texts/", f"{root}/texts/linked/"
    write(f"{texts}a.jsonl.gz", JSONL)
    write(f"{texts}more/b.csv", CSV)
    write(f"{texts}more/b.txt", TEXTS[0])
    write(f"{texts}photo.png", b"\x89PNG")
    assert "Left out 1 file" in link(texts, "-o", out).stderr
    assert names(parse(read_text(f"{out}a.jsonl") + read_text(f"{out}more/b.csv.jsonl"))) == NAMES * 2
    assert "5 documents in 3 files. Skipped 3 files" in link(texts, "-o", out).stderr

    write(f"{texts}more/b.txt", TEXTS[1])
    write(f"{out}a.jsonl", "damaged")
    assert "Skipped 1 file" in link(texts, "-o", out).stderr
    assert names(parse(read_text(f"{out}a.jsonl") + read_text(f"{out}more/b.txt.jsonl"))) == NAMES + NAMES[1:]
    assert "Skipped" not in link(texts, "-o", out, "--concepts").stderr


def test_shards_of_another_knowledge_base_are_made_again(link, run_cli, make_dump):
    write("texts/a.jsonl", JSONL)
    wikinym.build(make_dump({"Oslo": "'''Oslo''' is not [[Bergen]].", "Bergen": "Far from [[Oslo]]."}), "kb", workers=1)
    assert run_cli("link", "kb", "texts", "-o", "out").returncode == 0
    wikinym.build(make_dump({"Warsaw": "Not [[Berlin]].", "Berlin": "Not [[Warsaw]]."}), "kb", workers=1)
    assert "Skipped" not in run_cli("link", "kb", "texts", "-o", "out").stderr
    assert {m["title"] for record in parse(read_text("out/a.jsonl")) for m in record["mentions"]} - {None} == set(
        NAMES[1]
    )


def test_a_failed_run_marks_its_folder(link):
    write("texts/a.jsonl", "{broken\n" + JSONL)
    write("texts/b.jsonl", JSONL)
    with pytest.raises(WikinymError, match=r"texts/a\.jsonl, line 1"):
        link("texts", "-o", "out")
    assert sorted(path.name for path in Path("out").iterdir()) == [".wikinym", "_INCOMPLETE"]
    with pytest.raises(WikinymError, match="has not finished"):
        link("out")

    for _ in ("made", "skipped"):
        link("texts", "-o", "out", "--format", "parquet", "--rejects", "bad.jsonl")
        assert [reject["record"] for reject in parse(read_text("bad.jsonl"))] == ["{broken"]
    assert names(pq.read_table("out").to_pylist()) == NAMES * 2


def test_polars_reads_an_output_folder_as_it_is(link):
    link(write("a.jsonl", JSONL), "-o", "out/", "--format", "parquet")
    assert names(pl.read_parquet("out").to_dicts()) == NAMES


def test_workers_change_nothing(link, monkeypatch):
    monkeypatch.setattr("wikinym.formats.records.CHUNK_BYTES", 100_000)
    write("a.jsonl", JSONL * 6000 + "broken\n" + JSONL)
    for workers in (1, 2):
        link("a.jsonl", "-o", f"{workers}.jsonl.gz", "--workers", workers, "--rejects", f"{workers}.bad")
        assert parse(read_text(f"{workers}.bad"))[0]["line"] == 12_001
    assert Path("1.jsonl.gz").read_bytes() == Path("2.jsonl.gz").read_bytes()
    assert gzip.decompress(Path("2.jsonl.gz").read_bytes()).decode() == link(input=JSONL).stdout * 6001


def test_one_worker_answers_line_by_line_and_a_closed_pipe_ends_it_quietly(demo_kb):
    command = [sys.executable, "-m", "wikinym", "link", demo_kb, "--workers", "1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        for line, expected in zip(JSONL.splitlines(keepends=True), NAMES, strict=True):
            os.write(process.stdin.fileno(), line.encode())
            assert names(parse(process.stdout.readline().decode())) == [expected]
        process.stdout.close()
        os.write(process.stdin.fileno(), JSONL.encode())
        assert (process.stderr.read(), process.wait()) == (b"", 0)
