"""`wikinym build simplewiki` from the download to the last stage, within a laptop's limits.

Usage: python benchmarks/scale_download.py DATA FOLDER [--size 10] [--workers 2] [--output FOLDER]

A server on this machine offers the run of `scale_run`, whose pieces stay in FOLDER for the next time. The build has a
hard limit of 256 open files, and fails the benchmark if it takes over 4 GB. Run it as a user who is not root.
"""

import argparse
import os
import resource
import sys
import tempfile
import threading
from pathlib import Path

from resources import HEADING, Cost, disk_bytes, total, watch
from scale import current_stage
from scale_run import DAY, WIKI, read_jobs, write_pieces

from wikinym.building.workspace import Workspace
from wikinym.kb.manifest import read_manifest

OPEN_FILES = 256
MEMORY_BYTES = 4 * 10**9
# The English Wikipedia has this many times the XML of one part.
ENGLISH_SIZE = 300


def build(jobs: dict[str, dict[str, bytes]], folder: Path, workers: int) -> dict[str, Cost]:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from sources.dump_server import DumpServer

    kb, workspace = folder / "kb", Workspace(folder / "kb")

    def step() -> str:
        return current_stage(workspace) if kb.exists() or workspace.progress_file.exists() else "download"

    os.environ |= {"WIKINYM_CACHE": str(folder / "cache"), "NO_PROXY": "127.0.0.1"}
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))
    with DumpServer() as server:
        server.add_legacy(WIKI, DAY, jobs)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = ["--mirror", server.url, "--memory", "4GB", "--workers", workers]
        return watch([sys.executable, "-m", "wikinym", "build", WIKI, "-o", kb, *options], folder, step)


def report(stages: dict[str, Cost], folder: Path, size: int) -> None:
    manifest, cost = read_manifest(folder / "kb"), total(stages)
    print(HEADING, *(stage.line(name) for name, stage in stages.items()), cost.line("all"), sep="\n")
    print(", ".join(f"{count:,} {name}" for name, count in manifest.counts.items()))
    dump, kept = disk_bytes(folder / "cache"), disk_bytes(folder / "kb")
    # Training takes a capped sample, and the real download goes at the speed of the user's line.
    training = manifest.seconds["train"]
    growing = cost.seconds - stages["download"].seconds - training
    for label, times in ((f"Measured at {size}x", 1), ("Projected for English", ENGLISH_SIZE / size)):
        print(
            f"{label}: {(times * growing + training) / 60:.1f} minutes after the download, "
            f"{times * dump / 1e9:.1f} GB of dump, {times * (cost.peaks[-1] - dump) / 1e9:.1f} GB more at the peak, "
            f"a knowledge base of {times * kept / 1e9:.1f} GB"
        )
    print(f"Peak memory: {cost.peak_memory / 1e9:.2f} GB, as user {os.getuid()} with {OPEN_FILES} open files")
    if cost.peak_memory > MEMORY_BYTES:
        sys.exit("The build took too much memory.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=10)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--output", type=Path, help="A new folder for the cache and the knowledge base, to keep them.")
    options = parser.parse_args()
    write_pieces(options.data, options.folder, options.size)
    with tempfile.TemporaryDirectory() as temporary:
        output = options.output or Path(temporary)
        output.mkdir(exist_ok=not options.output)
        report(build(read_jobs(options.folder, options.size), output, options.workers), output, options.size)


if __name__ == "__main__":
    main()
