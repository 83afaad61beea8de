"""Build the English sample, and fail if NER or linking has fallen by a point on any development set.

A build gives the same figures on every run. `--record` stores today's as those to keep.
"""

import argparse
import json
import sys
from pathlib import Path

from accuracy import add_folders, build

from wikinym.evaluation import Settings, evaluate_knowledge_base, read_gold

RECORD = Path(__file__).with_name("gate.json")
FIGURES = {
    "NER": {"wikigold-dev.conll": "typing", "uner-en-ewt-dev.iob2": "typing", "ner-en-wnut-dev.jsonl": "typing"},
    "Linking": {
        "msnbc.jsonl": "linking",
        "tweeki.jsonl": "linking",
        "en-contested-dev.jsonl": "given_accuracy",
        "enwiki-links-dev.jsonl": "given_accuracy",
    },
}


def measure(kb: Path, gold: Path, figure: str) -> float:
    is_given = figure == "given_accuracy"
    [result] = evaluate_knowledge_base(kb, [read_gold(gold)], Settings(given_spans_only=is_given))
    return round(100 * (result.shares[figure].value if is_given else result.scores[figure].f1), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    parser.add_argument("--record", action="store_true", help="store the figures in place of checking them")
    arguments = parser.parse_args()
    kb = arguments.kb / "en"
    if not arguments.no_build:
        build("en", arguments.data, kb)
    now = {
        task: {gold: measure(kb, arguments.data / "gold" / gold, figure) for gold, figure in sets.items()}
        for task, sets in FIGURES.items()
    }
    if arguments.record:
        RECORD.write_text(json.dumps(now, indent=2) + "\n")
    fallen = []
    for task, before in json.loads(RECORD.read_text()).items():
        print(task, *(f"{gold}: {now[task][gold]}, recorded {before[gold]}" for gold in before), sep="\n  ")
        fallen += [gold for gold in before if round(before[gold] - now[task][gold], 1) >= 1]
    if fallen:
        sys.exit(f"Fallen: {', '.join(fallen)}")


if __name__ == "__main__":
    main()
