"""How long each export takes with one worker, and how the QLever export compares with the linker alone.

Usage: python benchmarks/speed_exports.py KB [EXPORT...]

An export is named like its output: `gazetteer.tsv`, `linker`, `qlever`. All times are CPU time.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import wikinym

TABLES = ("gazetteer", "translations", "disambiguations", "contexts", "articles")
EXPORTS = [*(f"{table}.{suffix}" for table in TABLES for suffix in ("parquet", "jsonl", "tsv")), "linker", "qlever"]


def timed_export(kb: str, name: str) -> float:
    what: Any = name.partition(".")[0]
    with tempfile.TemporaryDirectory() as scratch:
        start = time.process_time()
        count = wikinym.export(kb, what, Path(scratch, name), workers=1)
        seconds = time.process_time() - start
        size = sum(path.stat().st_size for path in Path(scratch).rglob("*") if path.is_file())
    print(f"{name:26}{count:12,}{size / 1e6:9.1f}{seconds:9.2f}", flush=True)
    return seconds


def compare_with_linker(kb: str, export_seconds: float) -> None:
    linker = wikinym.load(kb)
    words, seconds = 0, 0.0
    for article in wikinym.Wiki(kb).articles():
        if article.entity:
            text = article.text
            words += len(text.split())
            start = time.process_time()
            linker(text, references=True)
            seconds += time.process_time() - start
    print(
        f"The linker with references: {words / seconds / 1e6:.2f} M words/s. "
        f"The QLever export: {words / export_seconds / 1e6:.2f} M words/s, or {seconds / export_seconds:.0%} of that."
    )


def main(kb: str, *names: str) -> None:
    print(f"{'':26}{'count':>12}{'MB':>9}{'seconds':>9}")
    seconds = {name: timed_export(kb, name) for name in names or EXPORTS}
    if "qlever" in seconds:
        compare_with_linker(kb, seconds["qlever"])


if __name__ == "__main__":
    main(*sys.argv[1:])
