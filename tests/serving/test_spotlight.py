import socket
from xml.etree import ElementTree

import pytest
import spacy
import spotlight

from wikinym.demo import PARAGRAPH

DBPEDIA = "http://dbpedia.org/resource/"
TEXT = "Marie Curie left Warsaw."
NOTHING = "and so on"


def ask(server, name, text=TEXT, accept="application/json", **form):
    return server.post(f"/rest/{name}", data={"text": text, **form}, headers={"Accept": accept})


def names(reply):
    return [each["@surfaceForm"] for each in reply.json().get("Resources", [])]


def leaves(value):
    if isinstance(value, dict | list):
        return [leaf for each in (value.values() if isinstance(value, dict) else value) for leaf in leaves(each)]
    return [value]


def pipeline(server, process):
    nlp = spacy.blank("en")
    nlp.add_pipe("dbpedia_spotlight", config={"dbpedia_rest_endpoint": f"{server.url}/rest", "process": process})
    return nlp


def test_pyspotlight_annotates(server, linker):
    found = spotlight.annotate(f"{server.url}/rest/annotate", PARAGRAPH)
    expected = [each for each in linker(PARAGRAPH, threshold=0).mentions if each.id]
    assert [(each["offset"], each["surfaceForm"], each["URI"], each["similarityScore"]) for each in found] == [
        (each.start, each.text, DBPEDIA + each.title.replace(" ", "_"), each.score) for each in expected
    ]
    assert "DBpedia:Person" in found[0]["types"].split(",")
    assert found[0]["support"] == server.get("/entity?id=Q7186").json()["links"]


def test_pyspotlight_gets_runners_up(server):
    [form] = spotlight.candidates(f"{server.url}/rest/candidates", "It is in Paris.")
    best, second, *_ = form["resource"]
    assert (form["name"], best["uri"]) == ("Paris", "Paris")
    assert second["uri"] != "Paris"
    assert best["percentageOfSecondRank"] == pytest.approx(second["finalScore"] / best["finalScore"], abs=1e-3)


@pytest.mark.parametrize("name", ["annotate", "candidates"])
def test_pyspotlight_raises_its_usual_error_when_nothing_is_found(server, name):
    with pytest.raises(spotlight.SpotlightException, match=r"No .* found"):
        getattr(spotlight, name)(f"{server.url}/rest/{name}", NOTHING)


@pytest.mark.parametrize("process", ["annotate", "spot", "candidates"])
def test_the_spacy_client_reads_none_one_and_many(server, process):
    texts = ["", NOTHING, "It is in Paris.", "😀 Marie Curie left Warsaw."]
    found = [[(each.text, each.kb_id_) for each in doc.ents] for doc in pipeline(server, process).pipe(texts)]
    paris, curie, warsaw = [
        (name, "" if process == "spot" else DBPEDIA + name.replace(" ", "_"))
        for name in ("Paris", "Marie Curie", "Warsaw")
    ]
    assert found == [[], [], [paris], [curie, warsaw]]


def test_the_spacy_client_sends_128_at_once(server):
    documents = pipeline(server, "annotate").pipe([TEXT] * 128, batch_size=128)
    assert [len(doc.ents) for doc in documents] == [2] * 128


@pytest.mark.parametrize("name", ["annotate", "spot", "candidates"])
def test_get_and_post_agree_and_every_value_is_a_string(server, name):
    reply = ask(server, name)
    assert {type(leaf) for leaf in leaves(reply.json())} == {str}
    for path in (f"/rest/{name}", f"/en/{name}"):
        assert server.get(path, params={"text": TEXT}).json() == reply.json()


def test_the_shapes_of_none_one_and_many(server):
    assert ask(server, "annotate", NOTHING).json() == {
        "@text": NOTHING,
        "@confidence": "0.5",
        "@support": "0",
        "@types": "",
        "@sparql": "",
        "@policy": "whitelist",
    }
    assert len(ask(server, "annotate", "Marie Curie").json()["Resources"]) == 1
    for name in ("spot", "candidates"):
        assert ask(server, name, NOTHING).json() == {"annotation": {"@text": NOTHING}}
    resource = ask(server, "candidates", "Marie Curie").json()["annotation"]["surfaceForm"]["resource"]
    assert (resource["@label"], resource["@uri"]) == ("Marie Curie", "Marie_Curie")
    assert "DBpedia:Person" in resource["@types"].split(", ")
    assert 0 < float(resource["@priorScore"]) < 1
    form = ask(server, "candidates", "It is in Paris.", candidates=2).json()["annotation"]["surfaceForm"]
    assert len(form["resource"]) == 2


def test_filters(server):
    assert names(ask(server, "annotate", types="DBpedia:Place")) == ["Warsaw"]
    assert names(ask(server, "annotate", types="DBpedia:Place", policy="blacklist")) == ["Marie Curie"]
    assert names(ask(server, "annotate", types="Schema:Person, Place")) == ["Marie Curie", "Warsaw"]
    assert names(ask(server, "annotate", support=10**6)) == []
    assert names(ask(server, "annotate", "It is in Paris.", confidence=1)) == []


def test_a_language_in_the_path(server):
    reply = server.get("/de/annotate", params={"text": "Sie wohnt in Berlin."})
    assert reply.json()["Resources"][-1]["@URI"] == "http://de.dbpedia.org/resource/Berlin"


def test_accept_selects_the_format(server):
    text = 'Marie Curie <b>&"'
    root = ElementTree.fromstring(ask(server, "annotate", text, "text/xml").content)
    assert (root.get("text"), root.find("Resources/Resource").get("URI")) == (text, DBPEDIA + "Marie_Curie")
    root = ElementTree.fromstring(ask(server, "candidates", text, "application/xml").content)
    assert root.find("surfaceForm/resource").get("uri") == "Marie_Curie"
    assert f"<{DBPEDIA}Marie_Curie>" in ask(server, "annotate", text, "text/turtle").text
    page = ask(server, "annotate", text, "text/html,*/*;q=0.8")
    assert "&lt;b&gt;" in page.text
    assert "sandbox" in page.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"confidence": "high"}, "confidence"),
        ({"confidence": "nan"}, "confidence"),
        ({"support": "1.5"}, "support"),
        ({"policy": "grey"}, "policy"),
        ({"sparql": "SELECT ?x {}"}, "sparql"),
        ({"accept": "image/png"}, "Accept"),
        ({"accept": "text/xml", "text": "a\x01"}, "control characters"),
    ],
)
def test_errors_are_400_in_plain_text(server, form, cause):
    reply = ask(server, "annotate", **form)
    assert (reply.status_code, reply.headers["content-type"]) == (400, "text/plain; charset=utf-8")
    assert cause in reply.text


@pytest.mark.parametrize("name", ["annotate", "spot", "candidates"])
def test_a_url_is_never_fetched(server, name):
    assert "No text" in server.get(f"/rest/{name}").text
    with socket.create_server(("127.0.0.1", 0)) as site:
        reply = server.get(f"/rest/{name}", params={"url": f"http://127.0.0.1:{site.getsockname()[1]}/"})
        site.setblocking(False)
        with pytest.raises(BlockingIOError):
            site.accept()
    assert reply.status_code == 400
    assert "never fetches" in reply.text
