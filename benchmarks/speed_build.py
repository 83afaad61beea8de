"""The build less training against `bzcat`, and how much of it only one core works on. Needs Linux.

Usage: python benchmarks/speed_build.py DATA FOLDER [--wikis en pt generated generated+sql] [--size 10] [--train]

The generated wiki is that of `scale_run`, whose pieces stay in FOLDER for the next time. Its parts are alike, so
`bzcat` is timed on one. The stage `train` does nothing unless --train is given, and never counts in the ratio.

"One thread" is the time in which at most one thread of all the build's processes can run, which more cores would not
shorten. "One process" also counts the time in which DuckDB's threads are all that runs.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from scale import current_stage
from scale_run import DAY, WIKI, read_jobs, write_pieces

from wikinym.building.workspace import Workspace
from wikinym.kb.manifest import read_manifest

SAMPLE_SECONDS = 0.04
COLUMNS = ("wall s", "CPU s", "one thread", "one process")
WIKIS = ("en", "pt", "generated", "generated+sql")
WITHOUT_TRAINING = """
import runpy, sys, types
sys.modules["wikinym.building.training"] = types.SimpleNamespace(train=lambda build: None)
runpy.run_module("wikinym", run_name="__main__")"""


def look_at(root: int, cpu: dict[str, float]) -> list[int]:
    """How many threads can run in the process and in each of its children. `cpu` gets each thread's seconds."""
    runnable, processes = [], [str(root)]
    for process in processes:
        runnable.append(0)
        with contextlib.suppress(OSError):
            if process == str(root):
                processes += Path(f"/proc/{root}/task/{root}/children").read_text().split()
            for thread in Path(f"/proc/{process}/task").iterdir():
                state, *fields = (thread / "stat").read_bytes().rpartition(b") ")[2].split()
                runnable[-1] += state == b"R"
                cpu[thread.name] = (int(fields[10]) + int(fields[11])) / 100
    return runnable


def watch_build(arguments: list[object], kb: Path, train: bool) -> dict[str, Counter[str]]:
    stages: dict[str, Counter[str]] = defaultdict(Counter)
    command = [sys.executable, *(["-m", "wikinym"] if train else ["-c", WITHOUT_TRAINING]), "build", *arguments]
    workspace, cpu, counted_cpu, counted_until = Workspace(kb), {}, 0.0, time.monotonic()
    with subprocess.Popen([*map(str, command), "-o", kb], stderr=subprocess.PIPE) as build:
        while build.poll() is None:
            time.sleep(SAMPLE_SECONDS)
            runnable, seconds = look_at(build.pid, cpu), time.monotonic() - counted_until
            used = sum(cpu.values()) - counted_cpu
            costs = seconds, used, seconds * (sum(runnable) < 2), seconds * (sum(map(bool, runnable)) < 2)
            stages[current_stage(workspace)].update(dict(zip(COLUMNS, costs, strict=True)))
            counted_until, counted_cpu = counted_until + seconds, counted_cpu + used
        if build.returncode:
            sys.exit(build.stderr.read().decode())
    return stages


def bzcat_seconds(files: list[Path]) -> float:
    start = time.monotonic()
    subprocess.run(["bzcat", *files], stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - start


def prepare(wiki: str, folder: Path, options: argparse.Namespace) -> tuple[list[object], float]:
    """The arguments of the build, and the time of `bzcat`."""
    if wiki == "pt":
        dump = options.data / "ptwiki-sample.xml.bz2"
        return [dump, "--partial"], bzcat_seconds([dump])
    if wiki == "en":
        sample = options.data / "enwiki-sample"
        dumps = sorted(sample.glob("*.xml.bz2"))
        side_files = ["--dbpedia", sample / "instance-types.nt.bz2", "--wikidata", sample / "wikidata.json.bz2"]
        return [*dumps, *side_files, "--partial"], bzcat_seconds(dumps)
    write_pieces(options.data, options.folder, options.size)
    for job, files in read_jobs(options.folder, options.size).items():
        for name, content in files.items():
            # As `download` would, it leaves out the table of pages.
            if name.endswith(".bz2") or (wiki.endswith("+sql") and job != "pagetable"):
                (folder / f"{WIKI}-{DAY}-{name}").write_bytes(content)
    return [folder], options.size * bzcat_seconds([min(folder.glob("*.bz2"))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--wikis", nargs="+", choices=WIKIS, default=WIKIS)
    parser.add_argument("--size", type=int, default=10)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--train", action="store_true")
    options = parser.parse_args()
    for wiki in options.wikis:
        with tempfile.TemporaryDirectory() as temporary:
            arguments, unpacking = prepare(wiki, Path(temporary), options)
            kb = Path(temporary, "kb")
            stages = watch_build([*arguments, "--workers", options.workers, "--memory", "4GB"], kb, options.train)
            seconds = read_manifest(kb).seconds
        whole = sum(stages.values(), Counter())
        print(f"\n{wiki:16}", *(f"{column:>12}" for column in COLUMNS))
        for name, costs in (stages | {"all": whole}).items():
            print(f"  {name:14}", *(f"{costs[column]:12.1f}" for column in COLUMNS))
        # That includes the fitting of the type classifier, within the stage `types`. The shares count it in.
        building = whole["wall s"] - seconds["train"]
        print(
            f"{wiki}: bzcat {unpacking:.1f} s, build less training {building:.1f} s = {building / unpacking:.2f}x. "
            f"One thread {whole['one thread'] / whole['wall s']:.0%}, "
            f"one process {whole['one process'] / whole['wall s']:.0%} of the time.",
            flush=True,
        )


if __name__ == "__main__":
    main()
