"""Trains the ranker on the withheld articles."""

from functools import partial

import numpy as np

from wikinym.kb.draft import Draft
from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.models import write_model
from wikinym.kb.store import CALIBRATION, TRAINING
from wikinym.kb.writing import Array
from wikinym.linking.ranking.features import FEATURE_NAMES, LEADS, PROFILE_WORD_FEATURES
from wikinym.training.ranker_examples import Examples, make_examples
from wikinym.training.redirects import train_redirects
from wikinym.training.references import calibrate_references
from wikinym.training.vectors import train_vectors

_FEWEST_ARTICLES = 40
_FEWEST_MENTIONS = 1000
_ARTICLES_PER_TASK = 500
_MOST_ARTICLES = 12_000
# Labels take their types from their entities, so they understate how often the two differ.
_LEAST_TYPE_ODDS = 0.05
# Only a ranker of format 1 reads the words of profiles, which the vectors replace, and leads, which a softmax over the
# rivals does not need.
FEATURES = [name for name in FEATURE_NAMES if name not in PROFILE_WORD_FEATURES + LEADS]


def train_ranker(draft: Draft) -> None:
    calibration_rows, rows = _articles(draft)
    if len(rows) >= _FEWEST_ARTICLES and len(calibration_rows):
        train_vectors(draft)
        train_redirects(draft)
        training, calibration = gather_examples(draft)
        if len(training.sizes) >= _FEWEST_MENTIONS and len(calibration.sizes):
            loss = fit_ranker(draft, training, calibration, FEATURES)
            draft.report(
                "ranker", {"mentions": len(training.sizes), "candidates": len(training.right), "log_loss": loss}
            )
            calibrate_references(draft)
            return
    draft.say("There is too little text to train a ranker, so each name is linked to its most frequent sense.")


def _articles(draft: Draft) -> tuple[Array, Array]:
    """A part of the articles that the tagger has not seen calibrates the scores. The rest shows its real errors."""
    folds = np.asarray(draft.kb().array("article_fold"))
    unseen = np.flatnonzero(folds == CALIBRATION)
    rows = np.concatenate([np.delete(unseen, np.s_[::3]), np.flatnonzero(folds == TRAINING)])
    return unseen[::3], rows[:_MOST_ARTICLES]


def gather_examples(draft: Draft) -> tuple[Examples, Examples]:
    """Those to fit the trees to, and those to calibrate them on."""
    calibration_rows, rows = _articles(draft)
    tasks = [calibration_rows, *np.array_split(rows, -(-len(rows) // _ARTICLES_PER_TASK))]
    calibration, *parts = draft.runner.map(
        partial(make_examples, draft.kb()), [task.tolist() for task in tasks], "Making examples"
    )
    return Examples.joined(parts), calibration


def fit_ranker(draft: Draft, training: Examples, calibration: Examples, features: list[str]) -> float:
    """Store a ranker with these features, and return its log loss."""
    from wikinym.training.ranker_fitting import SETTLED_TREES, fit

    splits, values, loss = fit(training, calibration, features, draft.runner.threads)
    arrays = {"splits": splits, "values": values, "type_odds": _type_odds(training.type_counts.sum(axis=0))}
    write_model(draft.folder, "ranker", features, arrays, {"settled_trees": SETTLED_TREES})
    return loss


def _type_odds(counts: Array) -> Array:
    """For an entity of each type, how much likelier than usual each type of mention is. Only a person is PER."""
    counts = counts[:, 1:] + 1.0
    odds = counts / counts.sum(axis=1, keepdims=True) / (counts.sum(axis=0) / counts.sum()) + _LEAST_TYPE_ODDS
    is_person = np.array(TYPE_NAMES) == "PER"
    return (odds * (is_person[:, None] == is_person[1:])).astype(np.float32)
