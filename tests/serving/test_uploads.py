"""Markup, and files as the body of a request."""

import io

import psutil
import pytest
from reportlab.pdfgen.canvas import Canvas
from serving.documents import FILES, NAMES
from serving.running import as_json, running

from wikinym.formats.extraction import extract


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_linked_as_by_the_library(server, linker, name):
    extracted = extract(FILES[name], name)
    expected = extracted.link(linker, references=True)
    reply = server.post("/link-file", params={"name": name, "references": True}, content=FILES[name]).json()
    assert reply == as_json(expected)
    names = [each for each in reply["mentions"] if each["kind"] == "name"]
    assert [reply["text"][each["start"] : each["end"]] for each in names] == NAMES
    assert [each.get("page") for each in names] == ([1, 2] if name == "a.pdf" else [None, None])


def test_a_file_gives_its_entities_on_request(server):
    reply = server.post("/link-file?name=a.txt&entities=true", content=b"Marie Curie left. Curie wept.").json()
    assert [(each["name"], len(each["mentions"])) for each in reply["entities"]] == [("Marie Curie", 2)]


@pytest.mark.parametrize("path", ["/link-file", "/extract"])
def test_a_form_is_not_taken_for_the_file_in_it(server, path):
    reply = server.post(f"{path}?name=a.txt", files={"file": b"Oslo froze."})
    assert reply.status_code == 400
    assert "--data-binary" in reply.json()["error"]


def test_the_code_of_a_pdf_is_passed_on_and_holds_no_mentions(server):
    canvas = Canvas(file := io.BytesIO())
    canvas.drawString(50, 700, "The ships lay in the harbour of Oslo until the spring came.")
    canvas.setFont("Courier", 10)
    canvas.drawString(50, 600, "import Warsaw from Berlin")
    canvas.save()
    body = server.post("/extract?name=a.pdf", content=file.getvalue()).json()
    reply = server.post("/link", json=body).json()
    assert reply == server.post("/link-file?name=a.pdf", content=file.getvalue()).json()
    assert "Warsaw" in reply["text"]
    assert [each["text"] for each in reply["mentions"]] == ["Oslo"]
    assert "out of order" in server.post("/link", json=body | {"code": [[5, 9], [0, 9]]}).text


@pytest.mark.parametrize(("name", "markup"), [("a.html", "html"), ("a.md", "markdown")])
def test_every_endpoint_takes_markup(server, linker, name, markup):
    text = FILES[name].decode()
    expected = as_json(linker(text, markup=markup))
    assert expected != as_json(linker(text, markup="none"))
    assert server.post("/link", json={"text": text, "markup": markup}).json() == expected
    assert server.post("/batch", json={"texts": [text], "markup": markup}).json()["documents"] == [expected]
    assert server.post("/link-file", params={"name": "a.txt", "markup": markup}, content=text).json() == expected
    spots = server.post("/rest/spot", data={"text": text, "markup": markup}).json()["annotation"]["surfaceForm"]
    assert [each["@name"] for each in spots] == NAMES
    turtle = server.post("/download?format=nif", json={"text": text, "spans": []}).content
    assert server.post("/nif", params={"markup": markup}, content=turtle).text.count("nif:anchorOf") == len(NAMES)
    assert "$.markup" in server.post("/link", json={"text": text, "markup": "xml"}).text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.pdf", FILES["a.pdf"][:300], "cut short"), ("a.txt", b"caf\xe9 au lait", "UTF-8")],
    ids=["pdf", "text"],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(server, name, content, cause):
    reply = server.post("/extract", params={"name": name}, content=content)
    assert reply.status_code == 400
    assert reply.json()["error"].startswith(f"{name}: ")
    assert cause in reply.text


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(demo_kb):
    file = io.BytesIO()
    canvas = Canvas(file, pageCompression=1)
    canvas.addLiteral("BT (a) Tj ET " * 1_000_000)
    canvas.save()
    with running(demo_kb, "--memory", "200MB") as server:
        reply = server.post("/extract?name=a.pdf", content=file.getvalue())
        assert (reply.status_code, "125 MB of memory" in reply.text) == (413, True), reply.text
        assert psutil.Process(server.process.pid).children() == []
        assert server.post("/extract?name=a.pdf", content=FILES["a.pdf"]).status_code == 200
