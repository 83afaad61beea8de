"""How long a list of made-up entities takes to load, and what it and references add to the time of linking."""

import argparse
import csv
import json
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import wikinym
from wikinym.kb.articles import ArticleStore

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def made_up(count: int) -> list[dict[str, str]]:
    """Each has a name of two words, a short name and a code."""
    draw = random.Random(0)
    rows = []
    for number in range(count):
        first, second = ("".join(draw.choices(SYLLABLES, k=4)).title() for _ in range(2))
        names, description = f"{first} {second}|{first}|X-{number}", f"{first} supplies parts to {second}."
        rows.append({"id": f"e{number}", "names": names, "type": "Company", "description": description})
    return rows


def seconds(work: Callable[[], object]) -> float:
    """The least CPU time of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kb", type=Path)
    parser.add_argument("--count", type=int, default=100_000)
    arguments = parser.parse_args()
    rows = made_up(arguments.count)
    with tempfile.TemporaryDirectory() as folder:
        table, lines = Path(folder, "list.csv"), Path(folder, "list.jsonl")
        with table.open("w", newline="") as file:
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
        lines.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        for path in (table, lines):
            taken = seconds(lambda path=path: wikinym.load(arguments.kb, entities=path))
            print(f"Loading {len(rows):,} entities with three names each from {path.suffix}: {taken:.2f} s")
        plain, with_own = wikinym.load(arguments.kb), wikinym.load(arguments.kb, entities=table)

    texts = next(ArticleStore(plain.kb).batches(["text"]))["text"].to_pylist()[:300]
    words = sum(len(text.split()) for text in texts)
    runs = {
        "Linking": lambda: list(plain.pipe(texts)),
        "With the list": lambda: list(with_own.pipe(texts)),
        "With references": lambda: list(plain.pipe(texts, references=True)),
        "With references, as one text": lambda: plain("\n".join(texts), references=True),
    }
    for name, run in runs.items():
        print(f"{name}: {words / seconds(run):,.0f} words/s")


if __name__ == "__main__":
    main()
