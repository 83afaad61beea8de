"""Time building and linking beside their peers, in one run, and print the ratios. Run by `make bench`."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from peers import bare_matcher, load_spacy_ner, run_wikiextractor, run_wikipedia2vec
from resources import measure

import wikinym
from wikinym.text.tokens import Tokens

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "wikinym"]
BUILD_ROUNDS = 3
LINKING_ROUNDS = 7
SPACY_WORDS = 20_000


def show(label: str, figure: str, ratio: str = "") -> None:
    print(f"{label:58}{figure:>18}  {ratio}", flush=True)


def seconds_of(work: Callable[[], object], repeats: int = 1) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def time_build(sample: Path, kb: Path, peers: Path | None) -> None:
    dumps = sorted(sample.glob("*.xml.bz2"))
    side_files = ["--dbpedia", sample / "instance-types.nt.bz2", "--wikidata", sample / "wikidata.json.bz2"]
    command = [*COMMAND, "build", *dumps, *side_files, "--partial", "--workers", "2", "-o", kb]
    rounds = []
    for _ in range(BUILD_ROUNDS):
        shutil.rmtree(kb, ignore_errors=True)
        unpacking = seconds_of(lambda: subprocess.run(["bzcat", *dumps], stdout=subprocess.DEVNULL, check=True))
        whole = seconds_of(lambda: subprocess.run(command, check=True))
        stages = json.loads((kb / "manifest.json").read_text())["seconds"]
        rounds.append((unpacking, whole - stages["train"], stages["train"]))
        print(f"  bzcat {unpacking:.1f}, build {whole:.1f}:", ", ".join(f"{n} {s:.1f}" for n, s in stages.items()))
    unpacking, building, training = map(statistics.median, zip(*rounds, strict=True))
    show("bzcat", f"{unpacking:.1f} s")
    show("Build on 2 cores, whole process less training", f"{building:.1f} s", f"{building / unpacking:.2f}x bzcat")
    show("Training", f"{training:.1f} s", f"{training / unpacking:.2f}x bzcat")
    # In a run of its own, since watching takes time from the two cores.
    shutil.rmtree(kb)
    show("Peak memory of the build, all processes", f"{measure(command).peak_memory / 1e9:.2f} GB")
    if peers:
        for name, run in (("WikiExtractor", run_wikiextractor), ("wikipedia2vec", run_wikipedia2vec)):
            with tempfile.TemporaryDirectory() as scratch:
                seconds = run(dumps, peers, Path(scratch))
            show(f"{name} on 2 cores", f"{seconds:.1f} s", f"the build is {seconds / building:.1f}x faster")


def word_count(texts: Sequence[str]) -> int:
    return sum(len(text.split()) for text in texts)


def words_per_second(link: Callable[[Sequence[str]], Any], texts: Sequence[str], repeats: int) -> float:
    return word_count(texts) / seconds_of(lambda: sum(1 for _ in link(texts)), repeats)


def time_linking(gold: Path, kb: Path, peers: Path) -> None:
    """On articles that the knowledge base has not seen."""
    with gold.open(encoding="utf-8") as lines:
        articles = [json.loads(line)["text"] for line in lines]
    linker, baseline = wikinym.load(kb), wikinym.load(kb, dictionary_only=True)
    tokens = Tokens(linker.kb.language)
    sentences = []
    for text in articles:
        tokens.load(text)
        sentences += [text[start:end] for start, end in tokens.sentences()]

    spacy_ner, match = load_spacy_ner(peers), bare_matcher(kb)
    for unit, texts in (("articles", articles), ("sentences", sentences)):
        some = texts[: len(texts) * SPACY_WORDS // word_count(texts)]
        runs = {
            "spaCy NER with pipe": (spacy_ner.pipe, some),
            "Bare matching by ahocorasick_rs": (lambda texts: map(match, texts), texts),
            "Dictionary only": (baseline.pipe, texts),
            "Default pipeline": (linker.pipe, texts),
            "Default pipeline, a call each": (lambda texts: map(linker, texts), texts),
            "With concepts and references": (lambda texts: linker.pipe(texts, concepts=True, references=True), texts),
        }
        # They take turns, since a shared machine's speed drifts.
        rounds = [[words_per_second(*run, 1) for run in runs.values()] for _ in range(LINKING_ROUNDS)]
        for number, label in enumerate(runs):
            speed, ratio = (
                statistics.median(speeds[number] for speeds in rounds),
                statistics.median(speeds[number] / speeds[0] for speeds in rounds),
            )
            show(f"{label}, {unit}", f"{speed:,.0f} words/s", f"{ratio:.0f}x spaCy")
        show(f"Dictionary only against bare matching, {unit}", f"{statistics.median(s[2] / s[1] for s in rounds):.2f}x")
        one, two = (words_per_second(lambda texts, n=n: linker.pipe(texts, workers=n), texts * 8, 3) for n in (1, 2))
        show(f"Default pipeline on 2 cores, {unit}", f"{two:,.0f} words/s", f"{two / one:.2f}x one core")

    whole = "\n".join(articles)
    for size in (100_000, 1_000_000, 10_000_000):
        text = (whole * (size // len(whole) + 1))[:size]
        show(f"One document of {size:,} characters", f"{words_per_second(linker.pipe, [text], 3):,.0f} words/s")

    command = [*COMMAND, "link", kb, "--text", "Barack Obama flew from Chicago to Berlin."]
    seconds = seconds_of(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True), 9)
    show("wikinym link --text, whole process", f"{seconds:.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("WIKINYM_DATA", ROOT.parent / "shared" / "data"))
    parser.add_argument("--kb", type=Path, default=ROOT / "build" / "kb" / "en")
    parser.add_argument("--peers", type=Path, default=ROOT / "build" / "peers")
    parser.add_argument("--quick", action="store_true", help="leave out WikiExtractor and wikipedia2vec")
    parser.add_argument("--no-build", action="store_true", help="time only linking, with the knowledge base as it is")
    options = parser.parse_args()
    if not options.no_build:
        time_build(options.data / "enwiki-sample", options.kb, None if options.quick else options.peers)
    time_linking(options.data / "gold" / "enwiki-links-dev.jsonl", options.kb, options.peers)


if __name__ == "__main__":
    main()
