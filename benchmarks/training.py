"""The accuracy and speed of `wikinym train`, and with --curve its learning curve, drawn to docs/training.svg."""

import argparse
import math
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from workloads import cpu_seconds, link_all, read_articles

import wikinym
from wikinym.evaluation import evaluate_linker, read_gold

PLOT = Path(__file__).parents[1] / "docs" / "training.svg"
# The language, the training file and the test file.
SETS = {
    "politics": ("en", "teaching/crossner-politics-train.jsonl", "teaching/crossner-politics-test.jsonl"),
    "music": ("en", "teaching/crossner-music-train.jsonl", "teaching/crossner-music-test.jsonl"),
    "bosque": ("pt", "teaching/ner-pt-bosque-train.jsonl.bz2", "gold/ner-pt-bosque-dev.jsonl"),
}
SIZES = (12, 25, 50, 100, 200, 800, 3200)
COLOURS = ("#3388ee", "#e68c00", "#00a878")
DRAWS = 3


def f1_of(kb: Path, model: Path, test: Path) -> float:
    return 100 * evaluate_linker(wikinym.load(kb, model=model), read_gold(test)).scores["typing"].f1


def slowdown(usual: wikinym.Linker, taught: wikinym.Linker, texts: list[str]) -> float:
    """They take turns, since a machine's speed drifts."""
    rounds = [[cpu_seconds(partial(link_all, linker, texts)) for linker in (usual, taught)] for _ in range(2)]
    before, after = map(min, zip(*rounds, strict=True))
    return after / before


def measure(name: str, kb: Path, labelled: Path, test: Path, model: Path) -> None:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "wikinym", "train", kb, labelled, "-o", model], check=True, capture_output=True
    )
    seconds, f1 = time.perf_counter() - start, f1_of(kb, model, test)
    usual, taught = wikinym.load(kb), wikinym.load(kb, model=model)
    articles = read_articles(usual, 1_000_000)
    sentences = [sentence for text in articles for sentence in re.split(r"(?<=[.!?])\s+", text)]
    print(
        f"{name:10} F1 {f1:.1f}, trained and validated in {seconds:.1f} s, {model.stat().st_size / 1e6:.1f} MB, links "
        f"articles in {slowdown(usual, taught, articles):.2f} times the time without it, "
        f"and sentences in {slowdown(usual, taught, sentences):.2f}",
        flush=True,
    )


def curve(kb: Path, labelled: Path, test: Path, model: Path) -> dict[int, float]:
    """The mean F1 of some random draws of each size. The last size is the whole file."""
    documents, points = read_gold(labelled).documents, {}
    for size in [*(size for size in SIZES if size < len(documents)), len(documents)]:
        scores = []
        for seed in range(DRAWS if size < len(documents) and size <= 200 else 1):
            drawn = random.Random(seed).sample(documents, size) if size < len(documents) else documents
            wikinym.train(kb, drawn, model, validate=False)
            scores.append(f1_of(kb, model, test))
        points[size] = statistics.mean(scores)
    return points


def draw(curves: dict[str, dict[int, float]]) -> str:
    def x(size: int) -> str:
        return f"{50 + 140 * (math.log10(size) - 1):.0f}"

    def y(f1: float) -> str:
        return f"{10 + 4 * (90 - f1):.0f}"

    shapes = [
        f'<path d="M50 {y(f1)}H470" stroke="#ddd"/><text x="30" y="{y(f1 - 1)}">{f1}</text>' for f1 in range(30, 91, 10)
    ]
    shapes += [f'<text x="{x(size)}" y="268">{size:,}</text>' for size in (10, 30, 100, 300, 1000, 3000, 10_000)]
    for colour, (name, points) in zip(COLOURS, curves.items(), strict=False):
        corners = " ".join(f"{x(size)},{y(f1)}" for size, f1 in points.items())
        shapes.append(f'<polyline points="{corners}" fill="none" stroke="{colour}" stroke-width="2"/>')
        shapes += [f'<circle cx="{x(size)}" cy="{y(f1)}" r="3" fill="{colour}"/>' for size, f1 in points.items()]
        shapes.append(f'<text x="420" y="{200 + 16 * COLOURS.index(colour)}" fill="{colour}">{name}</text>')
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="500" viewBox="0 0 500 295" text-anchor="middle" '
        f'style="background:#fff;font:12px sans-serif">{"".join(shapes)}<text x="260" y="288">Labelled sentences</text>'
        '<text transform="translate(13 130) rotate(-90)">F1</text></svg>\n'
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kbs", type=Path, help="The folder with the knowledge bases `en` and `pt`.")
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--curve", action="store_true")
    options, curves = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.sets:
            language, labelled, test = SETS[name]
            paths = options.kbs / language, options.data / labelled, options.data / test, Path(scratch, name)
            if options.curve:
                curves[name] = curve(*paths)
                print(name, ", ".join(f"{size}: {f1:.1f}" for size, f1 in curves[name].items()), flush=True)
            else:
                measure(name, *paths)
    if curves:
        PLOT.write_text(draw(curves))


if __name__ == "__main__":
    main()
