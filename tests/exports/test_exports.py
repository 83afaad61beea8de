"""`wikinym export`: the tables and the slim knowledge base."""

import csv
import gzip
import json
import shutil

import pyarrow.parquet as pq
import pytest

import wikinym
from wikinym import Wiki, WikinymError
from wikinym.exports.text_tables import article_parts
from wikinym.kb.articles import ArticleStore
from wikinym.kb.store import KnowledgeBase

TABLES = ["gazetteer", "translations", "disambiguations", "contexts", "articles"]
AWKWARD = ["=1+1 Band", "+44 Band", "@Home Band", "-M- Band", "'Til Band", '"Weird" Band']


@pytest.fixture
def rows(demo_kb, tmp_path):
    def rows(what, kb=demo_kb, **options):
        count = wikinym.export(kb, what, tmp_path / "rows.parquet", workers=1, **options)
        found = pq.read_table(tmp_path / "rows.parquet").to_pylist()
        assert len(found) == count
        return found

    return rows


@pytest.fixture(scope="module")
def awkward_kb(make_dump, tmp_path_factory):
    """Two shards, in a folder whose name means something to SQL and to globs."""
    pages = {title: f"<nowiki>{title}</nowiki> is a band from 🙂 [[Oslo]].\n\n🙂 See [[Oslo|it]]." for title in AWKWARD}
    dumps = [make_dump(pages), make_dump({"Oslo": "'''Oslo''' is a city by [[Nowhere]].", "Empty": ""})]
    return wikinym.build(dumps, tmp_path_factory.mktemp("awkward") / "it's [a] kb", workers=1)


def read_tsv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, dialect="excel-tab"))


def test_the_gazetteer_has_the_names_of_each_type(rows):
    everything = rows("gazetteer")
    assert [row["type"] for row in everything] == sorted(row["type"] for row in everything)
    types = {(row["name"], row["type"]) for row in everything}
    assert {("Madame Curie", "PER"), ("Peking", "LOC"), ("WHO", "ORG"), ("Jordan", "LOC")} <= types
    assert not {"Jazz", "Polish", "American"} & {name for name, _ in types}
    assert rows("gazetteer", types="per, ORG") == [row for row in everything if row["type"] in ("PER", "ORG")]
    assert rows("gazetteer", min_count=3) == [row for row in everything if row["count"] >= 3]


def test_the_gazetteer_leaves_out_piped_words_but_not_caseless_names(rows, awkward_kb, chinese_kb):
    assert "it" in {row["name"] for row in rows("disambiguations", awkward_kb)}
    assert "it" not in {row["name"] for row in rows("gazetteer", awkward_kb)}
    assert "北京" in {row["name"] for row in rows("gazetteer", chinese_kb)}


def test_disambiguations_agree_with_the_linker(rows, demo_kb):
    found, linker = rows("disambiguations"), wikinym.load(demo_kb)
    assert [row["name"] for row in found] == sorted(row["name"] for row in found)
    for name in ("Mercury", "Paris", "Washington", "Henri Becquerel"):
        senses = {(s.id, s.title, s.type, s.count, s.commonness) for s in linker.lookup(name)[0].senses}
        columns = ("id", "title", "type", "count", "commonness")
        assert {tuple(map(row.get, columns)) for row in found if row["name"] == name} == senses
    assert "Jazz" in {row["title"] for row in found} - {
        row["title"] for row in rows("disambiguations", names_only=True)
    }


def test_translations(rows, make_dump, tmp_path):
    korean = rows("translations", languages=["ko"])
    assert {row["language"] for row in korean} == {"ko"}
    assert ("Marie Curie", "마리 퀴리", "PER") in {(row["name"], row["foreign_name"], row["type"]) for row in korean}
    dump = make_dump({"Mercury (planet)": "A planet. [[de:Merkur (Planet)]]"})
    (row,) = rows("translations", wikinym.build(dump, tmp_path / "kb", workers=1))
    assert (row["name"], row["foreign_name"], row["foreign_title"]) == ("Mercury", "Merkur", "Merkur (Planet)")


def test_contexts_are_the_paragraphs_of_all_links(rows, demo_kb, awkward_kb):
    for kb in (demo_kb, awkward_kb):
        expected = [
            (
                article.title,
                link.entity.id,
                link.text,
                article.text.split("\n")[article.text.count("\n", 0, link.start)],
            )
            for article in Wiki(kb).articles()
            for link in article.links
            if link.entity
        ]
        found = rows("contexts", kb)
        assert [(row["article"], row["id"], row["name"], row["paragraph"]) for row in found] == expected
        assert all(row["paragraph"][row["start"] : row["end"]] == row["name"] for row in found)
    assert {row["type"] for row in rows("contexts", types=["LOC"])} == {"LOC"}


def test_articles_are_those_of_the_wiki(rows, demo_kb, awkward_kb):
    for kb in (demo_kb, awkward_kb):
        for row, article in zip(rows("articles", kb), Wiki(kb).articles(), strict=True):
            assert (row["title"], row["text"], row["url"]) == (article.title, article.text, article.url)
            assert (row["id"], row["categories"]) == (article.entity and article.entity.id, article.categories.titles)
            links = [(link.start, link.end, link.title, link.entity and link.entity.id) for link in article.links]
            assert [(link["start"], link["end"], link["title"], link["id"]) for link in row["links"]] == links
    people = rows("articles", types=["PER"])
    assert people == [row for row in rows("articles") if row["type"] == "PER"]


def test_a_shard_that_is_exported_in_several_parts_comes_out_whole(rows, make_dump, tmp_path):
    pages = {
        f"Page {number}": f"[[Page {number ^ 1}|Page]] {number}.\n\n" + "and so on " * 21_000 for number in range(16)
    }
    kb = wikinym.build(make_dump(pages), tmp_path / "kb", workers=1)
    assert len(article_parts(KnowledgeBase(kb))) > len(ArticleStore(KnowledgeBase(kb)).shards)
    assert [(row["title"], row["text"]) for row in rows("articles", kb)] == [
        (title, Wiki(kb).article(title).text) for title in pages
    ]
    assert [row["paragraph"] for row in rows("contexts", kb)] == [f"Page {number}." for number in range(16)]
    wikinym.export(kb, "qlever", tmp_path / "qlever", workers=1)
    triples = (tmp_path / "qlever" / "enwiki.nt").read_text().splitlines()
    assert len(triples) == len(set(triples)) > 0


@pytest.mark.parametrize("what", TABLES)
def test_all_formats_hold_the_same_rows(rows, demo_kb, tmp_path, what):
    expected = rows(what)
    wikinym.export(demo_kb, what, tmp_path / "rows.jsonl.gz", workers=1)
    assert list(map(json.loads, gzip.decompress((tmp_path / "rows.jsonl.gz").read_bytes()).splitlines())) == expected
    wikinym.export(demo_kb, what, tmp_path / "rows.tsv", workers=1)
    for cells, row in zip(read_tsv(tmp_path / "rows.tsv"), expected, strict=True):
        assert list(cells) == list(row)
        for cell, value in zip(cells.values(), row.values(), strict=True):
            assert (cell.removeprefix("'") if isinstance(value, str) else json.loads(cell or "null")) == value


def test_no_cell_of_a_tsv_is_a_formula(awkward_kb, tmp_path):
    wikinym.export(awkward_kb, "articles", tmp_path / "articles.tsv", workers=1)
    found = read_tsv(tmp_path / "articles.tsv")
    assert not [cell for row in found for cell in row.values() if cell.startswith(tuple("=+-@"))]
    assert set(AWKWARD) <= {row["title"].removeprefix("'") for row in found}


@pytest.mark.parametrize("what", TABLES)
def test_an_export_without_rows_keeps_its_columns(awkward_kb, tmp_path, what):
    for name in ("none.tsv", "none.parquet"):
        assert wikinym.export(awkward_kb, what, tmp_path / name, types=["PER"], workers=1) == 0
    assert (tmp_path / "none.tsv").read_text().split() == pq.read_schema(tmp_path / "none.parquet").names


def test_the_command_gives_the_same_with_workers(run_cli, awkward_kb, tmp_path):
    wikinym.export(awkward_kb, "contexts", tmp_path / "one.jsonl", workers=1)
    result = run_cli("export", awkward_kb, "contexts", "-o", "-", "--workers", 2)
    assert result.stdout == (tmp_path / "one.jsonl").read_text(encoding="utf-8") != ""


@pytest.mark.parametrize(
    ("what", "name", "options", "message"),
    [
        ("people", "x.tsv", {}, "no export 'people'"),
        ("gazetteer", "x.csv", {}, "Cannot tell a format"),
        ("gazetteer", "x.parquet.gz", {}, "compressed inside"),
        ("gazetteer", "x.tsv", {"types": ["PERSONS"]}, "no type 'PERSONS'"),
        ("gazetteer", "x.tsv", {"languages": ["de"]}, "no use for the option"),
        ("gazetteer", "", {"format": "tsv"}, "is a folder"),
        ("qlever", "x", {"ids": "imdb"}, "no ids 'imdb'"),
    ],
)
def test_a_wrong_request_writes_nothing(demo_kb, tmp_path, what, name, options, message):
    with pytest.raises(WikinymError, match=message):
        wikinym.export(demo_kb, what, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("table", ["articles/00000.parquet", "senses.parquet"])
def test_a_failed_export_leaves_the_old_file(demo_kb, tmp_path, table):
    kb = shutil.copytree(demo_kb, tmp_path / "kb")
    (kb / "tables" / table).write_bytes(b"cut")
    (tmp_path / "out.tsv").write_text("old")
    with pytest.raises(WikinymError, match=table):
        wikinym.export(kb, "contexts" if "articles" in table else "gazetteer", tmp_path / "out.tsv", workers=1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kb", "out.tsv"]
    assert (tmp_path / "out.tsv").read_text() == "old"


def test_no_knowledge_base_or_foreign_folder_is_overwritten(demo_kb, tmp_path):
    kb, other = (shutil.copytree(demo_kb, tmp_path / name) for name in ("kb", "other"))
    (tmp_path / "alias").symlink_to(kb)
    for what, output in [
        ("linker", kb),
        ("linker", other),
        ("qlever", other),
        ("linker", tmp_path),
        ("gazetteer", tmp_path / "alias/tables/names.parquet"),
        ("gazetteer", other / "tables/names.parquet"),
    ]:
        with pytest.raises(WikinymError, match=r"knowledge base|not overwritten|overwrite the input"):
            wikinym.export(kb, what, output)
    for folder in (kb, other):
        assert (folder / "tables/names.parquet").read_bytes() == (demo_kb / "tables/names.parquet").read_bytes()


def test_a_slim_knowledge_base_links_the_same_from_a_read_only_folder(demo_kb, tmp_path):
    slim = tmp_path / "slim"
    for _ in range(2):
        wikinym.export(demo_kb, "linker", slim)
    before = {path: path.stat().st_mtime_ns for path in [slim, *slim.rglob("*")]}
    for path in before:
        path.chmod(0o555)
    full, small = wikinym.load(demo_kb), wikinym.load(slim)
    for article in Wiki(demo_kb).articles():
        options = {"concepts": True, "references": True, "candidates": 3}
        expected, found = full(article.text, **options), small(article.text, **options)
        assert (found, found.entities) == (expected, expected.entities)
    assert small("Warsaw").entities[0].first_sentence
    assert small.lookup("Paris") == full.lookup("Paris")
    assert small.kb.manifest.fingerprint == full.kb.manifest.fingerprint
    small.kb.verify()
    assert {path: path.stat().st_mtime_ns for path in [slim, *slim.rglob("*")]} == before
    assert not any(b"grew up in Warsaw" in path.read_bytes() for path in before if path.is_file())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["slim"]
    assert not (slim / "tables").exists()


def test_a_slim_knowledge_base_says_what_it_cannot_do_and_can_be_rebuilt(demo_kb, tmp_path):
    wikinym.export(demo_kb, "linker", tmp_path / "slim")
    with pytest.raises(WikinymError, match="slim export"):
        wikinym.export(tmp_path / "slim", "articles", tmp_path / "articles.jsonl")
    with pytest.raises(WikinymError, match="slim export"):
        KnowledgeBase(tmp_path / "slim").withheld()
    wikinym.build(demo_kb.parent / "dump", tmp_path / "slim", workers=1)
    assert Wiki(tmp_path / "slim").article("Oslo").text
