"""The linker file: its accuracy and speed at each size, the time to open it, and what damaged and wrong files do.

Usage: python benchmarks/shipping.py KB DATA [--sizes whole 80MB 40MB] [--damaged 1000] [--wrong 300]

KB is the English sample's knowledge base, or the large one of scale_index.py with `--sizes 1GB`. The damaged and the
wrong files are made from a linker of 8 MB. To see any read outside an array, run this with an empty `--sizes`, in
the environment that `make sanitize` sets up.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from workloads import cpu_seconds, link_all

import wikinym
from wikinym.evaluation import Settings, evaluate_knowledge_base, read_gold
from wikinym.evaluation.gold import GoldSet
from wikinym.evaluation.tables import Table
from wikinym.evaluation.terminal import aligned

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from tampering import errors_of_damage, outcomes_of_wrong_files

FIGURES = {
    "wikigold-dev.conll": "typing",
    "uner-en-ewt-dev.iob2": "typing",
    "msnbc.jsonl": "linking",
    "tweeki.jsonl": "linking",
    "oke2016-en.ttl": "linking",
    "en-contested-dev.jsonl": "given_accuracy",
}
OPENING = """
import sys, time, wikinym
start = time.perf_counter()
wikinym.load(sys.argv[1])("Marie Curie left Warsaw.")
print(time.perf_counter() - start)"""


def measure(kb: Path, path: Path, size: str | None, golds: list[GoldSet]) -> dict[str, str]:
    start = time.process_time()
    stored = wikinym.export(kb, "linker", path, max_size=size)
    exporting = time.process_time() - start
    first, *later = (float(subprocess.check_output([sys.executable, "-c", OPENING, path])) for _ in range(6))
    linker = wikinym.load(path)
    column = {"MB": f"{stored / 1e6:,.1f}"}
    column |= {rows: f"{linker.kb.manifest.counts[rows]:,}" for rows in ("names", "entities")}
    for gold in golds:
        figure = FIGURES[gold.name]
        [result] = evaluate_knowledge_base(path, [gold], Settings(given_spans_only=figure == "given_accuracy"))
        score = result.scores[figure].f1 if figure in result.scores else result.shares[figure].value
        column[f"{gold.name}: {figure}"] = f"{100 * score:.1f}"
    cost = linker.kb.manifest.reports.get("pruning", {}).get("cost", {})
    for figure in ("ner_f1", "linking_f1", "given_spans"):
        column[f"hold-out: {figure}"] = "{:.1f} to {:.1f}".format(*cost[figure]) if cost else ""
    texts = [document.text for gold in golds for document in gold.documents]
    words = sum(len(text.split()) for text in texts)
    return column | {
        "words a CPU second, on these sets": f"{words / cpu_seconds(partial(link_all, linker, texts)):,.0f}",
        "CPU seconds to export": f"{exporting:.1f}",
        "seconds to open and link, first": f"{first:.2f}",
        "seconds to open and link, later": f"{min(later):.2f}",
    }


def tamper(kb: Path, folder: Path, gold: GoldSet, damaged: int, wrong: int) -> None:
    """A crash ends this script, and so does any error other than wikinym's own."""
    path, model = folder / "small.wikinym", folder / "model"
    wikinym.export(kb, "linker", path, max_size="8MB")
    errors = list(errors_of_damage(path, damaged))
    print(f"Of {damaged:,} damaged files, {sum(str(path) in (error or '') for error in errors):,} give a clear error.")
    wikinym.train(path, gold.documents[:5], model, validate=False)
    outcomes = outcomes_of_wrong_files(path, gold.documents[5].text[:2000], wrong, model=model)
    print(f"Of {wrong:,} well-formed but wrong files, {outcomes['refused']} are refused and {outcomes['linked']} link.")
    if None in errors:
        sys.exit("A damaged file opened.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kb", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", nargs="*", default=["whole", "80MB", "40MB"])
    parser.add_argument("--damaged", type=int, default=1000)
    parser.add_argument("--wrong", type=int, default=300)
    options = parser.parse_args()
    golds = [read_gold(options.data / "gold" / name) for name in FIGURES]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["WIKINYM_CACHE"] = str(folder / "cache")
        columns = [
            measure(options.kb, folder / f"{size}.wikinym", None if size == "whole" else size, golds)
            for size in options.sizes
        ]
        if columns:
            rows = [[label, *(column[label] for column in columns)] for label in columns[0]]
            print(aligned(Table(["", *options.sizes], rows)), flush=True)
        if options.damaged or options.wrong:
            tamper(options.kb, folder, golds[0], options.damaged, options.wrong)


if __name__ == "__main__":
    main()
