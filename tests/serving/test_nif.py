"""The requests are written, and the replies read, as GERBIL does it and with none of wikinym's own NIF code."""

import json
from collections import defaultdict
from urllib.parse import unquote

import pyoxigraph
import pytest

from wikinym import load
from wikinym.formats.registry import read_documents

NIF = "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#"
ITS = "http://www.w3.org/2005/11/its/rdf#"
DBPEDIA = "http://dbpedia.org/resource/"
UNKNOWN = "http://aksw.org/notInWiki/"
DOCUMENT = "http://www.aksw.org/gerbil/NifWebService/request_0"
PREFIXES = f"@prefix nif: <{NIF}> . @prefix itsrdf: <{ITS}> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"
HEADERS = {"Content-Type": "text/turtle;charset=UTF-8", "Accept": "text/turtle, application/x-turtle"}
TEXT = "Marie Curie left Warsaw."


def request(text, spans=(), datatype=""):
    def node(start, end, rest):
        return (
            f'<{DOCUMENT}#char={start},{end}> nif:beginIndex "{start}"^^xsd:nonNegativeInteger ;\n'
            f'  nif:endIndex "{end}"^^xsd:nonNegativeInteger ; a nif:String, nif:RFC5147String, {rest} .\n'
        )

    context = node(0, len(text), f"nif:Context ; nif:isString {json.dumps(text, ensure_ascii=False)}{datatype}")
    phrase = f"nif:Phrase ; nif:referenceContext <{DOCUMENT}#char=0,{len(text)}>"
    return PREFIXES + context + "".join(node(start, end, phrase) for start, end in spans)


def annotations(reply, text):
    """{(start, end): properties}, once the reply has passed GERBIL's demands."""
    assert reply.headers["content-type"] == "text/turtle; charset=utf-8"
    graph = defaultdict(lambda: defaultdict(set))
    for triple in pyoxigraph.parse(reply.content, format=pyoxigraph.RdfFormat.TURTLE):
        name = triple.predicate.value.rpartition("#")[2]
        assert name != "taIdentRef" or isinstance(triple.object, pyoxigraph.NamedNode)
        graph[triple.subject.value][name].add(triple.object.value)
    [context] = [iri for iri, node in graph.items() if NIF + "Context" in node["type"]]
    assert (context, graph[context]["isString"]) == (f"{DOCUMENT}#char=0,{len(text)}", {text})
    found = {}
    for node in graph.values():
        if node["referenceContext"] == {context}:
            [start], [end], [entity], [score] = (
                node[key] for key in ("beginIndex", "endIndex", "taIdentRef", "taConfidence")
            )
            assert 0 <= int(start) < int(end) <= len(text)
            found[int(start), int(end)] = {"entity": entity, "classes": node["taClassRef"], "score": float(score)}
    return found


def entities(server, text, spans=(), **query):
    reply = server.post("/nif", params=query, content=request(text, spans), headers=HEADERS)
    return {span: each["entity"] for span, each in annotations(reply, text).items()}


@pytest.mark.parametrize(
    ("headers", "datatype"), [(HEADERS, ""), ({"Content-Type": "application/x-turtle"}, "^^xsd:string"), ({}, "@en")]
)
def test_text_alone_gets_spans_entities_types_and_scores(server, linker, headers, datatype):
    found = annotations(server.post("/nif", content=request(TEXT, datatype=datatype), headers=headers), TEXT)
    assert [each["entity"] for _, each in sorted(found.items())] == [DBPEDIA + "Marie_Curie", DBPEDIA + "Warsaw"]
    assert "http://dbpedia.org/ontology/Person" in found[0, 11]["classes"]
    assert found[17, 23]["score"] == linker(TEXT).mentions[1].score


def test_given_spans_are_linked_and_no_others(server):
    assert entities(server, TEXT, [(17, 23)]) == {(17, 23): DBPEDIA + "Warsaw"}


def test_the_reference_rule_can_be_chosen(server):
    text = "Pierre Curie wrote to Albert Einstein. He was tired."
    assert entities(server, text, references="true")[39, 41] == DBPEDIA + "Pierre_Curie"
    assert entities(server, text, reference_rule="last")[39, 41] == DBPEDIA + "Albert_Einstein"


def test_the_mode_can_be_forced(server):
    assert entities(server, TEXT, mode="given") == {}
    assert entities(server, TEXT, [(12, 16)], mode="detect").keys() == {(0, 11), (17, 23)}


def test_an_entity_sent_with_a_span_is_not_read(server):
    turtle = request(TEXT, [(17, 23)]) + f"<{DOCUMENT}#char=17,23> itsrdf:taIdentRef <{DBPEDIA}Oslo> ."
    assert annotations(server.post("/nif", content=turtle), TEXT)[17, 23]["entity"] == DBPEDIA + "Warsaw"


@pytest.mark.parametrize("spans", [[], [(0, 11)]])
def test_a_span_may_be_its_own_context(server, spans):
    assert entities(server, "Marie Curie", spans) == {(0, 11): DBPEDIA + "Marie_Curie"}


def test_an_unknown_name_gets_a_nil_iri(server):
    assert entities(server, "Zzyzx Qwerty left.", [(0, 12)]) == {(0, 12): UNKNOWN + "Zzyzx_Qwerty"}


def test_offsets_are_code_points_of_the_unchanged_text(server):
    text = '😀 e\u0301 "x"\\\r\n\t Marie Curie'
    expected = {(len(text) - 11, len(text)): DBPEDIA + "Marie_Curie"}
    assert entities(server, text) == entities(server, text, expected) == expected


@pytest.mark.parametrize("text", ["", "and so on"])
def test_the_context_is_repeated_without_mentions(server, text):
    assert entities(server, text) == {}


def test_elevant_gets_qids_without_a_content_type(server):
    reply = server.post("/nif?ids=wikidata", content=request(TEXT).encode())
    assert "content-type" not in reply.request.headers
    assert annotations(reply, TEXT)[0, 11]["entity"] == "http://www.wikidata.org/entity/Q7186"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "no NIF context"),
        (TEXT, "not Turtle"),
        (request(TEXT)[:-9], "not Turtle"),
        (request("a").replace('"a"', r'"\uD800"'), "not Turtle"),
        (request("café").encode("latin-1"), "not UTF-8"),
        (request(TEXT, [(20, 99)]), "outside its text"),
        (request(TEXT, [("x", 3)]), "needs numbers"),
        (request("a" * 99, [(start, 99) for start in range(1, 40)]), "20 times"),
        (request(TEXT).replace("request_0", "r" * 2000), "2,000 characters"),
        (request(TEXT) + "<urn:a> nif:referenceContext <urn:b>, <urn:c> .", "more than one context"),
        (f"@prefix : <urn:{'a' * 9000}> . :a :b " + ":c, " * 900 + ":c .", "prefixes"),
    ],
    ids=range(11),
)
def test_bad_requests(server, body, cause):
    reply = server.post("/nif", content=body)
    assert reply.status_code == 400
    assert cause in reply.json()["error"]


def test_the_oke_files_get_the_annotations_of_the_library(shared_data, server, linker, german_kb):
    files = {"oke2016-en": "en", "oke2016-de-with-coref": "de", "oke2016-de-without-coref": "de"}
    linkers = {"en": linker, "de": load(german_kb)}
    for name, kb in files.items():
        links = 0
        for gold in read_documents(shared_data / "gold" / f"{name}.ttl"):
            for spans in (None, {(mention.start, mention.end) for mention in gold.mentions} or None):
                reply = server.post(f"/nif?kb={kb}", content=request(gold.text, spans or ()), headers=HEADERS)
                found = {
                    span: (unquote(each["entity"].partition("/resource/")[2]).replace("_", " "), each["score"])
                    for span, each in annotations(reply, gold.text).items()
                }
                mentions = linkers[kb](gold.text, spans=spans).mentions
                assert found == {(each.start, each.end): (each.title or "", each.certainty) for each in mentions}
                links += sum(each.title is not None for each in mentions)
        assert links
