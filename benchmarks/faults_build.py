"""Stops `wikinym build` and `wikinym corpus` at random moments, and runs both on a cluster that loses a worker.

Usage: python benchmarks/faults_build.py DUMP [STOPS]

Every run must end with the output of an unbroken local one. DUMP is one XML file, which is cut into four parts. The
Russian sample is large enough to train on. Each command is stopped STOPS times, several times on its way to one
output, and the stops take turns: the command is killed, one of its workers is killed, or Ctrl-C reaches them all.
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from wikinym.sources.chunks import read_chunks

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import stops

PARTS = 4
# A stop comes within this share of an unbroken run's time.
LATEST_STOP = 0.8


def run(arguments: list[object]) -> float:
    start = time.monotonic()
    result = subprocess.run([*stops.COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return time.monotonic() - start


def try_faults(arguments: list[object], unbroken: Path, content: Callable[[Path], object], count: int) -> None:
    seconds, expected = run([*arguments, "-o", unbroken]), content(unbroken)
    output = unbroken.with_name("broken") / "out"
    output.parent.mkdir()
    arguments = [*arguments, "-o", output]

    def check_and_clear() -> None:
        assert content(output) == expected
        shutil.rmtree(output)

    def finish(*options: object) -> None:
        run([*arguments, *options])
        check_and_clear()
        assert not list(output.parent.iterdir())

    moments = random.Random(0)
    endings: Counter[str] = Counter()
    finished = 0
    while endings.total() < count:
        stop = stops.STOPS[endings.total() % len(stops.STOPS)]
        status, message = stops.run_and_stop(arguments, stop, seconds=moments.uniform(0.05, LATEST_STOP) * seconds)
        # A run that ended before its stop, or no longer needed the worker, does not count.
        if status:
            endings[stops.describe_ending(stop, status, message)] += 1
            assert "Traceback" not in message, message
        if output.exists():
            check_and_clear()
            finished += 1
    finish()
    print(f"{arguments[0]}: after {count} stops, all {finished + 1} outputs equal an unbroken run's.")
    print(*(f"{times:4}  {ending}" for ending, times in sorted(endings.items())), sep="\n", flush=True)

    with stops.loopback_cluster() as client:
        witness = unbroken.with_suffix(".killed")
        stops.kill_a_worker_in_mid_task(client, witness, tasks_before=PARTS // 2)
        finish("--cluster", client.scheduler.address)
    assert witness.exists()
    print(f"{arguments[0]}: so does that of a cluster that lost a worker.", flush=True)
    output.parent.rmdir()


def main(source: str, count: str = "15") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        xml = b"".join(read_chunks(Path(source)))
        dump, kb = stops.split_dump(xml, Path(scratch, "dump"), PARTS), Path(scratch, "kb")
        try_faults(["build", dump, "--partial", "--workers", 2], kb, stops.kb_content, int(count))
        corpus = ["corpus", kb, "--format", "conll,jsonl,parquet", "--workers", 2]
        try_faults(corpus, Path(scratch, "corpus"), stops.corpus_content, int(count))


if __name__ == "__main__":
    main(*sys.argv[1:])
