"""What each part of the ranker is worth: its trees are fitted again without that part, and scored on English gold.

Each row takes some 20 seconds, so `make accuracy` leaves it out.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import msgspec

from wikinym.evaluation import Settings, read_gold
from wikinym.evaluation.runs import evaluate_linker
from wikinym.kb.arrays import array_path
from wikinym.kb.draft import Draft
from wikinym.kb.manifest import read_manifest
from wikinym.linking.linker import Linker
from wikinym.runner import Runner
from wikinym.training.ranker import FEATURES, fit_ranker, gather_examples

VECTORS = ("topic", "context_words.beside", "with_prior")
FULLER_NAMES = ("tokens_", "token_", "distance", ".mentions", "recency", "had_it", "is_known", "full_", "same_type")
# The features whose names hold one of these are left out. Without "form", short forms go by the rule.
WITHOUT = {
    "nothing": (),
    "vectors": VECTORS,
    "related entities": ("related_entities",),
    "types": ("type.",),
    "title words": ("title_words.",),
    "fuller names": ("other_mentions.form", *FULLER_NAMES),
    "missing redirects": (),
}


def scores(draft: Draft, data: Path) -> list[str]:
    linker, found = Linker(draft.kb()), []
    for name in ("en-contested-dev", "enwiki-links-dev"):
        result = evaluate_linker(linker, read_gold(data / "gold" / f"{name}.jsonl"), Settings(given_spans_only=True))
        found.append(result.shares["given_accuracy"].value)
    for name in ("msnbc", "tweeki"):
        found.append(evaluate_linker(linker, read_gold(data / "gold" / f"{name}.jsonl")).scores["linking"].f1)
    return [f"{100 * value:.1f}" for value in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("knowledge_base", type=Path)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    manifest = msgspec.structs.replace(read_manifest(arguments.knowledge_base), samples={}, arrays={})
    with tempfile.TemporaryDirectory() as scratch, Runner() as runner:
        draft = Draft(shutil.copytree(arguments.knowledge_base, Path(scratch) / "kb"), manifest, runner, print)
        examples = gather_examples(draft)
        print("Without\tLog loss\tcontested\tenwiki-links\tmsnbc\ttweeki")
        for part, marks in WITHOUT.items():
            if part == "missing redirects":
                array_path(draft.folder, "redirects_description").unlink()
            loss = fit_ranker(draft, *examples, [name for name in FEATURES if not any(mark in name for mark in marks)])
            print(part, loss, *scores(draft, arguments.data), sep="\t", flush=True)


if __name__ == "__main__":
    main()
