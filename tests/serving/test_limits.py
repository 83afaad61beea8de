"""Servers with small limits, and clients that stall, leave or ask for too much."""

import contextlib
import http.client
import json
import select
import socket
import time

import psutil
import pytest
from serving.running import as_json, running

from wikinym.demo import PARAGRAPH

OPEN_FILES = 96
CONNECTIONS = 40
PADDED = b'{"text": "Oslo"}'.ljust(1_900_000)


@pytest.fixture(scope="module")
def small(demo_kb):
    """Its queue holds 8.3 MB or 30 requests, a reply 12.5 MB, and the unsent replies 16.7 MB."""
    with running(demo_kb, "--memory", "100MB", "--max-body", "2MB", open_files=OPEN_FILES) as server:
        server.get("/health")
        yield server


@pytest.fixture(scope="module")
def impatient(demo_kb):
    with running(demo_kb, "--timeout", "1") as server:
        server.get("/health")
        yield server


@pytest.fixture
def connect():
    """Opens a connection, sends bytes on it, and closes it after the test."""
    with contextlib.ExitStack() as stack:

        def connect(server, data=b""):
            connection = stack.enter_context(socket.socket())
            connection.settimeout(30)
            # Or the system would take in a large reply that nobody reads.
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
            connection.connect((server.base_url.host, server.base_url.port))
            connection.sendall(data)
            return connection

        yield connect


def post(body, path="/link", headers=""):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body


def reply_on(connection):
    reply = http.client.HTTPResponse(connection)
    reply.begin()
    reply.body = reply.read()
    return reply


def assert_busy(reply, cause):
    assert (reply.status, int(reply.headers["retry-after"]) > 0) == (503, True)
    assert cause in json.loads(reply.body)["error"]


def wait_until(condition):
    end = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)


def open_connections(server):
    return [each for each in psutil.Process(server.process.pid).net_connections() if each.status != "LISTEN"]


def test_a_full_queue_refuses_at_once_and_still_takes_smaller_requests(small, connect):
    stalled = [connect(small, post(PADDED)[:-1]) for _ in range(3)]

    def is_refused():
        with connect(small, post(PADDED, headers="Expect: 100-continue\r\n")[: -len(PADDED)]) as connection:
            return connection.recv(12) == b"HTTP/1.1 503"

    wait_until(is_refused)
    assert_busy(reply_on(connect(small, post(PADDED)[:200])), "queue is full")
    # This client reads nothing until it has sent all, and the server is to close the connection.
    assert_busy(reply_on(connect(small, post(PADDED, headers="Connection: close\r\n"))), "queue is full")
    assert small.post("/link", content=iter([PADDED])).status_code == 503
    assert small.post("/link", json={"text": PARAGRAPH * 100}).status_code == 200
    stalled[0].sendall(b" ")
    assert reply_on(stalled[0]).status == 200
    assert small.post("/link", content=PADDED).status_code == 200


def test_the_queue_takes_only_so_many_requests(small, connect):
    # Each of these waits for a process to start, which takes far longer than sending them all.
    waiting = [connect(small, post(b"Subject: Oslo\n\nOslo", "/extract?name=a.eml")) for _ in range(CONNECTIONS - 2)]
    assert_busy(reply_on(waiting[-1]), "30 requests are waiting")
    assert small.post("/link", json={"text": "Oslo"}).status_code == 200
    for connection in waiting:
        connection.close()
    wait_until(lambda: not psutil.Process(small.process.pid).children())


def test_a_promised_body_takes_no_room(small, connect):
    for _ in range(20):
        connect(small, post(PADDED)[:200])
    wait_until(lambda: small.post("/link", content=PADDED).status_code == 200)


@pytest.mark.parametrize(
    ("path", "request_"),
    [
        ("/link", {"json": {"text": "Paris, " * 280_000, "references": True}}),
        ("/batch", {"json": {"texts": ["Paris, " * 50] * 5000}}),
        ("/download?format=klue", {"json": {"text": "!" * 900_000}}),
        (
            "/rest/candidates",
            {"data": {"text": "Paris. " * 15_000, "candidates": 50}, "headers": {"Accept": "text/xml"}},
        ),
        ("/nif", {"content": "[a 1]." * 300_000}),
    ],
)
def test_a_request_that_needs_too_much_memory_is_refused(small, linker, path, request_):
    reply = small.post(path, **request_)
    assert (reply.status_code, "62 MB of memory" in reply.text) == (413, True)
    for text in (PARAGRAPH, PARAGRAPH * 200, PARAGRAPH * 400):
        reply = small.post("/link", json={"text": text, "references": True})
        assert reply.json() == as_json(linker(text, references=True))


def test_a_short_request_with_a_large_reply_is_answered(small, linker):
    text, choices = "Paris. " * 550, {"candidates": 50, "explain": True}
    assert small.post("/link", json={"text": text, **choices}).json() == as_json(linker(text, **choices))


def test_a_reply_has_a_limit(small):
    reply = small.post("/link", json={"text": "x" * 900_000, "spans": [[0, 900_000]] * 15})
    assert (reply.status_code, "the limit is 12,500,000" in reply.text) == (413, True)


def test_replies_that_nobody_reads_are_bounded(small, connect):
    large = {"text": "x" * 900_000, "spans": [[0, 900_000]] * 12}
    deaf = connect(small, post(large))
    assert deaf.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 200"
    assert_busy(reply_on(connect(small, post(large))), "have not been read")
    assert small.post("/link", json={"text": PARAGRAPH * 20}).status_code == 200
    deaf.close()
    wait_until(lambda: small.post("/link", json=large).status_code == 200)


def test_the_work_of_clients_that_left_is_dropped(server, connect):
    process, request = psutil.Process(server.process.pid), post({"texts": [PARAGRAPH] * 5000}, "/batch")

    def cpu_seconds_with(leaving):
        start = sum(process.cpu_times()[:2])
        for connection in [connect(server, request) for _ in range(leaving)]:
            connection.close()
        # It takes its turn after all of them.
        assert reply_on(connect(server, request)).status == 200
        return sum(process.cpu_times()[:2]) - start

    assert cpu_seconds_with(leaving=30) < 15 * cpu_seconds_with(leaving=0)


def test_more_connections_than_open_files_shut_nobody_out(small, connect):
    stalled = [connect(small, post(PADDED)[: 100 * (number % 3)]) for number in range(OPEN_FILES + 10)]
    assert reply_on(connect(small, post({"text": PARAGRAPH * 100}))).status == 200
    for connection in stalled[:30]:
        assert_busy(reply_on(connection), f"{CONNECTIONS} connections")
    assert not select.select(stalled[-10:], [], [], 0)[0]


def test_stalled_and_idle_connections_time_out(impatient, connect):
    request = post({"text": "Oslo"})
    stalled = [connect(impatient, request[:cut]) for cut in (0, 10, -1)]
    idle = connect(impatient, request)
    assert reply_on(idle).status == 200
    for connection in stalled:
        reply = reply_on(connection)
        assert (reply.status, b"stalled" in reply.body) == (408, True)
    assert [connection.recv(1) for connection in (*stalled, idle)] == [b""] * 4


def test_a_trickle_times_out_and_a_slow_upload_does_not(impatient, connect):
    request = post(PADDED)
    trickle, slow = connect(impatient, request[:200]), connect(impatient)
    for start in range(0, len(request), 80_000):
        slow.sendall(request[start : start + 80_000])
        if not select.select([trickle], [], [], 0)[0]:
            trickle.sendall(b" ")
        time.sleep(0.1)
    assert select.select([trickle], [], [], 0)[0]
    assert reply_on(slow).status == 200


def test_a_client_that_stops_reading_times_out(impatient, connect):
    deaf = connect(impatient, post({"text": "x" * 900_000, "spans": [[0, 900_000]] * 12}) + post({"text": "Oslo"}))
    assert deaf.recv(12) == b"HTTP/1.1 200"
    wait_until(lambda: not open_connections(impatient))


def test_a_head_has_limits(small, connect):
    start = b"GET /health HTTP/1.1\r\n"
    assert reply_on(connect(small, start + b"a: " + b"a" * (2**17 - len(start) - 2))).status == 431
    assert reply_on(connect(small, start + b"a: b\r\n" * 110)).status == 431
    assert small.get("/rest/spot", params={"text": "a" * 60_000}).status_code == 200


def test_a_few_requests_may_be_pipelined(small, connect):
    request, last = post({"text": "Oslo"}), post({"text": "Oslo"}, headers="Connection: close\r\n")
    with connect(small, request * 9 + last).makefile("rb") as replies:
        assert replies.read().count(b"HTTP/1.1 200") == 10
    assert reply_on(connect(small, request * 100)).status == 429
