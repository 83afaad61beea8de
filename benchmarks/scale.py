"""Time, memory and disk of every command on generated wikis of several sizes.

Usage: python benchmarks/scale.py DATA FOLDER [--sizes 1 10] [--bz2] [--memory 4GB] [--workers 2] [--commands ...]

A size is a number of parts of 337 MB, from `scale_wiki`. `resources` says how memory is counted. The dump and the
knowledge bases stay in FOLDER, so that a command can be run again on its own. `link` reads the export `articles`.
With `--bz2` the parts are packed, as a real dump's are, and `bzcat` is timed on them too.
"""

import argparse
import bz2
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import get_args

import msgspec
from resources import HEADING, Cost, disk_bytes, measure, total, watch
from scale_wiki import grow

from wikinym.building.schedule import DUMP, plan
from wikinym.building.stages import STAGES
from wikinym.building.workspace import Progress, Workspace
from wikinym.exports.api import What
from wikinym.files.atomic import atomic
from wikinym.kb.manifest import read_manifest

COMMANDS = ["build", *get_args(What), "corpus", "link"]


def current_stage(workspace: Workspace) -> str:
    """What a background stage costs is put down to the stages that it runs beside."""
    try:
        finished = msgspec.json.decode(workspace.progress_file.read_bytes(), type=Progress).finished_stages
    except FileNotFoundError:
        return "start and end"
    waiting = (stage.name for stage in plan(STAGES, DUMP) if not stage.background and stage.name not in finished)
    return next(waiting, "start and end")


def watch_build(command: list[object], kb: Path) -> Cost:
    stages = watch(command, kb.parent, partial(current_stage, Workspace(kb)))
    print(*(cost.line(f"  {stage}") for stage, cost in stages.items()), sep="\n")
    manifest, cost = read_manifest(kb), total(stages)
    print(", ".join(f"{count:,} {name}" for name, count in manifest.counts.items()))
    print(f"Less training: {cost.seconds - manifest.seconds['train']:.1f} s. Kept: {disk_bytes(kb) / 1e6:,.0f} MB")
    return cost


def packed(part: Path) -> Path:
    path = part.parent / "packed" / f"{part.name}.bz2"
    if not path.exists():
        with atomic(path) as temporary:
            temporary.write_bytes(bz2.compress(part.read_bytes()))
    return path


def run(command: str, parts: list[Path], folder: Path, workers: str, memory: str) -> Cost:
    limits = ["--workers", workers, *([] if command == "link" else ["--memory", memory])]
    kb, own = folder / "build" / "kb", folder / command
    shutil.rmtree(own, ignore_errors=True)
    own.mkdir(parents=True)
    wikinym: list[object] = [sys.executable, "-m", "wikinym"]
    if command == "build":
        return watch_build([*wikinym, "build", *parts, "-o", kb, *limits], kb)
    arguments = {
        "link": ["link", kb, folder / "articles" / "out.parquet", "-o", own / "out.parquet"],
        "corpus": ["corpus", kb, "-o", own / "out"],
        "linker": ["export", kb, command, "-o", own / "out"],
        "qlever": ["export", kb, command, "-o", own / "out"],
    }.get(command, ["export", kb, command, "-o", own / "out.parquet"])
    cost = measure([*wikinym, *arguments, *limits], own)
    if command != "articles":
        shutil.rmtree(own)
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--bz2", action="store_true")
    parser.add_argument("--memory", default="4GB")
    parser.add_argument("--workers", default="2")
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=COMMANDS)
    options = parser.parse_args()
    parts = grow(options.data, options.folder / "dump", max(options.sizes))
    first: dict[str, Cost] = {}
    for size in options.sizes:
        print(f"\n{size}x: {sum(part.stat().st_size for part in parts[:size]) / 1e9:.2f} GB of XML\n{HEADING}")
        dump = list(map(packed, parts[:size])) if options.bz2 else parts[:size]
        if options.bz2 and "build" in options.commands:
            print(measure(["bzcat", *dump]).line("bzcat"))
        for command in options.commands:
            cost = run(command, dump, options.folder / f"{size}x", options.workers, options.memory)
            growth = cost.cpu / first.setdefault(command, cost).cpu
            print(f"{cost.line(command)}{growth:7.1f}x the CPU time", flush=True)


if __name__ == "__main__":
    main()
