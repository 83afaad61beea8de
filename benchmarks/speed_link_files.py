"""What `wikinym link` costs beyond the linker itself, for each kind of input and output.

Usage: python benchmarks/speed_link_files.py KB

The texts are the knowledge base's own articles. All times are CPU time. The last column is the command's own time
when workers do the linking, as a share of a run without workers: its inverse is how many workers it can keep busy.
"""

import csv
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

import wikinym
from wikinym import cli
from wikinym.kb.articles import ArticleStore

CHARACTERS = 16_000_000
CASES = [
    ("articles.jsonl", "out.jsonl"),
    ("articles.jsonl", "out.jsonl.zst"),
    ("articles.jsonl", "out.parquet"),
    ("articles.csv", "out.jsonl"),
    ("articles.parquet", "out.jsonl"),
    ("paragraphs.jsonl", "out.jsonl"),
]


def cpu_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(2))


def read_articles(linker: wikinym.Linker) -> list[str]:
    texts: list[str] = []
    for batch in ArticleStore(linker.kb).batches(["text"]):
        texts += batch["text"].to_pylist()
        if sum(map(len, texts)) >= CHARACTERS:
            break
    return texts


def write_input(path: Path, texts: list[str]) -> None:
    records = [{"id": number, "text": text} for number, text in enumerate(texts)]
    if path.suffix == ".jsonl":
        path.write_bytes(msgspec.json.Encoder().encode_lines(records))
    elif path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "text"), *enumerate(texts)])


def link_all(linker: wikinym.Linker, texts: list[str]) -> None:
    for text in texts:
        linker(text)


def command(*arguments: object) -> None:
    cli.run(["link", *map(str, arguments)])


def main(kb: str) -> None:
    linker = wikinym.load(kb)
    articles = read_articles(linker)
    texts = {"articles": articles, "paragraphs": [line for text in articles for line in text.split("\n")]}
    words = sum(len(text.split()) for text in articles)
    alone = {kind: cpu_seconds(partial(link_all, linker, documents)) for kind, documents in texts.items()}
    print(f"{words:,} words\n{'':36}{'M words/s':>10}{'x linker':>10}{'serial':>8}")
    with tempfile.TemporaryDirectory() as scratch:
        for input_name, output_name in CASES:
            source = Path(scratch, input_name)
            write_input(source, texts[source.stem])
            run = partial(command, kb, source, "-o", Path(scratch, output_name), "--workers")
            whole, serial = cpu_seconds(partial(run, 1)), cpu_seconds(partial(run, 2))
            label = f"{input_name} to {output_name}"
            print(f"{label:36}{words / whole / 1e6:10.2f}{whole / alone[source.stem]:10.2f}{serial / whole:8.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
