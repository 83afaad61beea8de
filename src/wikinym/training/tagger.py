"""The tagger's part of the stage `train`."""

from collections.abc import Iterable
from functools import partial
from random import Random

import numpy as np

from wikinym.kb.articles import ArticleStore
from wikinym.kb.draft import Draft
from wikinym.kb.models import write_model
from wikinym.kb.store import CALIBRATION, ORDINARY, TRAINING, KnowledgeBase
from wikinym.kb.words import WordIndex
from wikinym.kb.writing import Array
from wikinym.linking.tagging.tagger import MODEL, Tagger
from wikinym.spotting.spotter import open_spotter
from wikinym.text.tokens import Tokens
from wikinym.training.tagger_classes import word_classes
from wikinym.training.tagger_examples import Example, excerpts
from wikinym.training.tagger_learner import Learner, Noise
from wikinym.training.tagger_revision import UNREVISED, fit_reviser
from wikinym.training.tagger_styles import Restyler
from wikinym.training.tagger_terms import read_terms

# With fewer typed names than this, the dictionary alone does better.
_LEAST_NAMES = 2000
# Of the articles that are not withheld, so that training takes as long for any wiki.
_MOST_CHARACTERS = 150_000_000
_CHARACTERS_PER_TASK = 2_000_000
_CHARACTERS_PER_ROW = 256
_ROW_BITS = range(16, 20)
_PRETRAINING_RATE = 0.1
_PRETRAINING_NOISE = Noise(
    unknown_words=0.1, common_words=0.03, misspelt_words=0, unknown_names=0, dropped_features=0.1
)
_RATES = (0.1, 0.07, 0.04)
_NOISE = Noise(unknown_words=0.15, common_words=0.03, misspelt_words=0.08, unknown_names=0.4, dropped_features=0.25)
_RESTYLED_PER_EXCERPT = 2
# Outside a wiki fewer capitals mark names, so a span needs more than even odds.
_LEAST_CONFIDENCE = 0.6
# Only older models have these. The others make up for them.
_RETIRED_FEATURES = {
    "word_and_shape", "kind_in_company", "suffix_4", "known_as_first", "known_as_last", "known_anywhere",
    "second_left_word", "second_right_word", "third_left_word", "third_right_word", "fourth_right_word",
    "fifth_right_word", "left_suffix", "right_suffix", "left_word_and_kind", "right_word_and_kind",
    "span_known_types", "span_known_in_company", "prefix_5", "suffix_5",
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
    terms = draft.runner.map(partial(read_terms, withheld), tasks, "Learning word classes")
    classes = word_classes(np.concatenate(list(terms)), len(kb.array("word_rows")) // 4)

    row_bits = (kb.manifest.counts["characters"] // _CHARACTERS_PER_ROW).bit_length()
    learner = Learner(withheld, classes, min(max(row_bits, _ROW_BITS[0]), _ROW_BITS[-1]))
    features = [name for name in learner.features if name not in _RETIRED_FEATURES]
    _pretrain(learner, features, draft.runner.map(partial(excerpts, withheld), tasks, "Training the tagger"))
    _fit(learner, features, examples, Restyler(examples, kb.language.corpus))
    write = partial(_write, draft, features, learner.scaled_weights(), classes)
    del learner

    write(UNREVISED)
    withheld = draft.kb().withheld()
    unseen = excerpts(kb, np.flatnonzero(folds == CALIBRATION))
    unseen += Restyler(unseen, kb.language.corpus).examples(len(unseen))
    write(fit_reviser(Tagger(withheld, open_spotter(withheld, Tokens(kb.language)), WordIndex(withheld)), unseen))
    draft.report("tagger", {"training_names": int(names), "words_with_class": int(classes.any(axis=1).sum())})


def _ordinary_tasks(kb: KnowledgeBase) -> list[list[int]]:
    """Runs of the articles that are not withheld, drawn from all over the wiki. A run is cheap to read."""
    rows = np.flatnonzero(np.asarray(kb.array("article_fold")) == ORDINARY)
    characters = kb.manifest.counts["characters"] * len(rows) // len(ArticleStore(kb))
    runs = np.array_split(rows, characters // _CHARACTERS_PER_TASK + 1)
    Random(0).shuffle(runs)
    return [run.tolist() for run in runs[: _MOST_CHARACTERS // _CHARACTERS_PER_TASK]]


def _pretrain(learner: Learner, features: list[str], batches: Iterable[list[Example]]) -> None:
    """Learn words and contexts from much text. It is in the gazetteers, so the features that read them are left out."""
    learner.begin([name for name in features if "known" not in name], _PRETRAINING_NOISE, is_counted=True)
    random = Random(0)
    for batch in batches:
        random.shuffle(batch)
        for text, labels in batch:
            learner.learn(text, labels, _PRETRAINING_RATE, False)


def _fit(learner: Learner, features: list[str], examples: list[Example], restyler: Restyler) -> None:
    learner.begin(features, _NOISE)
    random = Random(0)
    for rate in _RATES:
        restyled = restyler.examples(_RESTYLED_PER_EXCERPT * len(examples))
        epoch = [(example, False) for example in examples] + [(example, True) for example in restyled]
        random.shuffle(epoch)
        for (text, labels), misspell in epoch:
            learner.learn(text, labels, rate, misspell)


def _write(draft: Draft, features: list[str], weights: Array, classes: Array, revision: dict[str, float]) -> None:
    unit = np.abs(weights).max() / 127
    arrays = {"weights": np.rint(weights / unit).astype(np.int8), "scales": np.float32([unit]), "classes": classes}
    settings = revision | {"salted_by_position": False, "least_confidence": _LEAST_CONFIDENCE}
    write_model(draft.folder, MODEL, features + list(revision), arrays, settings)
