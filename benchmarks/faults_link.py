"""Stops `wikinym link -o FOLDER` at random moments, and checks that a rerun ends with the files of an unbroken run.

Usage: python benchmarks/faults_link.py KB [STOPS]

The stops take turns: the command is killed, one of its workers is killed, or Ctrl-C reaches them all.
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from workloads import read_articles, write_input

import wikinym

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from stops import COMMAND, STOPS, describe_ending, run_and_stop

# Small files, which a worker takes whole, and one that is cut up.
SHARD_CHARACTERS = [800_000] * 6 + [4_000_000]


def visible(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def main(kb: str, stops: str = "21") -> None:
    articles = read_articles(wikinym.load(kb))
    moments = random.Random(0)
    endings: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        texts, out = Path(scratch, "texts"), Path(scratch, "out")
        texts.mkdir()
        for number, characters in enumerate(SHARD_CHARACTERS):
            count = characters * len(articles) // sum(map(len, articles))
            write_input(texts / f"{number}.jsonl", moments.choices(articles, k=count))
        arguments = ["link", kb, str(texts), "-o", str(out), "--workers", "2"]
        command = [*COMMAND, *arguments]
        started = time.monotonic()
        subprocess.run(command, check=True, capture_output=True)
        seconds, expected = time.monotonic() - started, visible(out)
        for number in range(int(stops)):
            shutil.rmtree(out)
            stop = STOPS[number % len(STOPS)]
            status, message = run_and_stop(arguments, stop, seconds=moments.uniform(0.2, 0.9) * seconds)
            found = visible(out)
            assert found in ({}, expected) or found.pop("_INCOMPLETE")
            assert found.items() <= expected.items()
            subprocess.run(command, check=True, capture_output=True)
            assert visible(out) == expected
            assert not list(out.rglob("*.partial"))
            endings[describe_ending(stop, status, message)] += 1
    print(f"All {stops} reruns gave the files of an unbroken run.")
    for ending, count in sorted(endings.items()):
        print(f"{count:4}  {ending}")


if __name__ == "__main__":
    main(*sys.argv[1:])
