"""The tagger's part of the stage `train`."""

from collections import Counter
from functools import partial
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
# A training sample that is smaller than this is made up for by pretraining on twice the difference. Beside a full one,
# pretraining does a little harm.
_ENOUGH_CHARACTERS = 20_000_000
_CHARACTERS_PER_ROW = 256
_ROW_BITS = range(16, 20)
_PRETRAINING_RATE = 0.1
_RATES = (0.18, 0.14, 0.1)
_SNAPSHOTS_PER_PASS = 4
# The order of the examples can move F1 by a point, so the weights of several runs are averaged. They run side by side.
_RUNS = 2
_NOISE = Noise(
    unknown_words=0.1, common_words=0.08, misspelt_words=0.08, unknown_names=0.4, wrong_types=1, dropped_features=0.25
)
_RESTYLED_PER_EXCERPT = 2
# How names of one word divide among these types in short and personal texts. A wiki's are mostly places.
_USUAL_SHARES = {"PER": 0.5, "ORG": 0.25, "LOC": 0.25}
_MOST_TYPE_ODDS = 3
# Outside a wiki fewer capitals mark names, and fewest in letters, so a span needs more than even odds.
_SETTINGS = {
    "least_confidence": 0.55,
    "least_confidence_in_letters": 0.7,
    "has_long_tails": True,
    "salted_by_position": False,
}
# Only older models have these. The others make up for them.
_RETIRED_FEATURES = {
    "word_and_shape", "kind_in_company", "suffix_4", "known_as_first", "known_as_last", "known_anywhere",
    "second_left_word", "second_right_word", "third_left_word", "third_right_word", "fourth_right_word",
    "fifth_right_word", "left_suffix", "right_suffix", "shape_in_company", "known_covers", "shapes_after",
    "span_known_in_company", "left_pair", "right_pair",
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

    features = _features(Learner(withheld, classes, 1).features)
    lacking = max(0, _ENOUGH_CHARACTERS - sum(len(example.text) for example in examples))
    shares = [(seed, tasks[seed::_RUNS][: 2 * lacking // _CHARACTERS_PER_TASK]) for seed in range(_RUNS)]
    runs = draft.runner.map(partial(_run, kb, classes, features, examples), shares, "Training the tagger")
    write = partial(_write, draft, features, np.mean(list(runs), axis=0), classes)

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


def _run(
    kb: KnowledgeBase, classes: Array, features: list[str], examples: list[Example], share: tuple[int, list[list[int]]]
) -> Array:
    """The weights from one seed and its own tasks of pretraining, averaged over the passes."""
    seed, tasks = share
    row_bits = (kb.manifest.counts["characters"] // _CHARACTERS_PER_ROW).bit_length()
    learner = Learner(kb.withheld(), classes, min(max(row_bits, _ROW_BITS[0]), _ROW_BITS[-1]))
    random = Random(seed)
    learner.begin(features, _NOISE, is_counted=True)
    for rows in tasks:
        counted = excerpts(kb, rows)
        restyler = Restyler(counted, kb.language, rows[0])
        _learn(learner, _mixed(counted, restyler, _RESTYLED_PER_EXCERPT / 2, random), _PRETRAINING_RATE)

    learner.begin(features, _NOISE)
    restyler, total = Restyler(examples, kb.language, random.getrandbits(32)), np.zeros_like(learner.weights)
    for rate in _RATES:
        batch = _mixed(examples, restyler, _RESTYLED_PER_EXCERPT, random)
        for part in range(_SNAPSHOTS_PER_PASS):
            _learn(learner, batch[part::_SNAPSHOTS_PER_PASS], rate)
            total += learner.scaled_weights()
    return total / (len(_RATES) * _SNAPSHOTS_PER_PASS)


def _mixed(examples: list[Example], restyler: Restyler, restyled_per_example: float, random: Random) -> Batch:
    batch = [(example, False) for example in examples]
    batch += [(example, True) for example in restyler.examples(int(restyled_per_example * len(examples)))]
    random.shuffle(batch)
    return batch


def _learn(learner: Learner, batch: Batch, rate: float) -> None:
    for (text, labels), is_restyled in batch:
        learner.learn(text, labels, rate, is_restyled)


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
    write_model(draft.folder, MODEL, features + list(revision), arrays, revision | odds | _SETTINGS)
