"""The main jobs under a laptop's hard limit of 256 open files, with the most files and maps that a process holds.

Usage: python benchmarks/laptop.py DATA FOLDER [--parts shards linkers server samples] [--samples en pt ru]

Run it as a user who is not root. It needs Linux and strace, keeps its outputs in FOLDER, and exits with an error if a
job fails or if the open files grow with the job. Every opening is traced: sampling misses the peaks of a small job,
which last milliseconds, and catches the same ones in a large job.
"""

import argparse
import contextlib
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import get_args

import httpx
import psutil

import wikinym
from wikinym.demo import ENGLISH_WIKI, PARAGRAPH
from wikinym.demo.miniature import MiniatureWiki
from wikinym.exports.api import What
from wikinym.kb.articles import ArticleStore
from wikinym.kb.manifest import read_manifest
from wikinym.kb.store import KnowledgeBase

OPEN_FILES = 256
MAP_SAMPLE_SECONDS = 0.5
# DuckDB's threads do not hold their files at the same moments in every run.
TOLERANCE = 4
TRACE = ["strace", "--seccomp-bpf", "-f", "-qq", "-e", "trace=openat", "-e", "raw=openat", "-o"]
COMMAND = [sys.executable, "-m", "wikinym"]
SAMPLES = {
    "en": "enwiki-sample/enwiki-sample-*.xml.bz2",
    "pt": "ptwiki-sample.xml.bz2",
    "ru": "ruwiki-sample*.xml.bz2",
}
SENTENCES = {"en": PARAGRAPH, "pt": "Ela saiu do Porto e foi viver na Alemanha.", "ru": "Она уехала из Москвы в Париж."}


def maps(process: psutil.Process) -> int:
    return Path(f"/proc/{process.pid}/maps").read_bytes().count(b"\n")


def report(label: str, files: int, most_maps: int, seconds: float) -> None:
    print(f"{label:44}{files:11}{most_maps:8,}{seconds:9.1f}", flush=True)


def run(label: str, *arguments: object) -> int:
    """Run a command, and return the most open files of any one of its processes."""
    start, most_maps = time.monotonic(), 0
    with tempfile.NamedTemporaryFile() as trace:
        command = [*TRACE, trace.name, *COMMAND, *map(str, arguments)]
        with psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as root:
            while root.poll() is None:
                with contextlib.suppress(psutil.Error, OSError):
                    most_maps = max([most_maps, *map(maps, root.children(recursive=True))])
                time.sleep(MAP_SAMPLE_SECONDS)
        require(root.returncode == 0, f"{label} failed.")
        # A file gets the lowest free number, so all those below it are open.
        files = 1 + max(int(found[1], 0) for line in trace if (found := re.search(rb"= (0x\w+|\d+)$", line)))
    report(label, files, most_maps, time.monotonic() - start)
    return files


def require(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(complaint)


def write_parts(folder: Path, count: int) -> Path:
    """The demo's wiki, filled up to 6,000 articles that link to it and to each other, and dealt out to parts."""
    wiki = MiniatureWiki.read(ENGLISH_WIKI)
    titles = list(wiki.pages)
    for number in range(6000):
        links = f"[[{titles[number % len(titles)]}]] and [[Village {number * 7 % 6000}]]"
        wiki.pages[f"Village {number}"] = f"'''Village {number}''' is a village. It is known for {links}."
    whole = wiki.write_dump(folder)
    header, *pages = whole.read_bytes().rpartition(b"</mediawiki>")[0].split(b"<page>")
    whole.unlink()
    for part in range(count):
        own = pages[len(pages) * part // count : len(pages) * (part + 1) // count]
        (folder / f"part-{part:04}.xml").write_bytes(b"<page>".join([header, *own]) + b"</mediawiki>\n")
    return folder


def shards(folder: Path, options: argparse.Namespace) -> None:
    dumps = {count: write_parts(folder / f"dump-{count}", count) for count in (60, options.shards)}
    for workers in options.workers:
        peaks = []
        for count, dump in dumps.items():
            kb = folder / f"kb-{count}-{workers}"
            peaks.append(
                run(f"build {count:,} parts, {workers} workers", "build", dump, "-o", kb, "--workers", workers)
            )
            require(len(ArticleStore(KnowledgeBase(kb)).shards) == count, "The parts did not become as many shards.")
        require(peaks[-1] <= peaks[0] + TOLERANCE, "The open files grow with the shards.")


def copies(folder: Path, count: int) -> list[Path]:
    kb = wikinym.build(MiniatureWiki.read(ENGLISH_WIKI).write_dump(folder), folder / "kb", notify=lambda _: None)
    return [shutil.copytree(kb, folder / f"kb{number}") for number in range(count)]


def linkers(folder: Path, _: argparse.Namespace) -> None:
    kbs, process = copies(folder, 50), psutil.Process()
    start, before = time.monotonic(), process.num_fds()
    held = list(map(wikinym.load, kbs))
    require(all(linker(PARAGRAPH).mentions for linker in held), "A linker found nothing.")
    report("50 linkers of 50 knowledge bases", process.num_fds(), maps(process), time.monotonic() - start)
    require(process.num_fds() <= before, "The open files grow with the linkers.")


def server(folder: Path, _: argparse.Namespace) -> None:
    kbs, start = copies(folder, 20), time.monotonic()
    with psutil.Popen([*COMMAND, "serve", *kbs, "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next((found[0] for line in process.stderr if (found := re.search(r"http://[\d.:]+", line))), None)
            require(address, "The server did not start.")
            for kb in kbs:
                reply = httpx.post(f"{address}/link?kb={kb.name}", json={"text": PARAGRAPH}, trust_env=False)
                require(reply.raise_for_status().json()["mentions"], f"{kb.name} found nothing.")
            report("serve 20 knowledge bases", process.num_fds(), maps(process), time.monotonic() - start)
        finally:
            process.terminate()


def samples(folder: Path, options: argparse.Namespace) -> None:
    for code in options.samples:
        kb, out = folder / code, folder / "out"
        run(f"{code}: build", "build", *sorted(options.data.glob(SAMPLES[code])), "--partial", "-o", kb)
        require({"tagger", "ranker"} <= set(read_manifest(kb).reports), f"{code}: no models were trained.")
        require(
            any(mention.id for mention in wikinym.load(kb)(SENTENCES[code]).mentions), f"{code}: nothing is linked."
        )
        run(f"{code}: corpus", "corpus", kb, "-o", out / "corpus")
        for what in get_args(What):
            name = what if what in ("linker", "qlever") else f"{what}.parquet"
            run(f"{code}: export {what}", "export", kb, what, "-o", out / name)
        run(f"{code}: link all articles", "link", kb, out / "articles.parquet", "-o", out / "linked.parquet")
        shutil.rmtree(out)


def main() -> None:
    parts = {part.__name__: part for part in (shards, linkers, server, samples)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--samples", nargs="+", choices=SAMPLES, default=list(SAMPLES))
    parser.add_argument("--shards", type=int, default=6000, help="How many to compare with 60.")
    parser.add_argument("--workers", type=int, nargs="+", default=[2, 16], help="For the part `shards`.")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))
    print(f"As {psutil.Process().username()}, with at most {OPEN_FILES} open files")
    print(f"{'':44}{'open files':>11}{'maps':>8}{'wall s':>9}")
    for name in options.parts:
        folder = options.folder / f"laptop-{name}"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        parts[name](folder, options)


if __name__ == "__main__":
    main()
