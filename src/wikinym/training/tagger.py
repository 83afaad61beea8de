"""The tagger's part of the stage `train`."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import chain
from random import Random

import numpy as np

from wikinym.documents import ENTITY_TYPES
from wikinym.kb.articles import ArticleStore
from wikinym.kb.draft import Draft
from wikinym.kb.models import write_model
from wikinym.kb.store import CALIBRATION, ORDINARY, TRAINING, KnowledgeBase
from wikinym.kb.words import WordIndex
from wikinym.kb.writing import Array
from wikinym.linking.tagging.tagger import MODEL, Tagger
from wikinym.spotting.spotter import open_spotter
from wikinym.text.tokens import Tokens
from wikinym.training.tagger_examples import Example, excerpts
from wikinym.training.tagger_learner import Learner, Noise
from wikinym.training.tagger_revision import UNREVISED, fit_reviser
from wikinym.training.tagger_styles import Restyler
from wikinym.training.tagger_terms import read_terms

# Texts to learn from, each with whether it is restyled.
Batch = list[tuple[Example, bool]]

# With fewer typed names than this, the dictionary alone does better.
_LEAST_NAMES = 1000
# Of the articles that are not withheld, so that training takes as long for any wiki.
_MOST_CHARACTERS = 120_000_000
_CHARACTERS_PER_TASK = 2_000_000
# Beyond this, more text gains nothing.
_PRETRAINING_TASKS = 20
_CHARACTERS_PER_ROW = 256
_ROW_BITS = range(16, 20)
_PRETRAINING_RATE = 0.1
_RATES = (0.1, 0.07)
_SNAPSHOTS_PER_PASS = 4
_NOISE = Noise(
    unknown_words=0.1, common_words=0.08, misspelt_words=0.08, unknown_names=0.4, wrong_types=1, dropped_features=0.25
)
_RESTYLED_PER_EXCERPT = 2
# How names of one word divide among these types in news and on the web. A wiki's are mostly places.
_USUAL_SHARES = {"PER": 0.44, "ORG": 0.28, "LOC": 0.28}
_MOST_TYPE_ODDS = 2.5
# Outside a wiki fewer capitals mark names, so a span needs more than even odds.
_LEAST_CONFIDENCE = 0.6
# Only older models have these. The others make up for them.
_RETIRED_FEATURES = {
    "word_and_shape", "kind_in_company", "suffix_4", "known_as_first", "known_as_last", "known_anywhere",
    "second_left_word", "second_right_word", "third_left_word", "third_right_word", "fourth_right_word",
    "fifth_right_word", "left_suffix", "right_suffix", "shape_in_company", "known_covers", "shapes_after",
    "span_known_in_company",
}  # fmt: skip


def train_tagger(draft: Draft) -> None:
    kb = draft.kb()
    folds = np.asarray(kb.array("article_fold"))
    examples = excerpts(kb, np.flatnonzero(folds == TRAINING))
    names = sum(np.count_nonzero(example.labels[:, 3]) for example in examples)
    if names < _LEAST_NAMES:
        draft.say(
            f"This wiki has too few typed names to train the tagger ({names:,} in the training sample, of the "
            f"{_LEAST_NAMES:,} needed). Names will be found by dictionary alone."
        )
        return
    withheld, tasks = kb.withheld(), _ordinary_tasks(kb)
    classes = _word_classes(draft, withheld, tasks)

    row_bits = (kb.manifest.counts["characters"] // _CHARACTERS_PER_ROW).bit_length()
    learner = Learner(withheld, classes, min(max(row_bits, _ROW_BITS[0]), _ROW_BITS[-1]))
    features = _features(learner.features)
    batches = draft.runner.map(partial(_pretraining_batch, kb), tasks[:_PRETRAINING_TASKS], "Training the tagger")
    _pretrain(learner, features, batches)
    weights = _fit(learner, features, examples, Restyler(examples, kb.language))
    write = partial(_write, draft, features, weights, classes)
    del learner

    write(UNREVISED, {})
    withheld = draft.kb().withheld()
    unseen = excerpts(kb, np.flatnonzero(folds == CALIBRATION))
    unseen += Restyler(unseen, kb.language).examples(len(unseen))
    tagger = Tagger(withheld, open_spotter(withheld, Tokens(kb.language)), WordIndex(withheld))
    write(fit_reviser(tagger, unseen), _type_odds(examples))
    draft.report("tagger", {"training_names": int(names), "words_with_class": int(classes.any(axis=1).sum())})


def _ordinary_tasks(kb: KnowledgeBase) -> list[list[int]]:
    """Runs of the articles that are not withheld, drawn from all over the wiki. A run is cheap to read."""
    rows = np.flatnonzero(np.asarray(kb.array("article_fold")) == ORDINARY)
    characters = kb.manifest.counts["characters"] * len(rows) // len(ArticleStore(kb))
    runs = np.array_split(rows, min(len(rows), characters // _CHARACTERS_PER_TASK + 1))
    Random(0).shuffle(runs)
    return [run.tolist() for run in runs[: _MOST_CHARACTERS // _CHARACTERS_PER_TASK]]


def _word_classes(draft: Draft, kb: KnowledgeBase, tasks: list[list[int]]) -> Array:
    # Only here, since SciPy is slow to import.
    from wikinym.training.tagger_classes import word_classes

    terms = draft.runner.map(partial(read_terms, kb), tasks, "Learning word classes")
    return word_classes(np.concatenate(list(terms)), kb.word_slots)


def _features(names: list[str]) -> list[str]:
    return [name for name in names if name not in _RETIRED_FEATURES]


def _pretraining_batch(kb: KnowledgeBase, rows: list[int]) -> Batch:
    examples = excerpts(kb, rows)
    return _mixed(
        examples, Restyler(examples, kb.language, rows[0]).examples(_RESTYLED_PER_EXCERPT * len(examples) // 2)
    )


def _mixed(examples: list[Example], restyled: Iterable[Example], seed: float = 0) -> Batch:
    batch = [(example, False) for example in examples] + [(example, True) for example in restyled]
    Random(seed).shuffle(batch)
    return batch


def _pretrain(learner: Learner, features: list[str], batches: Iterable[Batch]) -> None:
    """Learn from the text that made the gazetteers. There is far more of it, but they are too often right there."""
    learner.begin(features, _NOISE, is_counted=True)
    for (text, labels), is_restyled in chain.from_iterable(batches):
        learner.learn(text, labels, _PRETRAINING_RATE, is_restyled)


def _fit(learner: Learner, features: list[str], examples: list[Example], restyler: Restyler) -> Array:
    """The weights, averaged over the passes so that they depend less on the order of the examples."""
    learner.begin(features, _NOISE)
    total = np.zeros_like(learner.weights)
    for number, rate in enumerate(_RATES):
        batch = _mixed(examples, restyler.examples(_RESTYLED_PER_EXCERPT * len(examples)), number)
        for part in range(_SNAPSHOTS_PER_PASS):
            for (text, labels), is_restyled in batch[part::_SNAPSHOTS_PER_PASS]:
                learner.learn(text, labels, rate, is_restyled)
            total += learner.scaled_weights()
    return total / (len(_RATES) * _SNAPSHOTS_PER_PASS)


def _type_odds(examples: list[Example]) -> dict[str, float]:
    """The factors that shift the prior of the types from this wiki's to the usual one."""
    names = {text[start:end]: type for text, labels in examples for start, end, _, type in labels.tolist() if type}
    counts = Counter(ENTITY_TYPES[type - 1] for name, type in names.items() if " " not in name)
    total = sum(counts[type] + 1 for type in _USUAL_SHARES)
    odds = {f"odds_of_{type}": share * total / (counts[type] + 1) for type, share in _USUAL_SHARES.items()}
    return {name: round(min(max(value, 1 / _MOST_TYPE_ODDS), _MOST_TYPE_ODDS), 3) for name, value in odds.items()}


def _write(
    draft: Draft,
    features: list[str],
    weights: Array,
    classes: Array,
    revision: dict[str, float],
    odds: dict[str, float],
) -> None:
    unit = np.abs(weights).max() / 127
    arrays = {"weights": np.rint(weights / unit).astype(np.int8), "scales": np.array([unit], "f4"), "classes": classes}
    settings = (
        revision | odds | {"salted_by_position": False, "has_long_tails": True, "least_confidence": _LEAST_CONFIDENCE}
    )
    write_model(draft.folder, MODEL, features + list(revision), arrays, settings)
