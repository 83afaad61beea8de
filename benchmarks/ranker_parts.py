"""What each part of the ranker is worth: its trees are fitted again without that part, and scored on English gold.

Each row takes some 10 seconds, so `make accuracy` leaves it out.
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
from wikinym.kb.models import open_model
from wikinym.linking.linker import Linker
from wikinym.runner import Runner
from wikinym.training.ranker import FEATURES, fit_ranker, gather_examples

BESIDE, TOPICS = ("context_words.beside", "with_prior"), ("topic", "with_prior")
FULLER_NAMES = ("form", "token", "distance", "mentions", "recency", "had_it", "is_known", "full", "same_type")
# The features whose names hold one of these are left out. Without "form", short forms go by the rule.
WITHOUT = {
    "Nothing": (),
    "Vectors of the words beside a mention": BESIDE,
    "Topic vectors": TOPICS,
    "Both kinds of vector": BESIDE + TOPICS,
    "Links between entities": ("neighbour",),
    "The tagger's types": ("type.of_mention", "type.fit", "type.probability", "type.person"),
    "Title words in the text": ("title_words.",),
    "Fuller names": tuple(f"other_mentions.{name}" for name in FULLER_NAMES),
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
            loss = fit_ranker(draft, *examples, [name for name in FEATURES if not any(mark in name for mark in marks)])
            print(part, f"{loss:.3f}", *scores(draft, arguments.data), sep="\t", flush=True)
        if open_model(draft.kb(), "redirects"):
            # This changes candidates and labels, so the log loss cannot be compared with the others.
            array_path(draft.folder, "redirects_description").unlink()
            fit_ranker(draft, *gather_examples(draft), FEATURES)
            print("Missing redirects", "-", *scores(draft, arguments.data), sep="\t")


if __name__ == "__main__":
    main()
