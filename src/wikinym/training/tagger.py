"""The tagger's part of the stage `train`."""

from random import Random

import numpy as np

from wikinym.corpus.labeller import LABELLED_STATE
from wikinym.kb.draft import Draft
from wikinym.kb.models import write_model
from wikinym.kb.store import CALIBRATION, TRAINING, KnowledgeBase
from wikinym.kb.words import WordIndex
from wikinym.linking.tagging.tagger import MODEL, Tagger
from wikinym.spotting.spotter import open_spotter
from wikinym.text.tokens import Tokens
from wikinym.training.tagger_examples import Example, Restyler, excerpts
from wikinym.training.tagger_learner import Learner

# With fewer typed names than this, the dictionary alone does better.
_LEAST_NAMES = 2000
_RATES = (0.12, 0.1, 0.06, 0.04)
_RESTYLED_SHARE = 1.5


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
    features, weights = _fit(kb.withheld(), examples)
    unit = np.abs(weights).max() / 127

    def write(slope: float, intercept: float) -> None:
        scales = np.array([unit, slope, intercept], np.float32)
        arrays = {"weights": np.rint(weights / unit).astype(np.int8), "scales": scales}
        write_model(draft.folder, MODEL, features, arrays, {"salted_by_position": False})

    write(1, 0)
    held_back = excerpts(kb, np.flatnonzero(folds == CALIBRATION))
    confidences, right = _outcomes(draft.kb().withheld(), held_back)
    write(*_calibration(confidences, right))
    draft.report("tagger", {"training_names": int(names), "calibration_names": len(right)})


def _fit(kb: KnowledgeBase, examples: list[Example]) -> tuple[list[str], np.ndarray]:
    learner, restyler, random = Learner(kb), Restyler(examples, kb.language.corpus), Random(0)
    for rate in _RATES:
        restyled = restyler.examples(int(_RESTYLED_SHARE * len(examples)))
        epoch = [(example, False) for example in examples] + [(example, True) for example in restyled]
        random.shuffle(epoch)
        for (text, labels), misspell in epoch:
            learner.learn(text, labels, rate, misspell)
    return learner.features, learner.scaled_weights()


def _outcomes(kb: KnowledgeBase, examples: list[Example]) -> tuple[np.ndarray, np.ndarray]:
    """The confidence of each span that the labels can judge, and whether it is a name."""
    tagger = Tagger(kb, open_spotter(kb, Tokens(kb.language)), WordIndex(kb))
    outcomes = []
    for text, labels in examples:
        rows = labels.tolist()
        names = {(start, end) for start, end, state, _ in rows if state == LABELLED_STATE}
        doubts = [(start, end) for start, end, state, _ in rows if state != LABELLED_STATE]
        for start, end, _, confidence in tagger.find(text):
            if (start, end) in names or not any(start < last and first < end for first, last in doubts):
                outcomes.append((confidence, (start, end) in names))
    confidences, right = np.array(outcomes).reshape(-1, 2).T
    return confidences, right


def _calibration(confidences: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Platt's slope and intercept, by Newton's method. A prior holds them near 1 and 0 where there are few spans."""
    inputs = np.column_stack([np.log(confidences / (1 - confidences)), np.ones(len(right))])
    prior, strength = np.array([1.0, 0.0]), 10
    fitted = prior.copy()
    for _ in range(20):
        predicted = 1 / (1 + np.exp(-inputs @ fitted))
        gradient = inputs.T @ (predicted - right) + strength * (fitted - prior)
        curvature = (inputs.T * predicted * (1 - predicted)) @ inputs + strength * np.eye(2)
        fitted -= np.clip(np.linalg.solve(curvature, gradient), -0.5, 0.5)
    return fitted
