import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openapi_spec_validator import validate
from serving.running import as_json

import wikinym
from wikinym.demo import PARAGRAPH
from wikinym.formats import html, registry
from wikinym.formats.annotated import WriteOptions

CHOICES = [{}, {"concepts": True, "references": True}, {"threshold": 0.9}, {"candidates": 3, "explain": True}]
CHOICES += [{"types": ["LOC"], "only": ["Q270"]}]


@pytest.mark.parametrize(
    "choices", [*CHOICES, {"spans": [[17, 23], [0, 11]]}, {"spans": []}, {"spans": [[0, 11, "PERSON"]]}]
)
def test_link_equals_the_library(server, linker, choices):
    reply = server.post("/link", json={"text": PARAGRAPH, **choices})
    assert reply.json() == as_json(linker(PARAGRAPH, **choices))


@pytest.mark.parametrize("choices", CHOICES)
def test_batch_equals_the_library(server, linker, choices):
    texts = [PARAGRAPH, "", "Oslo froze.", PARAGRAPH * 40]
    documents = server.post("/batch", json={"texts": texts, **choices}).json()["documents"]
    assert documents == [as_json(linker(text, **choices)) for text in texts]
    assert documents[0]["mentions"]


def test_entities_come_on_request(server, linker):
    entities = server.post("/link", json={"text": PARAGRAPH, "entities": True}).json()["entities"]
    expected = [(each.name, each.salience) for each in linker(PARAGRAPH).entities]
    assert [(each["name"], each["salience"]) for each in entities] == expected


def test_a_file_is_steered_by_the_query(server):
    reply = server.post(
        "/link-file?name=a.txt&types=LOC,ORG&only=Q270,Q64", content=b"Marie Curie left Warsaw for Oslo."
    )
    assert [each["id"] for each in reply.json()["mentions"]] == ["Q270", None]


@settings(max_examples=25)
@given(st.lists(st.one_of(st.text(max_size=8), st.sampled_from([" Marie Curie ", "😀", "\r\n", "\0"]))).map("".join))
def test_any_text_is_linked_as_by_the_library(server, linker, text):
    assert server.post("/link", json={"text": text}).json() == as_json(linker(text))


@pytest.mark.parametrize(("rule", "title"), [(True, "Pierre Curie"), ("last", "Albert Einstein")])
def test_the_reference_rule_can_be_chosen(server, rule, title):
    request = {"text": "Pierre Curie wrote to Albert Einstein. He was tired.", "references": rule}
    assert server.post("/link", json=request).json()["mentions"][-1]["title"] == title


def test_a_mistaken_request_is_told_what_the_endpoint_takes(server):
    assert server.get("/link?text=Oslo").json()["error"] == "There is no GET /link. Use POST."
    assert "It takes `text`, " in server.post("/link", content="Oslo").json()["error"]
    assert "The body takes `texts`, " in server.post("/batch", json=["Oslo"]).json()["error"]
    assert server.post("/link?threshold=1", json={"text": "Oslo"}).json()["error"].endswith("The query takes `kb`.")


def test_offsets_are_code_points(server):
    [mention] = server.post("/link", content=json.dumps({"text": "😀😀 Marie Curie"})).json()["mentions"]
    assert (mention["start"], mention["end"], mention["id"]) == (3, 14, "Q7186")


def test_a_body_with_a_byte_order_mark(server):
    reply = server.post("/link", content='{"text": "Marie Curie"}'.encode("utf-8-sig"))
    assert reply.json()["mentions"][0]["title"] == "Marie Curie"


def test_each_knowledge_base_answers_under_its_language(server, german_kb):
    text = "Sie wohnt in Berlin."
    reply = server.post("/link?kb=de", json={"text": text}).json()
    assert reply == as_json(wikinym.load(german_kb)(text))
    assert reply["mentions"][-1]["url"] == "https://de.wikipedia.org/wiki/Berlin"
    assert [each["name"] for each in server.get("/info").json()["knowledge_bases"]] == ["en", "de"]


def test_a_knowledge_base_is_chosen_for_each_text_on_request(server):
    texts = {"de": "Sie wohnt in der Stadt Berlin.", "en": "She was born in the city of Warsaw."}
    expected = [server.post(f"/link?kb={kb}", json={"text": text}).json() | {"kb": kb} for kb, text in texts.items()]
    assert server.post("/batch?kb=auto", json={"texts": list(texts.values())}).json()["documents"] == expected
    assert server.post("/link?kb=auto", json={"text": texts["de"]}).json() == expected[0]
    assert server.post("/render?kb=auto", json={"text": texts["de"]}).json()["kb"] == "de"
    assert "de.dbpedia.org/resource/Berlin" in server.get("/auto/annotate", params={"text": texts["de"]}).text


def test_lookup(server, linker):
    [name, *_] = server.get("/lookup", params={"name": "Paris"}).json()["names"]
    assert [sense["id"] for sense in name["senses"]] == [sense.id for sense in linker.lookup("Paris")[0].senses]
    assert len(name["senses"]) > 1
    assert len(server.get("/lookup?name=Paris&limit=1").json()["names"][0]["senses"]) == 1
    assert server.get("/lookup?name=Zzyzx").json() == {"names": []}


@pytest.mark.parametrize(
    "id",
    [
        "Q7186",
        "Marie Curie",
        "marie_Curie",
        "enwiki:Marie Curie",
        "http://dbpedia.org/resource/Marie_Curie",
        "http://www.wikidata.org/entity/Q7186",
    ],
)
def test_entity(server, id):
    entity = server.get("/entity", params={"id": id}).json()
    assert (entity["id"], entity["title"], entity["type"]) == ("Q7186", "Marie Curie", "PER")
    assert "Curie" in entity["first_sentence"]
    assert "Marie Curie" in [name["name"] for name in entity["names"]]


def test_the_id_of_a_page_without_wikidata_can_be_read(server, linker):
    [mention] = linker("Henri Becquerel").mentions
    assert mention.id.removeprefix("enwiki:").isdigit()
    assert server.get("/entity", params={"id": mention.id}).json()["title"] == "Henri Becquerel"


def test_render_is_the_html_format(server, linker):
    reply = server.post("/render", json={"text": PARAGRAPH}).json()
    assert reply["html"] == html.render(linker(PARAGRAPH))
    assert reply["first_sentences"]["Q7186"] == linker(PARAGRAPH).entities[0].first_sentence
    assert server.get("/mentions.css").text == html.STYLE


@pytest.mark.parametrize("format", registry.WRITABLE)
def test_download(server, linker, format):
    reply = server.post("/download", params={"format": format}, json={"text": PARAGRAPH})
    writer = registry.writer(format, WriteOptions(language=linker.kb.language))
    assert reply.content == writer.encode_all([linker(PARAGRAPH)])
    assert reply.headers["content-disposition"].startswith("attachment")


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/link", b"", "must be JSON"),
        ("/link", b"text=Paris", "must be JSON"),
        ("/link", rb'{"text": "a \ud800 b"}', "lone surrogate"),
        ("/link", rb'{"text": "a \udc00"}', "lone surrogate"),
        ("/link", b'{"text": "caf\xe9"}', "UTF-8"),
        ("/link", '{"text": "a"}'.encode("utf-16"), "UTF-8"),
        pytest.param("/link", b"[" * 100_000, "Expected `object`", id="nested"),
        ("/link", b"{}", "`text`"),
        ("/link", b'{"text": 7}', "$.text"),
        ("/link", b'{"text": "a", "treshold": 0.5}', "treshold"),
        ("/link", b'{"text": "a", "threshold": 2}', "$.threshold"),
        ("/link", b'{"text": "a", "concepts": "yes"}', "$.concepts"),
        ("/link", b'{"text": "a", "candidates": 51}', "<= 50"),
        ("/link", b'{"text": "ab", "spans": [[1, 3]]}', "1-3"),
        ("/link", b'{"text": "ab", "spans": [[-1, 1]]}', "-1-1"),
        ("/link", b'{"text": "ab", "spans": [[1, 1]]}', "1-1"),
        ("/link", b'{"text": "ab", "spans": [[0, 99999999999999999999999]]}', "span"),
        ("/link", b'{"text": "ab", "spans": [[0]]}', "$.spans[0]"),
        ("/link", json.dumps({"text": "ab", "spans": [[0, 2]] * 21}).encode(), "20 times"),
        ("/link?concepts=true", b'{"text": "a"}', "concepts"),
        ("/link?kb=xx", b'{"text": "a"}', "en, de"),
        ("/batch", b'{"texts": "a"}', "$.texts"),
        ("/batch", b'{"texts": ["a", null]}', "$.texts[1]"),
        pytest.param("/batch", json.dumps({"texts": [""] * 100_001}).encode(), "<= 100000", id="many"),
        ("/download?format=pdf", b'{"text": "a"}', "Choose from"),
        ("/lookup", None, "`name`"),
        ("/lookup?name=%ED%A0%80", None, "UTF-8"),
        ("/lookup?name=a&limit=many", None, "$.limit"),
    ],
)
def test_bad_input_is_refused_with_its_cause(server, path, body, cause):
    reply = server.get(path) if body is None else server.post(path, content=body)
    assert reply.status_code == 400
    assert cause in reply.json()["error"]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/entity?id=Q1", 404),
        ("/entity?id=enwiki:" + "9" * 40, 404),
        ("/entity?id=%00", 404),
        ("/docs", 404),
        ("/%2e%2e/app.py", 404),
        ("/link", 405),
    ],
)
def test_what_is_not_there(server, path, status):
    reply = server.get(path)
    assert (reply.status_code, list(reply.json())) == (status, ["error"])


def test_replies_fit_the_openapi_description(server):
    description = server.get("/openapi.json").json()
    validate(description)

    def check(value, content):
        jsonschema.validate(value, content["application/json"]["schema"] | {"components": description["components"]})

    body = {"text": PARAGRAPH, "candidates": 2, "explain": True}
    calls = [
        ("post", "/link", {}, body),
        ("post", "/render", {}, body),
        ("post", "/batch", {}, {"texts": [PARAGRAPH]}),
        ("get", "/health", {}, None),
        ("get", "/info", {}, None),
        ("get", "/lookup", {"name": "Paris"}, None),
        ("get", "/entity", {"id": "Paris"}, None),
        *[("get", f"/rest/{name}", {"text": PARAGRAPH}, None) for name in ("annotate", "spot", "candidates")],
    ]
    for method, path, query, sent in calls:
        operation = description["paths"][path][method]
        assert query.keys() <= {parameter["name"] for parameter in operation["parameters"]}
        if sent:
            check(sent, operation["requestBody"]["content"])
        reply = server.request(method, path, params=query, json=sent).raise_for_status()
        check(reply.json(), operation["responses"]["200"]["content"])
    operation = description["paths"]["/link"]["post"]
    check(server.post("/link").json(), operation["responses"]["4XX"]["content"])
    with pytest.raises(jsonschema.ValidationError):
        check({"text": "a", "mentions": [{"start": "0", "end": 1}]}, operation["responses"]["200"]["content"])
