"""What each part of the tagger is worth: it is trained again without that part, and scored alone on the gold sets.

Also says how far its confidence is off. Each row trains a tagger, so `make accuracy` leaves it out.
"""

import argparse
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import msgspec
import numpy as np

from wikinym.evaluation import read_gold
from wikinym.kb.draft import Draft
from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.manifest import read_manifest
from wikinym.kb.words import WordIndex
from wikinym.linking.tagging.tagger import Tagger
from wikinym.runner import Runner
from wikinym.spotting.spotter import open_spotter
from wikinym.text.tokens import Tokens
from wikinym.training import tagger as training
from wikinym.training.tagger_learner import Noise
from wikinym.training.tagger_revision import UNREVISED

GOLD = {
    "en": ["wikigold-dev.conll", "uner-en-ewt-dev.iob2", "ner-en-wnut-dev.jsonl"],
    "fr": ["ner-fr-fenec-dev.jsonl"],
    "pt": ["ner-pt-bosque-dev.jsonl"],
    "ru": ["ner-ru-factrueval-dev.jsonl"],
}
# What to put in place of some names of the training module.
WITHOUT: dict[str, dict[str, Any]] = {
    "nothing": {},
    "word classes": {"_word_classes": lambda _, kb, __: np.zeros((len(kb.array("word_rows")) // 4, 2), np.uint16)},
    "pretraining": {"_ENOUGH_CHARACTERS": 0},
    "gazetteers": {
        "_features": lambda names, chosen=training._features: [name for name in chosen(names) if "known" not in name]
    },
    "a second run": {"_RUNS": 1},
    "restyling": {"_RESTYLED_PER_EXCERPT": 0},
    "noise": {"_NOISE": Noise(0, 0, 0, 0, 0, 0)},
    "prior of types": {"_type_odds": lambda _: {}},
    "reviser": {"fit_reviser": lambda *_: UNREVISED},
}


def scores(tagger: Tagger, gold_file: Path) -> str:
    """F1 of span and type, and the mean gap between confidence and precision of the span over ten bins."""
    gold = read_gold(gold_file)
    right, outcomes = 0, []
    for document in gold.documents:
        types = {(mention.start, mention.end): mention.type for mention in document.mentions}
        for start, end, type, confidence in tagger.find(document.text):
            if TYPE_NAMES[type] in gold.types:
                right += types.get((start, end)) == TYPE_NAMES[type]
                outcomes.append((confidence, (start, end) in types))
    confidences, found = np.array(outcomes).T
    gaps = np.bincount((confidences * 9.999).astype(int), confidences - found)
    f1 = 2 * right / (len(found) + sum(1 for _ in gold.mentions()))
    return f"{100 * f1:.1f} (off by {100 * np.abs(gaps).sum() / len(found):.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("knowledge_base", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--without", action="append", choices=WITHOUT, help="only these rows")
    arguments = parser.parse_args()
    manifest = msgspec.structs.replace(read_manifest(arguments.knowledge_base), samples={})
    # A worker would not see the replacements.
    with tempfile.TemporaryDirectory() as scratch, Runner(1) as runner:
        draft = Draft(shutil.copytree(arguments.knowledge_base, Path(scratch) / "kb"), manifest, runner, print)
        gold_files = GOLD[draft.kb().language.code]
        print("Without", *gold_files, sep="\t")
        for part in arguments.without or WITHOUT:
            with ExitStack() as patches:
                for name, replacement in WITHOUT[part].items():
                    patches.enter_context(patch.object(training, name, replacement))
                training.train_tagger(draft)
            kb = draft.kb()
            tagger = Tagger(kb, open_spotter(kb, Tokens(kb.language)), WordIndex(kb))
            print(part, *(scores(tagger, arguments.data / "gold" / name) for name in gold_files), sep="\t", flush=True)


if __name__ == "__main__":
    main()
