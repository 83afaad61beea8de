import contextlib
import http.client
import json
import re
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from serving.running import as_json, running

import wikinym
from wikinym.demo import PARAGRAPH


def connect(server):
    return contextlib.closing(http.client.HTTPConnection(server.base_url.host, server.base_url.port, timeout=60))


def test_it_listens_on_loopback_only(server):
    listening = [each for each in psutil.Process(server.process.pid).net_connections() if each.status == "LISTEN"]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]
    assert server.get("/health").json() == {"status": "ok"}


@pytest.mark.parametrize("path", ["/link", "/nif", "/rest/annotate"])
def test_an_oversized_body_is_refused_before_it_is_sent(server, path):
    with connect(server) as connection:
        connection.request("POST", path, headers={"Content-Length": "2000001"})
        reply = connection.getresponse()
        assert reply.status == 413
        assert b"2,000,000 bytes" in reply.read()


def test_an_oversized_chunked_body_is_refused_before_it_ends(server):
    with connect(server) as connection:
        connection.putrequest("POST", "/link")
        connection.putheader("Transfer-Encoding", "chunked")
        connection.endheaders()
        connection.send((b"%x\r\n%b\r\n" % (100_001, b" " * 100_001)) * 20)
        assert connection.getresponse().status == 413


def test_the_limit_is_exact(server):
    body = b'{"text": "Oslo"}'.ljust(2_000_000)
    assert server.post("/link", content=iter([body[:9], body[9:]])).json()["text"] == "Oslo"
    assert server.post("/link", content=body + b" ").status_code == 413


def test_a_client_may_leave_in_mid_request(server):
    with connect(server) as connection:
        connection.request("POST", "/link", b'{"te', {"Content-Length": "100"})
    assert server.get("/health").status_code == 200


@pytest.mark.parametrize("path", ["/", "/info", "/openapi.json", "/rest/spot?text=a"])
def test_only_its_own_names_reach_it(server, path):
    def status(host):
        return server.get(path, headers={"Host": host}).status_code

    assert {status(host) for host in ("localhost:8000", "LOCALHOST", "[::1]:80", "127.0.0.1", "linker.test")} == {200}
    assert {status(host) for host in ("other.test", "localhost.other.test", "127.0.0.1.other.test:80", "a:b")} == {403}


FOREIGN = [
    {"Origin": "https://other.test", "Sec-Fetch-Site": "cross-site"},
    {"Origin": "http://localhost:3000", "Sec-Fetch-Site": "same-site"},
    # An image, a sandboxed frame, and a page that calls a network address without HTTPS.
    {"Sec-Fetch-Site": "cross-site"},
    {"Origin": "null"},
    {"Origin": "http://other.test"},
]


@pytest.mark.parametrize("headers", FOREIGN)
def test_other_sites_reach_no_endpoint(server, headers):
    for path, methods in server.get("/openapi.json").json()["paths"].items():
        for method in methods:
            reply = server.request(method, path.replace("{kb}", "en"), params={"text": "a"}, headers=headers)
            assert (reply.status_code, "--allow-origin" in reply.text) == (403, True)
            assert "access-control-allow-origin" not in reply.headers
    assert server.get("/", headers=headers).status_code == 200


def test_its_own_page_and_an_allowed_site_may_call(server):
    for headers in ({"Origin": server.url}, {"Sec-Fetch-Site": "same-origin"}, {"Sec-Fetch-Site": "none"}):
        assert server.get("/rest/spot?text=a", headers=headers).status_code == 200
    allowed = {"Origin": "https://app.test", "Sec-Fetch-Site": "cross-site"}
    for path, status in (("/rest/spot?text=a", 200), ("/rest/spot", 400), ("/info", 200)):
        reply = server.get(path, headers=allowed)
        assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (status, "https://app.test")


def test_short_texts_are_answered_while_a_long_one_is_linked(server):
    def count_short_replies(until):
        count = 0
        while not until.done():
            server.post("/link", json={"text": "Oslo froze."}).raise_for_status()
            count += 1
        return count

    with connect(server) as connection, ThreadPoolExecutor() as pool:
        connection.request("POST", "/download?format=nif", json.dumps({"text": f"{PARAGRAPH} " * 6000}))
        long = pool.submit(connection.getresponse)
        # A server that linked it on the event loop would answer only the few that came before its last byte.
        assert count_short_replies(long) > 10
        assert long.result().status == 200


def test_many_clients_get_their_own_answers(server, linker):
    texts = [f"{number}. " + PARAGRAPH[number:] * (1 + 30 * (number % 2)) for number in range(64)]
    with ThreadPoolExecutor(32) as pool:
        replies = list(pool.map(lambda text: server.post("/link", json={"text": text}).json(), texts))
    assert replies == [as_json(linker(text)) for text in texts]


def test_a_rebuild_changes_no_answer_and_a_new_worker_refuses_it(demo_kb, linker, make_dump, tmp_path):
    folder = shutil.copytree(demo_kb, tmp_path / "kb")
    with running(folder, "--workers", "2") as server:
        workers = []
        # A worker that has answered has opened the knowledge base.
        while len(workers) < 2:
            with connect(server) as connection:
                connection.request("GET", "/health")
                connection.getresponse().read()
                children = psutil.Process(server.process.pid).children()
                serving = [c for c in children if any(each.status == "ESTABLISHED" for each in c.net_connections())]
                workers = list({*workers, *serving})
        wikinym.build(
            make_dump({"Warsaw": "'''Warsaw''' is a [[band]].", "Band": "[[Warsaw]] is one."}), folder, workers=1
        )
        for text in (PARAGRAPH, PARAGRAPH * 50):
            choices = {"references": True, "concepts": True, "candidates": 2, "explain": True}
            assert server.post("/link", json={"text": text, **choices}).json() == as_json(linker(text, **choices))
        assert server.get("/entity?id=Warsaw").json()["type"] == "LOC"
        assert server.get("/lookup?name=Curie").json()["names"]
        workers[0].kill()
        assert server.process.wait(60) == 1
        assert "was rebuilt" in server.process.stderr.readline()


def test_workers_end_when_their_parent_is_killed_and_a_star_allows_every_site(demo_kb):
    with running(demo_kb, "--workers", "2", "--allow-origin", "*") as server:
        assert server.get("/info", headers=FOREIGN[0]).headers["access-control-allow-origin"] == "*"
        children = psutil.Process(server.process.pid).children()
        assert len(children) >= 2
        server.process.kill()
        # The pipe ends when the last process that could write to it has gone.
        assert "Traceback" not in server.process.communicate(timeout=60)[1]


def test_own_entities_are_served(demo_kb, tmp_path):
    entities = tmp_path / "entities.csv"
    entities.write_text("id,names,type,description,wiki\nc-1,Zorblatt,ORG,A maker of kettles.,\np-1,Manya,,,Q7186\n")
    text = "Manya joined Zorblatt."
    with running(demo_kb, "--entities", entities) as server:
        server.get("/health")
        entities.write_text("id,names\nc-2,Zorblatt\n")
        for sent in (text, f"{text} " * 300):
            mentions = server.post("/link", json={"text": sent}).json()["mentions"]
            assert {mention["id"] for mention in mentions} == {"p-1", "c-1"}
        assert server.get("/lookup?name=Zorblatt").json()["names"][0]["senses"][0]["id"] == "c-1"
        assert server.get("/entity?id=c-1").json()["first_sentence"] == "A maker of kettles."
        curie = server.get("/entity?id=Q7186").json()
        assert (curie["id"], curie) == ("p-1", server.get("/entity?id=p-1").json())
        reply = server.get("/rest/annotate", params={"text": text})
        assert [(each["@URI"], each["@support"]) for each in reply.json()["Resources"]] == [
            ("http://dbpedia.org/resource/Marie_Curie", str(curie["links"])),
            ("urn:wikinym:entity:c-1", "0"),
        ]


def test_two_of_one_language_are_named_by_folder_and_ctrl_c_stops_quietly(demo_kb, tmp_path):
    with running(demo_kb, shutil.copytree(demo_kb, tmp_path / "second"), "--dictionary-only") as server:
        assert [each["name"] for each in server.get("/info").json()["knowledge_bases"]] == ["kb", "second"]
        reply = server.post("/link?kb=second", json={"text": PARAGRAPH}).json()
        assert reply == as_json(wikinym.load(demo_kb, dictionary_only=True)(PARAGRAPH))
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 0


def test_failures_to_start_name_their_cause(demo_kb, run_cli):
    assert "another name" in run_cli("serve", demo_kb, demo_kb).stderr
    assert "not an origin" in run_cli("serve", demo_kb, "--port", 0, "--allow-origin", "example.org").stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run_cli("serve", demo_kb, "--port", taken.getsockname()[1])
    assert result.returncode == 1
    assert "--port" in result.stderr


def test_a_missing_extra_is_named(demo_kb):
    code = "import sys; sys.modules['starlette'] = None; from wikinym.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", code, "serve", demo_kb], capture_output=True, text=True, check=False)
    assert "the extra 'serve'" in result.stderr
    assert re.search(r'pip install ("starlette[^"]*" "uvicorn[^"]*"|"\.\[serve\]")$', result.stderr)
