"""Files as people and their tools save them give the result of a clean one, or a message that names the cause."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wikinym
from wikinym import WikinymError, cli
from wikinym.formats import registry
from wikinym.formats.annotated import WriteOptions
from wikinym.languages import load_language

TEXTS = ["Marie Curie left Zürich.", "No name.", "I saw Paris."]


def read(path):
    return list(registry.read_documents(path))


@pytest.fixture
def link(demo_kb, tmp_path):
    def link(records, output, *options):
        (tmp_path / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        cli.run(["link", str(demo_kb), str(tmp_path / "in.jsonl"), "-o", str(tmp_path / output), *options])
        return tmp_path / output

    return link


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", ["out.jsonl", "out.benchmark.jsonl", "out.linked_articles.jsonl"])
def test_annotations_may_be_one_json_array(link, tmp_path, name, indent):
    clean = link([{"text": text} for text in TEXTS], name)
    array = json.dumps([json.loads(line) for line in clean.read_bytes().splitlines()], indent=indent)
    (tmp_path / "array").write_text(f"\n{array}\n", "utf-16")
    assert read(tmp_path / "array") == read(clean)
    assert [len(document.mentions) for document in read(clean)] == [2, 0, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [('[{"text": "a"},\n{"text": 1}]', "gold.json, record 2"), ('[{"text": "a"},', "neither one JSON array nor")],
)
def test_a_bad_json_array_is_named(tmp_path, content, message):
    (tmp_path / "gold.json").write_text(content)
    with pytest.raises(WikinymError, match=message):
        read(tmp_path / "gold.json")


@pytest.mark.parametrize("options", [[], ["--candidates", "2", "--explain"]])
def test_linked_parquet_is_read_back(link, options):
    records = [{"id": str(number), "text": text, "page": [number]} for number, text in enumerate(TEXTS)]
    assert read(link(records, "out.parquet", *options)) == read(link(records, "out.jsonl", *options))


@pytest.mark.parametrize(
    ("columns", "message"), [({"body": ["a"]}, "field `text`"), ({"mentions": [[1]]}, "Expected `object`")]
)
def test_other_parquet_is_refused(tmp_path, columns, message):
    pq.write_table(pa.table(columns), tmp_path / "other.parquet")
    with pytest.raises(WikinymError, match=message):
        read(tmp_path / "other.parquet")


def test_given_offsets_may_be_written_as_data_frames_and_spreadsheets_write_them(link):
    record = {"text": TEXTS[0], "mentions": [{"start": 0.0, "end": 11.0}, {"start": "17", "end": "23"}]}
    [document] = read(link([record], "out.jsonl", "--given-spans"))
    assert [mention.title for mention in document.mentions] == ["Marie Curie", "Zürich"]
    with pytest.raises(WikinymError, match=r"line 1: .*start"):
        link([record | {"mentions": [{"start": 0.5, "end": 11}]}], "out.jsonl", "--given-spans")


@pytest.mark.parametrize("code", ['"EN"', '"English"', '"en."', '""', "1"])
def test_a_language_file_with_a_bad_code_does_not_quietly_lose_the_shipped_rules(tmp_path, code):
    (tmp_path / "own.toml").write_text(f"code = {code}")
    with pytest.raises(WikinymError, match=r"own\.toml: .* is not a language code"):
        load_language("en", tmp_path / "own.toml")


def test_linked_korean_has_the_tokens_of_a_corpus(korean_kb):
    linker = wikinym.load(korean_kb)
    writer = registry.writer("conll", WriteOptions(language=linker.kb.language))
    lines = writer.encode(linker("그는 서울에서는 살지 않았다.")).decode().splitlines()[2:-1]
    assert [line.split("\t")[0] for line in lines] == [
        "그",
        "는",
        "서울",
        "에서",
        "는",
        "살",
        "지",
        "않",
        "았",
        "다",
        ".",
    ]
    assert [line for line in lines if not line.endswith("\tO")] == ["서울\tB-LOC"]
