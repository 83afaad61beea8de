"""Checks that a knowledge base of format 1 links as it did, and that an upgrade is as good as a new build, and quicker.

Usage: python benchmarks/upgrade.py DATA [--old KB] [--workers N] [--speed]

KB is the English sample with both side files, as the last release built it. Without one, that release builds it
here, which is slow unless WIKINYM_RELEASED names an optimised copy of it (see tests/released.py). With --speed, that
copy's build is timed too. The exit status is 1 if a check fails.
"""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

from wikinym.kb.manifest import read_manifest

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from released import articles_digest, python, released_command, scores


def timed(label: str, kb: Path, *arguments: object, released: bool = False) -> float:
    start = time.perf_counter()
    python("-m", "wikinym", *arguments, released=released)
    seconds = time.perf_counter() - start
    print(
        f"{label}: {seconds:.1f} s, or {seconds - read_manifest(kb).seconds['train']:.1f} s less training", flush=True
    )
    return seconds


def compare(data: Path, old: Path | None, folder: Path, workers: int, speed: bool) -> dict[str, bool]:
    sample, machine = data / "enwiki-sample", ["--workers", workers]
    build = ["build", *sorted(sample.glob("*.xml.bz2")), "--partial", *machine]
    build += ["--dbpedia", sample / "instance-types.nt.bz2", "--wikidata", sample / "wikidata.json.bz2", "-o"]
    slim, fresh, upgraded = folder / "slim", folder / "fresh", folder / "upgraded"
    if speed or not old:
        timed("The release's build", folder / "old", *build, folder / "old", released=True)
    old = old or folder / "old"
    released_command("export", old, "linker", "-o", slim)
    building = timed("Today's build", fresh, *build, fresh)
    timed("Upgrade from format 1", upgraded, "upgrade", old, "-o", upgraded, *machine)

    def score(label: str, kb: Path, released: bool = False) -> list[float]:
        found = scores(kb, data / "gold", folder, released=released)
        print(f"{label}:", ", ".join(f"{name} {f1:.1f}" for name, f1 in found.items()), flush=True)
        return list(found.values())

    def is_within(margin: float, before: list[float], after: list[float]) -> bool:
        return all(new >= earlier - margin for earlier, new in zip(before, after, strict=True))

    checks = {
        f"The {kind} one loses at most 1 F1": is_within(1, score(f"{kind}, then", kb, True), score(f"{kind}, now", kb))
        for kind, kb in (("full", old), ("slim", slim))
    }
    checks["Upgraded, it is at most 1.5 behind"] = is_within(1.5, score("fresh", fresh), score("upgraded", upgraded))
    digests = {articles_digest(old, released=True), articles_digest(old), articles_digest(upgraded)}
    checks["Its articles read the same"] = len(digests) == 1
    fingerprint = read_manifest(fresh).fingerprint
    shutil.rmtree(fresh / "index")
    upgrading = timed("Upgrade without index/", fresh, "upgrade", fresh, *machine)
    checks["Without index/, an upgrade gives the build's fingerprint"] = read_manifest(fresh).fingerprint == fingerprint
    checks["It takes less time"] = upgrading < building
    return checks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--old", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--speed", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        checks = compare(options.data, options.old, Path(folder), options.workers, options.speed)
    for check, holds in checks.items():
        print(f"{check}: {'yes' if holds else 'NO'}")
    sys.exit(not all(checks.values()))


if __name__ == "__main__":
    main()
