"""Texts and files for the benchmarks to work on, and the timing of work in CPU seconds."""

import csv
import random
import resource
import time
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

import wikinym
from wikinym.files.compression import compress
from wikinym.files.locations import split_name
from wikinym.kb.articles import ArticleStore

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
# Work is run again until it has taken this long, or this many times.
ENOUGH_SECONDS = 0.5
MOST_RUNS = 3


def cpu_seconds(work: Callable[[], object]) -> float:
    """The least of its runs, with the time of any process that it starts and waits for."""

    def clock() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times: list[float] = []
    while sum(times) < ENOUGH_SECONDS and len(times) < MOST_RUNS:
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def read_articles(linker: wikinym.Linker, characters: int = 16_000_000) -> list[str]:
    """The knowledge base's first texts, up to about that many characters."""
    texts: list[str] = []
    for batch in ArticleStore(linker.kb).batches(["text"]):
        for text in filter(None, batch["text"].to_pylist()):
            texts.append(text)
            if (characters := characters - len(text)) <= 0:
                return texts
    return texts


def link_all(linker: wikinym.Linker, texts: Iterable[str]) -> None:
    deque(linker.pipe(texts), maxlen=0)


def write_input(path: Path, texts: list[str]) -> Path:
    """In the format that the name says. A `.txt` file has a line for each text, and a folder has a file."""
    _, suffix, compression = split_name(path)
    records = [{"id": number, "text": text} for number, text in enumerate(texts)]
    if suffix == ".jsonl":
        path.write_bytes(compress(msgspec.json.Encoder().encode_lines(records), compression))
    elif suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), path)
    elif suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    elif suffix == ".txt":
        path.write_text("\n".join(texts), encoding="utf-8")
    else:
        path.mkdir()
        for number, text in enumerate(texts):
            (path / f"{number}.txt").write_text(text, encoding="utf-8")
    return path


def write_entities(path: Path, count: int) -> Path:
    """A CSV file of made-up entities. Each has a name of two words, a short name and a code."""
    draw = random.Random(0)
    rows = [("id", "names", "type", "description")]
    for number in range(count):
        first, second = ("".join(draw.choices(SYLLABLES, k=4)).title() for _ in range(2))
        rows.append((f"e{number}", f"{first} {second}|{first}|X-{number}", "Company", f"{first} supplies {second}."))
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path
