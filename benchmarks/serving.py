"""One worker of `wikinym serve` under load on loopback: errors, memory, requests a second, and batches.

Usage: python benchmarks/serving.py KB [SECONDS]

64 clients send the first sentences of the knowledge base's articles for SECONDS (60), and each reply is compared with
the library's answer. Rates are given by the clock and by the server's CPU time, which other programs disturb less.
Exits with 1 if any reply is wrong.
"""

import asyncio
import contextlib
import itertools
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec
import psutil

import wikinym
from wikinym.kb.articles import ArticleStore

CLIENTS = 64
SENTENCES = 5000
BATCH_CHARACTERS = 1_000_000
BATCHES = 8
MEMORY_READINGS = 6


class Exchange(NamedTuple):
    request: bytes
    reply: bytes


def exchange(path: str, body: object, reply: object) -> Exchange:
    encoded = msgspec.json.encode(body)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(encoded)}\r\n\r\n"
    return Exchange(head.encode() + encoded, msgspec.json.encode(reply))


def answer(document: wikinym.Document) -> dict[str, object]:
    return {"text": document.text, "mentions": document.mentions}


async def client(port: int, exchanges: Iterable[Exchange], outcomes: Counter[str], waits: list[float]) -> None:
    """Bare HTTP, since a client library would take more time than the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=2**24)
    for request, expected in exchanges:
        start = time.perf_counter()
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
        waits.append(time.perf_counter() - start)
        outcomes["errors" if not head.startswith(b"HTTP/1.1 200") else "equal" if body == expected else "unequal"] += 1
    writer.close()


def for_seconds(exchanges: Iterator[Exchange], seconds: float) -> Iterator[Exchange]:
    end = time.perf_counter() + seconds
    return itertools.takewhile(lambda _: time.perf_counter() < end, exchanges)


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def private_megabytes(process: psutil.Process) -> float:
    """Without the mapped knowledge base, where the system tells the two apart."""
    memory = process.memory_info()
    return (memory.rss - getattr(memory, "shared", 0)) / 1e6


async def sentences(linker: wikinym.Linker, server: psutil.Process, port: int, seconds: float) -> Counter[str]:
    found = filter(None, map(linker.kb.first_sentence, range(linker.kb.entity_count)))
    texts = list(itertools.islice(found, SENTENCES))
    exchanges = [exchange("/link", {"text": text}, answer(linker(text))) for text in texts]
    outcomes: Counter[str] = Counter()
    await client(port, exchanges, outcomes, [])

    async def read_memory() -> list[float]:
        readings = []
        for _ in range(MEMORY_READINGS):
            await asyncio.sleep(seconds / MEMORY_READINGS)
            readings.append(private_megabytes(server))
        return readings

    waits: list[float] = []
    stream = for_seconds(itertools.cycle(exchanges), seconds)
    start, cpu = time.perf_counter(), cpu_seconds(server)
    readings = asyncio.create_task(read_memory())
    await asyncio.gather(*(client(port, stream, outcomes, waits) for _ in range(CLIENTS)))
    memory = await readings
    wall, cpu = time.perf_counter() - start, cpu_seconds(server) - cpu
    waits.sort()
    words = sum(len(text.split()) for text in texts) / len(texts)
    print(f"{CLIENTS} clients for {wall:.0f} s: {len(waits):,} requests of {words:.0f} words")
    print(f"  requests/s       {len(waits) / wall:,.0f} by the clock, {len(waits) / cpu:,.0f} by CPU time")
    print(
        f"  wait, ms         {1e3 * waits[len(waits) // 2]:.1f} median, {1e3 * waits[len(waits) * 99 // 100]:.1f} p99"
    )
    print(f"  memory, MB       {' '.join(f'{reading:.1f}' for reading in memory)}")
    return outcomes


def article_batches(linker: wikinym.Linker) -> Iterator[list[str]]:
    texts, size = [], 0
    for rows in ArticleStore(linker.kb).batches(["text"]):
        for text in rows["text"].to_pylist():
            texts.append(text)
            size += len(text)
            if size >= BATCH_CHARACTERS:
                yield texts
                texts, size = [], 0
    if texts:
        yield texts


async def batches(linker: wikinym.Linker, server: psutil.Process, port: int) -> Counter[str]:
    groups = list(itertools.islice(article_batches(linker), BATCHES))
    words = sum(len(text.split()) for texts in groups for text in texts)
    exchanges = [exchange("/batch", {"texts": g}, {"documents": list(map(answer, linker.pipe(g)))}) for g in groups]
    outcomes: Counter[str] = Counter()
    library, served = [], []
    for _ in range(3):
        start, cpu = time.perf_counter(), time.process_time()
        for _ in linker.pipe(itertools.chain(*groups)):
            pass
        library.append((time.perf_counter() - start, time.process_time() - cpu))
        start, cpu = time.perf_counter(), cpu_seconds(server)
        await client(port, exchanges, outcomes, [])
        served.append((time.perf_counter() - start, cpu_seconds(server) - cpu))
    print(f"One client, {len(groups)} batches of articles, {words:,} words, best of 3")
    for column, measure in enumerate(["by the clock", "by CPU time"]):
        alone, over_http = (words / max(min(run[column] for run in runs), 0.01) for runs in (library, served))
        print(f"  {measure:16} {over_http:,.0f} words/s, {over_http / alone:.0%} of the library's {alone:,.0f}")
    return outcomes


@contextlib.contextmanager
def running_server(kb: object, set_limits: Callable[[], None] | None = None) -> Iterator[tuple[psutil.Process, int]]:
    """Its process and its port."""
    command = [sys.executable, "-m", "wikinym", "serve", str(kb), "--port", "0"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=set_limits) as server:
        try:
            yield server, int(re.findall(r":(\d+)/", server.stderr.readline())[0])
        finally:
            server.terminate()


def main(kb: str, seconds: str = "60") -> None:
    linker = wikinym.load(kb)
    with running_server(kb) as (server, port):
        outcomes = asyncio.run(sentences(linker, server, port, float(seconds)))
        outcomes += asyncio.run(batches(linker, server, port))
    print(
        f"Replies: {outcomes['equal']:,} equal to the library's, {outcomes['unequal']} not, {outcomes['errors']} errors"
    )
    sys.exit(1 if outcomes["unequal"] or outcomes["errors"] else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
