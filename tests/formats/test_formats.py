"""Annotated documents, read and written."""

import pickle
import subprocess
import sys

import pyoxigraph
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats import nif, registry
from wikinym.formats.annotated import WriteOptions
from wikinym.formats.iris import Reference, dbpedia_iri, entity_iri, parse_reference, wikipedia_iri

ITS = "http://www.w3.org/2005/11/its/rdf#"
NIF = "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#"
TEXT = "🙂 Ada Byron met Orla.\r\nShe left <b>AC/DC</b> & “co”."


def sample():
    def mention(text, **details):
        return Mention(TEXT.index(text), TEXT.index(text) + len(text), text, **details)

    ada = {"id": "Q7259", "wikidata": "Q7259", "title": "Ada Lovelace", "type": "PER"}
    return Document(
        TEXT,
        [
            mention("Ada Byron", **ada, url=wikipedia_iri("Ada Lovelace", "en"), fine_type="Scientist", score=0.5),
            mention("Orla", type="PER", score=0.01, confidence=0.25),
            mention("AC/DC", id="enwiki:7", title="AC/DC", type="ORG", url=wikipedia_iri("AC/DC", "en")),
        ],
        "a b",
        {"source": {"page": 2}},
    )


@pytest.fixture
def read(tmp_path):
    def read(content, name="file.txt", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(registry.read_documents(tmp_path / name, **options))

    return read


def written(format, *documents, **options):
    return registry.writer(format, WriteOptions(**options)).encode_all(documents)


def spans(document):
    """Layouts with a token a line do not keep the spacing of "AC/DC"."""
    return [(mention.text.replace(" / ", "/"), mention.type) for mention in document.mentions]


def test_json_lines_keep_everything(read):
    assert read(written("jsonl", sample(), Document("", []))) == [sample(), Document("", [])]


@pytest.mark.parametrize("format", ["nif", "html", "conll-links"])
def test_names_types_and_links_survive(read, format):
    [document] = read(written(format, sample()))
    assert spans(document) == spans(sample())
    assert [mention.title for mention in document.mentions] == ["Ada Lovelace", None, "AC/DC"]


@pytest.mark.parametrize("format", ["conll", "iob1", "uner", "klue"])
def test_names_and_types_survive(read, format):
    assert [span for document in read(written(format, sample())) for span in spans(document)] == spans(sample())


@pytest.mark.parametrize("format", ["elevant", "elevant-benchmark"])
def test_elevant_gets_wikidata_ids_and_a_numeric_id(read, format):
    [document] = read(written(format, sample()))
    assert isinstance(document.id, int)
    assert [mention.wikidata or mention.title for mention in document.mentions] == ["Q7259", None, "AC/DC"]


@st.composite
def documents(draw):
    pieces = draw(st.lists(st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=6), max_size=7))
    mentions, start = [], 0
    for piece in pieces:
        if draw(st.booleans()):
            title = draw(st.sampled_from([None, "A&B", "Zoë?", '100% "x"', "AC/DC"]))
            mentions.append(Mention(start, start + len(piece), piece, title=title))
        start += len(piece)
    return Document("".join(pieces), mentions)


@pytest.mark.parametrize("format", ["jsonl", "nif", "html", "elevant", "elevant-benchmark"])
@settings(max_examples=40)
@given(document=documents())
def test_any_text_comes_back_unchanged(tmp_path_factory, format, document):
    path = tmp_path_factory.getbasetemp() / "round-trip"
    path.write_bytes(written(format, document))
    [found] = registry.read_documents(path, format)
    assert found.text == document.text
    assert [(m.start, m.end, m.title) for m in found.mentions] == [(m.start, m.end, m.title) for m in document.mentions]


@pytest.mark.parametrize("format", ["conll", "iob1", "conll-links", "uner", "klue"])
@settings(max_examples=40)
@given(pieces=st.lists(st.tuples(st.text("aB.!Ж中🙂 \n\t\xa0", max_size=6), st.sampled_from([None, "PER", "LOC"]))))
def test_a_token_a_line_loses_only_spacing(tmp_path_factory, format, pieces):
    def squeezed(text):
        return "".join(text.split())

    text, mentions = "", []
    for piece, type in pieces:
        if type and squeezed(piece):
            mentions.append(Mention(len(text), len(text) + len(piece), piece, type=type))
        text += piece
    path = tmp_path_factory.getbasetemp() / "tokens"
    path.write_bytes(written(format, Document(f"{text} end", mentions)))
    found = list(registry.read_documents(path, format))
    assert "".join(squeezed(document.text) for document in found) == f"{squeezed(text)}end"
    assert [(squeezed(m.text), m.type) for document in found for m in document.mentions] == [
        (squeezed(mention.text), mention.type) for mention in mentions
    ]


@pytest.mark.parametrize("format", registry.WRITABLE)
def test_workers_can_encode_and_a_parent_join(format):
    writer = registry.writer(format)
    copy = pickle.loads(pickle.dumps(writer))
    joined = writer.header + copy.encode(sample()) * 2 + writer.footer
    assert (copy.finish or bytes)(joined) == written(format, sample(), sample())
    assert registry.format_of_name(f"out/a{registry.FORMATS[format].suffixes[0]}.gz") == format


def test_writing_json_lines_loads_nothing_heavy():
    code = "import sys; from wikinym.formats import registry; registry.writer('jsonl'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pyarrow", "pyoxigraph", "lxml", "rich", "wikinym.formats.nif"} & set(loaded)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Q42", Reference(wikidata="Q42")),
        ("Q1 Tower", Reference(title="Q1 Tower")),
        ("https://www.wikidata.org/wiki/Q42", Reference(wikidata="Q42")),
        ("m.0a_1", Reference(freebase="/m/0a_1")),
        ("http://rdf.freebase.com/ns/m.0a_1", Reference(freebase="/m/0a_1")),
        ("http://dbpedia.org/resource/AC/DC", Reference(title="AC/DC", wiki="en")),
        ("https://de.m.wikipedia.org/wiki/K%C3%B6ln_(Stadt)#Lage", Reference(title="Köln (Stadt)", wiki="de")),
        ("enwiki:12", Reference(page_id=12)),
        ("Orbit: Second Dawn", Reference(title="Orbit: Second Dawn")),
        ("http://aksw.org/notInWiki/Orla", Reference()),
        ("<NIL>", Reference()),
    ],
)
def test_entity_references(text, expected):
    assert parse_reference(text) == expected


def test_iris():
    assert dbpedia_iri("Who Killed Zoë? (A&B)", "de") == "http://de.dbpedia.org/resource/Who_Killed_Zoë%3F_(A&B)"
    own = Mention(0, 1, id="acme 1", title="Our Widget")
    assert parse_reference(entity_iri(own, "dbpedia", "en")) == Reference(own_id="acme 1")


def objects(turtle, predicate):
    quads = pyoxigraph.parse(turtle, format=pyoxigraph.RdfFormat.TURTLE)
    return [quad.object.value for quad in quads if quad.predicate.value == predicate]


@pytest.mark.parametrize(
    ("namespace", "ada", "band"),
    [
        (None, "https://en.wikipedia.org/wiki/Ada_Lovelace", "https://en.wikipedia.org/wiki/AC/DC"),
        ("dbpedia", "http://dbpedia.org/resource/Ada_Lovelace", "http://dbpedia.org/resource/AC/DC"),
        ("wikidata", "http://www.wikidata.org/entity/Q7259", "https://en.wikipedia.org/wiki/AC/DC"),
    ],
)
def test_nif_gives_every_mention_an_iri(namespace, ada, band):
    turtle = written("nif", sample(), namespace=namespace)
    assert objects(turtle, ITS + "taIdentRef") == [ada, "http://aksw.org/notInWiki/Orla", band]
    assert objects(turtle, ITS + "taConfidence") == ["0.5", "0.25", "1.0"]
    assert objects(turtle, NIF + "beginIndex")[1] == "2"  # code points, not UTF-16 units
    assert "http://dbpedia.org/ontology/Scientist" in objects(turtle, ITS + "taClassRef")


@pytest.mark.parametrize("context", ["http://example.org/r#char=0,3", "http://example.org/r", "http://example.org/r#s"])
def test_a_reply_keeps_the_context_of_a_request_that_is_also_its_span(context):
    request = f"""@prefix nif: <{NIF}> .
        <{context}> a nif:Context, nif:Phrase ; nif:isString "Ada" ; nif:beginIndex 0 ; nif:endIndex 3 ;
            nif:referenceContext <{context}> ."""
    [document] = nif.read([request], "the request")
    reply = written("nif", document)
    assert objects(reply, NIF + "referenceContext") == [context]
    assert [spans(each) for each in nif.read([reply.decode()], "the reply")] == [[("Ada", None)]]


def test_nif_keeps_documents_with_one_id_apart(read):
    assert [each.text for each in read(written("nif", Document("ab", [], 1), Document("cd", [], 1)))] == ["ab", "cd"]


def test_nif_entities_named_through_same_as(read):
    [document] = read(f"""@prefix nif: <{NIF}> . @prefix : <http://example.org/> .
        :d nif:isString "Ada met Bo"@en .
        :s a nif:Sentence ; nif:referenceContext :d ; nif:beginIndex 0 ; nif:endIndex 10 .
        :a nif:referenceContext :d ; nif:beginIndex 0 ; nif:endIndex 3 ; <{ITS}taIdentRef> :Ada .
        :b nif:referenceContext :d ; nif:beginIndex 8 ; nif:endIndex 10 ; <{ITS}taIdentRef> :Bo .
        :Ada a :Person ; <http://www.w3.org/2002/07/owl#sameAs> <http://dbpedia.org/resource/Ada_Lovelace> .""")
    assert [(m.text, m.title, m.type) for m in document.mentions] == [
        ("Ada", "Ada Lovelace", "PER"),
        ("Bo", None, None),
    ]


def test_html_written_by_hand(read):
    [document] = read("""<html><head><title>No</title><style>p {}</style></head><body>
        <p>In   <a href="https://de.wikipedia.org/wiki/K%C3%B6ln"> <b>Köln</b> </a>
        am <a href="/wiki/Rhein">Rhein</a>.<p>See <a href="https://example.org/x">this</a> &amp; <a href="#top">that""")
    assert document.text == "In Köln am Rhein.\nSee this & that"
    assert [(m.start, m.end, m.title) for m in document.mentions] == [(3, 7, "Köln"), (11, 16, "Rhein")]


def test_html_saved_with_other_line_ends_has_the_same_text(read):
    [document] = read(written("html", sample()).replace(b"\n", b"\r\n"))
    assert document.text == TEXT


def test_markup_stays_text_in_html():
    mention = Mention(0, 3, title='"><script>', type='"><i>', url="javascript:alert(1)", id="x")
    shown = Document("<i>&amp;</article>", [mention], '"><i>')._repr_html_()
    assert not any(markup in shown for markup in ("<script", "<i>", 'href="javascript'))
    assert "&amp;amp;&lt;/article&gt;" in shown


@pytest.mark.parametrize(
    "content",
    [
        "Ada I-PER\nByron I-PER\nBo B-PER\n# O\nOslo I-LOC\n",
        "Ada\tB-PER\nByron\tI-PER\nBo\tB-PER\n#\tO\nOslo\tB-LOC",
        "-DOCSTART- -X- -X- O\n\nAda N B-NP B-PER\nByron N I-NP E-PER\nBo N O S-PER\n# X O O\nOslo N B-NP U-LOC\n\n\n",
        "\ufeff# a note\r\nAda  B-PER \r\nByron  I-PER\r\nBo  B-PER\r\n#  O\r\nOslo  B-LOC\r\n",
    ],
)
def test_conll_layouts(read, content):
    [document] = read(content)
    assert document.text == "Ada Byron Bo # Oslo"
    assert spans(document) == [("Ada Byron", "PER"), ("Bo", "PER"), ("Oslo", "LOC")]


def test_universal_ner_keeps_its_own_text(read):
    rows = "1\tOslo\tB-LOC\t-\tx\n2\t's\tO\t-\t-\n3\tport\tO\t-\t-\n\n"
    [document] = read(f"# newdoc id = d\n# text = Oslo's port O\n{rows}# text = Something else\n{rows}")
    assert (document.id, document.text) == ("d", "Oslo's port O\nOslo 's port")


def test_iob1_marks_only_a_name_that_follows_its_like():
    document = Document("Ada Bo met Cy", [Mention(s, e, type="PER") for s, e in [(0, 3), (4, 6), (11, 13)]])
    assert written("iob1", document).decode().split()[3::2] == ["I-PER", "B-PER", "O", "I-PER"]


def test_tokens_and_sentences_give_way_to_mentions(read):
    document = Document("Oslos port saw Wham! Last night.", [Mention(0, 4, type="LOC"), Mention(15, 25, type="MISC")])
    [found] = read(written("conll", document))
    assert found.text == "Oslo s port saw Wham ! Last night ."
    assert spans(found) == [("Oslo", "LOC"), ("Wham ! Last", "MISC")]


def test_klue_gmb_winerli_and_gap(read):
    [klue] = read("## 주석 : ##\n## s1\t<서울 역:LC>#\n서\tB-LC\n울\tI-LC\n \tI-LC\n역\tI-LC\n#\tO\n")
    assert (klue.id, klue.text, spans(klue)) == ("s1", "서울 역#", [("서울 역", "LC")])
    gmb = read('Sentence #,Word,POS,Tag\nSentence: 1,Oslo,NNP,B-geo\n,",",",",O\nSentence: 2,"""",X,O\n')
    assert [(each.text, spans(each)) for each in gmb] == [("Oslo ,", [("Oslo", "geo")]), ('"', [])]
    [page] = read("A title\n\tA_page\t\nAda\tAda_Lovelace\tperson\nByron\tAda_Lovelace\tperson\nwrote\t\t\n")
    assert (page.id, page.mentions[0].title, spans(page)) == ("A page", "Ada Lovelace", [("Ada Byron", "person")])
    [gap] = read(GAP + 'g\t"Hi" said Al to Bo. He left.\tHe\t20\tAl\t10\tFALSE\tBo\t16\tTRUE\tx\n')
    assert [(m.text, m.cluster) for m in gap.mentions] == [("Al", 1), ("Bo", 0), ("He", 0)]


GAP = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a"}\n\n{"text": "ab", "mentions": [{"start": 1, "end": 3}]}', "line 3: the span 1-3"),
        ('{"text": "ab", "mentions": [{"start": -1, "end": 1}]}', "line 1: the span -1-1"),
        ('{"text": "🙂 Bo x", "mentions": [{"start": 3, "end": 5, "text": "Bo"}]}', "line 1: the span 3-5 is 'o '"),
        ('{"text": "a"}\n{"text": ', "line 2"),
        ('{"body": "a"}', "line 1: Object missing required field `text`"),
        ('{"text": "a", "labels": [{"id": 0, "span": [0, 2], "entity_id": "Q1"}]}', "line 1: the span 0-2"),
        ('{"text": "a", "labels": [{"id": 0, "span": [0, 1], "parent": 0}]}', "line 1: the parent label 0"),
        ("Ada B-PER\nmet O\nBo\n", "line 3: expected a token and a tag"),
        (f"@prefix nif: <{NIF}> .\n<x:a> nif:isString", "line 2: this is not Turtle"),
        (
            f'@prefix n: <{NIF}> .\n<x:a> n:isString "a" .\n'
            "<x:b> n:referenceContext <x:a> ; n:beginIndex 0 ; n:endIndex 2 .",
            "line 3, <x:b>",
        ),
        (GAP + "g\tHe left.\tHe\t0\tAl\t30\tTRUE\tBo\t0\tTRUE\tx\n", "line 2: 'Al' is not at offset 30"),
        ("\nJust some prose.\nAnd more.\n", "line 2: cannot tell the layout"),
        ("\n", "is empty"),
    ],
)
def test_errors_name_the_file_and_line(read, content, message):
    with pytest.raises(WikinymError, match=r"file\.txt") as error:
        read(content)
    assert message in str(error.value)


def test_every_real_gold_file_loads(shared_data):
    expected = {
        "elevant/kore50.benchmark.jsonl": ("elevant-benchmark", 50, 144),
        "elevant/refined.kore50.linked_articles.jsonl": ("elevant", 50, 148),
        "enwiki-links-dev.jsonl": ("jsonl", 500, 12793),
        "gap-development.tsv": ("gap", 2000, 6000),
        "klue-ner-dev.tsv.bz2": ("klue", 5000, 14257),
        "oke2016-de-with-coref.ttl": ("nif", 55, 267),
        "oke2016-en.ttl": ("nif", 55, 340),
        "uner-en-ewt-dev.iob2": ("conll", 318, 966),
        "wikigold-dev.conll": ("conll", 73, 1947),
        "winerli.tsv": ("winerli", 3, 126),
    }
    found = {}
    for path in (shared_data / "gold").rglob("*.*"):
        if not path.name.endswith("eval_results.json"):
            with registry.open_documents(path) as (format, documents):
                counts = [len(document.mentions) for document in documents]
            found[path.relative_to(shared_data / "gold").as_posix()] = format, len(counts), sum(counts)
    assert all(mentions for _, _, mentions in found.values())
    assert {name: found[name] for name in expected} == expected
