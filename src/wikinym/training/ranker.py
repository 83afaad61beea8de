"""Trains the ranker on the withheld articles."""

from functools import partial

import numpy as np

from wikinym.kb.draft import Draft
from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.models import write_model
from wikinym.kb.store import CALIBRATION, TRAINING
from wikinym.kb.writing import Array
from wikinym.linking.ranking.features import FEATURE_NAMES
from wikinym.training.ranker_examples import Examples, make_examples
from wikinym.training.redirects import train_redirects
from wikinym.training.references import calibrate_references
from wikinym.training.vectors import train_vectors

_FEWEST_ARTICLES = 40
_FEWEST_MENTIONS = 3000
_ARTICLES_PER_TASK = 500
_MOST_ARTICLES = 12_000
# Labels take their types from their entities, so they understate how often the two differ.
_LEAST_TYPE_ODDS = 0.05
_TOO_LITTLE = "There is too little text to train a ranker, so each name is linked to its most frequent sense."


def train_ranker(draft: Draft) -> None:
    kb = draft.kb()
    folds = np.asarray(kb.array("article_fold"))
    others = np.flatnonzero(folds == CALIBRATION)
    # A part of the articles that the tagger has not seen calibrates the scores, and the rest shows its real errors.
    calibration_rows, unseen_rows = others[::3], np.delete(others, np.s_[::3])
    rows = np.concatenate([unseen_rows, np.flatnonzero(folds == TRAINING)])[:_MOST_ARTICLES]
    if len(rows) < _FEWEST_ARTICLES or not len(calibration_rows):
        draft.say(_TOO_LITTLE)
        return
    train_vectors(draft)
    train_redirects(draft)
    tasks = [calibration_rows, *np.array_split(rows, -(-len(rows) // _ARTICLES_PER_TASK))]
    calibration, *parts = draft.runner.map(
        partial(make_examples, draft.kb()), [task.tolist() for task in tasks], "Making examples"
    )
    training = Examples.joined(parts)
    del parts
    if len(training.sizes) < _FEWEST_MENTIONS or not len(calibration.sizes):
        draft.say(_TOO_LITTLE)
        return
    from wikinym.training.ranker_fitting import fit

    splits, values, loss = fit(training, calibration, draft.runner.threads)
    arrays = {"splits": splits, "values": values, "type_odds": _type_odds(training.type_counts.sum(axis=0))}
    write_model(draft.folder, "ranker", FEATURE_NAMES, arrays)
    draft.report("ranker", {"mentions": len(training.sizes), "candidates": len(training.right), "log_loss": loss})
    calibrate_references(draft)


def _type_odds(counts: Array) -> Array:
    """For an entity of each type, how much likelier than usual each type of mention is. Only a person is PER."""
    counts = counts[:, 1:] + 1.0
    odds = counts / counts.sum(axis=1, keepdims=True) / (counts.sum(axis=0) / counts.sum()) + _LEAST_TYPE_ODDS
    is_person = np.array(TYPE_NAMES) == "PER"
    return (odds * (is_person[:, None] == is_person[1:])).astype(np.float32)
