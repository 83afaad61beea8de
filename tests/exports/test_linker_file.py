"""A linker as one file, on disk or at a URL, in everything that takes a knowledge base."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import threading

import pytest
import spacy
from serving.running import running
from sources.dump_server import DumpServer

import wikinym
from wikinym import Document, Mention, Wiki, WikinymError
from wikinym.kb.linker_file import HEADER
from wikinym.kb.store import KnowledgeBase

TEXT = "Marie Curie left Warsaw."
TITLES = ["Marie Curie", "Warsaw"]


def titles(document):
    return [mention.title for mention in document.mentions]


@pytest.fixture(scope="module")
def file(demo_kb, tmp_path_factory):
    path = tmp_path_factory.mktemp("linker") / "en.wikinym"
    assert wikinym.export(demo_kb, "linker", path) == path.stat().st_size
    return path


@pytest.fixture
def server(file, monkeypatch, tmp_path):
    with DumpServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("WIKINYM_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        server.files["/en.wikinym"] = file.read_bytes()
        yield server
        server.shutdown()


@pytest.fixture
def url(server):
    return f"{server.url}/en.wikinym"


def cached(tmp_path):
    return [path for path in (tmp_path / "cache" / "linkers").iterdir() if path.suffix != ".lock"]


@pytest.mark.parametrize("kb", ["demo_kb", "german_kb", "chinese_kb", "trained_kb"])
def test_it_has_the_same_arrays_and_links_the_same(kb, request, tmp_path):
    kb = request.getfixturevalue(kb)
    wikinym.export(kb, "linker", tmp_path / "x.wikinym")
    full, one = wikinym.load(kb), wikinym.load(tmp_path / "x.wikinym")
    assert all(one.kb.array(name) == full.kb.array(name) for name in one.kb.manifest.arrays)
    assert (one.kb.language, one.kb.manifest.fingerprint) == (full.kb.language, full.kb.manifest.fingerprint)
    for article in list(Wiki(kb).articles())[-30:]:
        expected, found = (each(article.text, concepts=True, candidates=3) for each in (full, one))
        assert (found, found.entities) == (expected, expected.entities)


def test_a_file_and_a_slim_folder_are_made_from_each_other(file, tmp_path):
    wikinym.export(file, "linker", tmp_path / "slim")
    wikinym.export(tmp_path / "slim", "linker", tmp_path / "again.wikinym")
    assert (tmp_path / "again.wikinym").read_bytes() == file.read_bytes()
    assert titles(wikinym.load(shutil.copyfile(file, tmp_path / "any name"))(TEXT)) == TITLES


def test_an_open_linker_outlasts_a_new_export_to_its_file(file, german_kb, tmp_path):
    linker = wikinym.load(path := shutil.copyfile(file, tmp_path / "x.wikinym"))
    wikinym.export(german_kb, "linker", path)
    assert titles(linker(TEXT)) == TITLES
    assert wikinym.load(path).kb.manifest.language == "de"
    with pytest.raises(WikinymError, match="was rebuilt"):
        pickle.loads(pickle.dumps(linker))


def test_what_needs_the_tables_says_so(file, tmp_path):
    for use in (
        lambda kb: Wiki(kb).article("Oslo"),
        lambda kb: wikinym.export(kb, "articles", "-"),
        lambda kb: wikinym.make_corpus(kb, tmp_path),
    ):
        with pytest.raises(WikinymError, match="full knowledge base"):
            use(file)
    with pytest.raises(WikinymError, match="full knowledge base"):
        wikinym.upgrade(file)
    with pytest.raises(WikinymError, match="overwrite the input"):
        wikinym.export(file, "linker", file)


def test_every_command_takes_a_url_and_it_is_fetched_once(server, url, run_cli, tmp_path):
    def run(*arguments):
        result = run_cli(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    gold = tmp_path / "gold.jsonl"
    mention = {"start": 17, "end": 23, "type": "LOC", "title": "Warsaw"}
    gold.write_text((json.dumps({"text": TEXT, "mentions": [mention]}) + "\n") * 3)
    run("link", url, gold, "-o", tmp_path / "linked.jsonl", "--workers", 2)
    assert (tmp_path / "linked.jsonl").read_text().count('"id":"Q270"') == 3
    assert "Warszawa" in run("lookup", url, "Warsaw")
    assert json.loads(run("evaluate", url, gold, "--json"))["results"][0]["scores"]["linking"]["recall"] == 1
    assert [json.loads(run("info", url, "--json", "--verify"))["path"]] == list(map(str, cached(tmp_path)))
    with running(url) as client:
        assert client.post("/link", json={"text": TEXT}).json()["mentions"][1]["id"] == "Q270"
    wikinym.train(url, [Document(TEXT, [Mention(17, 23, "Warsaw", type="city")])] * 9, tmp_path / "model")
    linker = pickle.loads(pickle.dumps(wikinym.load(url, model=tmp_path / "model")))
    assert [mention.type for mention in linker(TEXT).mentions] == ["city"]
    assert len(server.requests) == 1


def test_a_spacy_pipeline_bundles_the_file_of_a_url(server, url, tmp_path):
    nlp = spacy.blank("xx")
    nlp.add_pipe("wikinym", config={"kb": url, "bundle": True})
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "cache")
    assert [span.kb_id_ for span in spacy.load(tmp_path / "saved")(TEXT).ents] == ["Q7186", "Q270"]
    assert len(server.requests) == 1


def test_hugging_face_urls(server, file, tmp_path):
    server.files |= {"/api/models/ada/en": b'{"id": "ada/en"}', "/ada/en/resolve/main/en.wikinym": file.read_bytes()}
    script = f"""
import wikinym
print(wikinym.load("hf://ada/en/en.wikinym")({TEXT!r}).mentions[0].id)
try:
    wikinym.load("hf://ada/en/xx.wikinym")
except wikinym.WikinymError as error:
    print(error)"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path / "hf"), "HF_HUB_DISABLE_TELEMETRY": "1"}
    found, error = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).splitlines()
    assert found == "Q7186"
    assert error == "Cannot fetch hf://ada/en/xx.wikinym: the server answers 404 Not Found."


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((404, {}), "Cannot fetch .*/en.wikinym: it was not found"),
        ((503, {}), "Cannot fetch .*/en.wikinym: the server answers 503"),
        ((200, {}, b"<html>" * 99), "/en.wikinym is not a knowledge base"),
        ("cut", "Cannot fetch .*/en.wikinym: "),
        ("too long", "damaged: http.*/en.wikinym has .* bytes in place of"),
    ],
)
def test_a_failed_fetch_leaves_nothing_and_can_be_tried_again(server, url, tmp_path, fault, message):
    server.faults["en.wikinym"].append(fault)
    with pytest.raises(WikinymError, match=message):
        wikinym.load(url)
    assert cached(tmp_path) == []
    assert titles(wikinym.load(url)(TEXT)) == TITLES


def test_a_damaged_or_endless_file_is_refused_by_its_url_without_its_secrets(server, url, file):
    content = bytearray(file.read_bytes())
    content[-99] ^= 1
    server.files["/en.wikinym?token=secret"] = content
    with pytest.raises(WikinymError, match=f"damaged: {url} does not match its checksum"):
        wikinym.load(f"{url}?token=secret")
    magic, version, _, *rest = HEADER.unpack_from(content)
    server.files["/en.wikinym"] = HEADER.pack(magic, version, 1 << 60, *rest)
    with pytest.raises(WikinymError, match="has room for"):
        wikinym.load(url)


def test_a_copy_that_is_damaged_or_older_than_a_workers_task_is_fetched_again(server, url, german_kb, tmp_path):
    older = KnowledgeBase(url).folder.read_bytes()
    [copy] = cached(tmp_path)
    copy.write_bytes(older[:-1])
    wikinym.export(german_kb, "linker", tmp_path / "de.wikinym")
    server.files["/en.wikinym"] = (tmp_path / "de.wikinym").read_bytes()
    task = pickle.dumps(KnowledgeBase(url))
    copy.write_bytes(older)
    assert pickle.loads(task).manifest.language == "de"
    assert len(server.requests) == 3


def test_any_file_system_of_fsspec_can_be_written_and_read(demo_kb, tmp_path, monkeypatch):
    monkeypatch.setenv("WIKINYM_CACHE", str(tmp_path))
    wikinym.export(demo_kb, "linker", "memory://linkers/en.wikinym")
    assert titles(wikinym.load("memory://linkers/en.wikinym")(TEXT)) == TITLES
