"""`export KB qlever` and `link --format qlever`, held against QLever's rules."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from qlever_checker import check, tokens

import wikinym
from wikinym import Document, Mention, WikinymError
from wikinym.batch.qlever import Encoder
from wikinym.formats.qlever import create_text_index
from wikinym.kb.store import KnowledgeBase

WIKI = "https://en.wikipedia.org/wiki/"
WIKIDATA = "http://www.wikidata.org/entity/"


@pytest.fixture(scope="module")
def written(demo_kb, tmp_path_factory):
    """Writes each document as a batch of its own, and gives the checked records."""
    kb, folder = KnowledgeBase(demo_kb), tmp_path_factory.mktemp("qlever") / "index"

    def written(*documents):
        encoder = Encoder(kb, None)
        with create_text_index(folder, "test", encoder.describe) as index:
            for document in documents:
                index.write(encoder.encode([Document(document, []) if isinstance(document, str) else document]))
        return check(folder)

    return written


@pytest.fixture(scope="module")
def small_kb(make_dump, tmp_path_factory):
    """Two shards, with Wikidata and Freebase ids for Oslo alone."""
    folder = tmp_path_factory.mktemp("small")
    first = {"Oslo": "'''Oslo''' is a city. Its mayor likes [[AC/DC|Bergen]] and [[Nowhere]].", "AC/DC": "A band."}
    second = {"Bergen": "'''Bergen''' is far from [[Oslo]].", "B": "'''B''' may be:\n* [[Bergen]]\n{{disambiguation}}"}
    (folder / "wikidata.json").write_text(
        '[\n{"type":"item","id":"Q585","claims":{"P646":[{"rank":"normal","mainsnak":{"snaktype":"value",'
        '"datavalue":{"value":"/m/05l64"}}}]},"sitelinks":{"enwiki":{"site":"enwiki","title":"Oslo"}}}\n]\n'
    )
    dumps = [make_dump(first), make_dump(second)]
    return wikinym.build(dumps, folder / "kb", wikidata=folder / "wikidata.json", workers=1)


def oslo(start, end, score=1.0):
    return Mention(start, end, id="Q585", title="Oslo", url=f"{WIKI}Oslo", score=score)


@pytest.mark.parametrize(
    ("words", "docs", "message"),
    [
        ("a\t0\t0\t1\n<urn:a>\t1\t0\t0.93\n", "0\ta\n", "not an integer"),
        ("a\t0\t0\t1\n" + "<urn:a>\t1\t0\t40000\n" * 2, "0\ta\n", "16 bits"),
        ("a\t0\t0\t1\n<urn:b>\t1\t0\t1\n", "0\ta\n", "not in the graph"),
        ("a\t0\t0\t1\nurn:a\t1\t0\t1\n", "0\ta\n", "not in the graph"),
        ("a\ttrue\t0\t1\n", "0\ta\n", "isEntity"),
        ("a_b\t0\t0\t1\n", "0\ta_b\n", "not cut"),
        ("<urn:a>\t1\t0\t1\n", "0\t!\n", "without words"),
        ("b\t0\t1\t1\na\t0\t0\t1\n", "0\ta\n1\tb\n", "decrease"),
        ("a\t0\t0\t1\n", "0\ta\n0\ta\n", "not dense"),
        ("a\t0\t0\t1\nb\t0\t1\t1\n", "0\ta\n", "no text"),
        ("a\t0\t1\t1\n", "0\t\n1\ta\n", "empty text"),
        ("a\t0\t0\t1\r\n", "0\ta\n", "not LF"),
        ("a\t0\t0\t1\n\n", "0\ta\n", "blank line"),
        ("a\t0\t0\t1\n", "id\ttext\n0\ta\n", "not an integer"),
    ],
)
def test_the_checker_catches(tmp_path, words, docs, message):
    for name, content in {"wordsfile.tsv": words, "docsfile.tsv": docs, "nt": '<urn:a> <urn:label> "a" .\n'}.items():
        (tmp_path / f"x.{name}").write_bytes(content.encode())
    with pytest.raises(AssertionError, match=message):
        check(tmp_path)


def test_scores_are_integers_that_are_never_zero_and_fit_16_bits(written):
    assert written(Document("Oslo", [oslo(0, 4, 0.93)]))[0].entities == {f"{WIKI}Oslo": 93}
    assert written(Document("Oslo", [oslo(0, 4, 0.001)]))[0].entities == {f"{WIKI}Oslo": 1}
    assert written(Document("Oslo", [oslo(0, 4)] * 700))[0].entities == {f"{WIKI}Oslo": 65535}
    assert sum(len(record.words) for record in written("1," * 70_000)) == 70_000


def test_words_are_cut_as_qlever_cuts_them(written):
    (record,) = written("snake_case O'Neill 3.5 x² Ⅷ Zoë 𝒜b हिंदी")
    assert record.words == ["snake", "case", "O", "Neill", "3", "5", "x", "Zoë", "𝒜b", "ह", "द"]


def test_no_record_is_without_words_or_text(written):
    records = written("", " \n", "?!", Document("!!!\n\nThey play.", [oslo(0, 3)]), "One. Two.")
    assert [record.text for record in records] == ["!!!  They play.", "One.", "Two."]
    assert records[0].entities == {f"{WIKI}Oslo": 100}


def test_a_text_has_no_line_breaks(written):
    assert written("one\r\ntwo\tthree\u2028four\x00five\x01six\ud800!")[0].text == "one  two three four five six !"


def test_a_record_does_not_end_inside_a_name(written):
    text = "We met Panic! At The Disco there. Then we left."
    assert [len(record.entities) for record in written(Document(text, [oslo(7, 26)]))] == [1, 0]


def test_awkward_titles_and_own_entities_are_in_the_graph(written):
    mentions = [
        Mention(0, 1, id="acme <1>", title='A "b"\\\n'),
        Mention(2, 3, id="x", title="Oslo", url="https://example.org/a b"),
        Mention(4, 5, type="PER"),
    ]
    (record,) = written(Document("a b c", mentions))
    assert list(record.entities) == ["urn:wikinym:entity:acme%20%3C1%3E", "https://example.org/a%20b"]


@settings(max_examples=60)
@given(st.lists(st.text(st.characters() | st.sampled_from("aB .\n\t\x01\x02")), max_size=12))
def test_any_texts_keep_the_rules_and_their_words(written, texts):
    records = written(*(Document(text, [oslo(0, len(text))][: len(text) % 2]) for text in texts))
    assert "".join(word for record in records for word in record.words) == "".join(tokens(" ".join(texts)))


def test_the_export_has_editors_links_and_what_the_linker_adds(demo_kb, tmp_path):
    count = wikinym.export(demo_kb, "qlever", tmp_path / "out", workers=1)
    records = check(tmp_path / "out")
    assert len(records) == count > 300
    assert [records[0].entities[WIKI + title] for title in ("Poland", "Physicist", "France")] == [100] * 3
    assert records[0].entities[f"{WIKI}Marie_Curie"] > 100  # her name in bold, and "her"
    by_text = {record.text: record.entities for record in records}
    assert (
        f"{WIKI}Marie_Curie"
        in by_text["Curie grew up in Warsaw and moved to Paris in 1891 to study physics and chemistry."]
    )
    assert f"{WIKI}Marie_Curie" in by_text["She later taught at the Sorbonne."]
    triples = (tmp_path / "out/enwiki.nt").read_text(encoding="utf-8").splitlines()
    assert len(triples) == len(set(triples))
    assert f"<{WIKI}Oslo> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://schema.org/Place> ." in triples


@pytest.mark.parametrize(
    ("ids", "oslo_iri", "band_iri"),
    [
        (None, f"{WIKI}Oslo", f"{WIKI}AC/DC"),
        ("wikidata", f"{WIKIDATA}Q585", f"{WIKI}AC/DC"),
        ("freebase", "http://rdf.freebase.com/ns/m.05l64", f"{WIKI}AC/DC"),
        ("dbpedia", "http://dbpedia.org/resource/Oslo", "http://dbpedia.org/resource/AC/DC"),
    ],
)
def test_ids_and_that_a_link_overrules_the_linker(small_kb, tmp_path, ids, oslo_iri, band_iri):
    wikinym.export(small_kb, "qlever", tmp_path / "out", ids=ids, workers=1)
    by_text = {record.text: record.entities for record in check(tmp_path / "out")}
    assert len(by_text) == 4
    assert by_text["Oslo is a city."] == {oslo_iri: 100}
    assert by_text["Its mayor likes Bergen and Nowhere."][band_iri] == 100
    assert not any(iri.endswith("Bergen") for iri in by_text["Its mayor likes Bergen and Nowhere."])


def test_a_language_without_rules_for_references_is_exported_without_them(chinese_kb, tmp_path, caplog):
    wikinym.export(chinese_kb, "qlever", tmp_path / "out", workers=1)
    assert any(record.entities for record in check(tmp_path / "out"))
    assert "not resolved" in caplog.text


def test_workers_change_nothing(small_kb, tmp_path, run_cli):
    wikinym.export(small_kb, "qlever", tmp_path / "out", workers=1)
    alone = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert "4 records" in run_cli("export", small_kb, "qlever", "-o", tmp_path / "out", "--workers", 2).stderr
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == alone


def test_ids_that_no_entity_has_are_refused(demo_kb, tmp_path):
    with pytest.raises(WikinymError, match="no Freebase ids"):
        wikinym.export(demo_kb, "qlever", tmp_path / "out", ids="freebase", workers=1)
    assert not list(tmp_path.iterdir())


def test_link_writes_one_index_for_all_inputs(demo_kb, tmp_path, run_cli):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text("Marie Curie left Warsaw. It rained.")
    (tmp_path / "in/b.jsonl").write_text(json.dumps({"text": "We flew to Oslo for Zyxcorp."}))
    (tmp_path / "own.csv").write_text("id,name,type\nacme:1,Zyxcorp,ORG\n")
    result = run_cli(
        "link",
        demo_kb,
        tmp_path / "in",
        "--format",
        "qlever",
        "--ids",
        "wikidata",
        "--entities",
        tmp_path / "own.csv",
        "-o",
        tmp_path / "out",
    )
    assert result.returncode == 0, result.stderr
    entities = [[iri.removeprefix(WIKIDATA) for iri in record.entities] for record in check(tmp_path / "out")]
    assert entities == [["Q7186", "Q270"], [], ["Q585", "urn:wikinym:entity:acme:1"]]


def test_link_needs_a_folder_of_its_own(demo_kb, tmp_path, run_cli):
    command = ("link", demo_kb, "--text", "Oslo", "--format", "qlever")
    assert "three uncompressed files" in run_cli(*command).stderr
    (tmp_path / "notes.txt").write_text("mine")
    assert "not overwritten" in run_cli(*command, "-o", tmp_path).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
