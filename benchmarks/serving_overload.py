"""One worker of `wikinym serve` on loopback, with 2 GB and 256 open files, given more than it can take.

Usage: python benchmarks/serving_overload.py KB

Each round sends a fixed number of requests and is given up after 400 seconds. It prints what came back, the server's
peak memory, and how long the next request then took. Exits with 1 if anything but an answer or a refusal with its cause
came back, or if the next request failed. The cap is on the data segment, which Linux alone enforces.
"""

import asyncio
import contextlib
import resource
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from urllib.parse import urlencode

import msgspec
import psutil
from serving import cpu_seconds, private_megabytes, running_server
from workloads import read_articles

import wikinym

MEMORY, OPEN_FILES = 2 * 10**9, 256
BODIES, BODY_BYTES, STALLED = 40, 9_500_000, 300
ROUND_SECONDS = 400
GOOD = {"answered", "hung up", "408", "413", "503", "still waiting"}

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def post(path: str, body: bytes, accept: str = "*/*") -> bytes:
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAccept: {accept}\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


def link(text: str, **choices: object) -> bytes:
    return post("/link", msgspec.json.encode({"text": text, **choices}))


async def send(port: int, data: bytes) -> Connection:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for start in range(0, len(data), 2**18):
        writer.write(data[start : start + 2**18])
        await writer.drain()
    return reader, writer


async def outcome(reader: asyncio.StreamReader) -> str:
    """A refusal counts only with its cause, and a 503 only with the time to wait."""
    status, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
    code, headers = status.split()[1], dict(line.split(": ", 1) for line in lines)
    body = await reader.readexactly(int(headers["content-length"]))
    is_clear = len(body) > 40 and (code != "503" or "retry-after" in headers)
    return "answered" if code == "200" else code if is_clear else f"unclear {code}"


async def ask(port: int, request: bytes) -> str:
    try:
        reader, writer = await send(port, request)
        with contextlib.closing(writer):
            return await outcome(reader)
    except (OSError, EOFError) as error:
        return type(error).__name__


async def ask_all(port: int, requests: list[bytes]) -> list[str]:
    return await asyncio.gather(*(ask(port, request) for request in requests))


async def beside_stalled(port: int, request: bytes, cuts: list[int]) -> list[str]:
    """The stalled connections have sent `request` up to one of the `cuts`."""
    stalled = [await send(port, request[: cuts[number % len(cuts)]]) for number in range(STALLED)]
    outcomes = await ask_all(port, [request] * BODIES)
    for reader, writer in stalled:
        try:
            outcomes.append(await asyncio.wait_for(outcome(reader), 0.002))
        except TimeoutError:
            outcomes.append("still waiting")
        except (OSError, EOFError) as error:
            outcomes.append(type(error).__name__)
        writer.close()
    return outcomes


async def hang_up(port: int, request: bytes) -> list[str]:
    for _, writer in await asyncio.gather(*(send(port, request) for _ in range(BODIES))):
        writer.close()
        await writer.wait_closed()
    return ["hung up"] * BODIES


def heavy_requests() -> list[bytes]:
    """Each would take gigabytes."""
    names = "John, " * (BODY_BYTES // 6)
    form = urlencode({"text": names[:1_400_000], "candidates": 50, "confidence": 0}).encode()
    return [
        link(names, references=True),
        link(names[:2_000_000], candidates=50, explain=True),
        post("/batch", msgspec.json.encode({"texts": [names[:90]] * 100_000, "candidates": 50})),
        post("/download?format=uner", msgspec.json.encode({"text": "!" * BODY_BYTES})),
        post("/nif", b"[a 1]." * (BODY_BYTES // 6)),
        post("/rest/candidates", form),
        post("/rest/candidates", form, "text/xml"),
    ]


async def measure(
    name: str, load: Callable[[], Awaitable[list[str]]], then: bytes, server: psutil.Process, port: int
) -> bool:
    start, cpu, peak = time.perf_counter(), cpu_seconds(server), 0.0
    running = asyncio.ensure_future(asyncio.wait_for(load(), ROUND_SECONDS))
    while not running.done():
        peak = max(peak, private_megabytes(server))
        await asyncio.wait([running], timeout=0.02)
    outcomes, ended = Counter(running.result()), time.perf_counter()
    after = await asyncio.wait_for(ask(port, then), ROUND_SECONDS)
    print(f"{name}\n  {', '.join(f'{count} {kind}' for kind, count in sorted(outcomes.items()))}")
    print(f"  {ended - start:.1f} s, {cpu_seconds(server) - cpu:.1f} CPU-s, peak {peak:,.0f} MB", end="; ")
    print(f"the next request: {after} in {time.perf_counter() - ended:.2f} s", flush=True)
    return after == "answered" and outcomes.keys() <= GOOD


async def rounds(text: str, server: psutil.Process, port: int) -> bool:
    large, next_one = link(text), link(text[:20_000])
    loads = {
        f"{BODIES} bodies of {len(large) / 1e6:.1f} MB, and {STALLED} connections that stall early": (
            lambda: beside_stalled(port, large, [0, 20, 1000])
        ),
        f"The same, and {STALLED} that stall just before their end": lambda: beside_stalled(port, large, [-1]),
        f"{BODIES} clients that hang up on 1 MB each": lambda: hang_up(port, link(text[: 10**6])),
        "Lists of names, 50 candidates and the like": lambda: ask_all(port, heavy_requests()),
    }
    await ask(port, next_one)
    return all([await measure(name, load, next_one, server, port) for name, load in loads.items()])


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))


def main(kb: str) -> None:
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (2 * STALLED, hard))
    text = "\n\n".join(read_articles(wikinym.load(kb), BODY_BYTES))
    text = (text * (BODY_BYTES // len(text) + 1))[:BODY_BYTES]
    text = text[: len(text) * BODY_BYTES // len(link(text))]
    with running_server(kb, cap) as (server, port):
        sys.exit(0 if asyncio.run(rounds(text, server, port)) else 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
