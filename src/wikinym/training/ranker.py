"""Trains the ranker on the withheld articles."""

from functools import partial

import numpy as np

from wikinym.kb.draft import Draft
from wikinym.kb.store import CALIBRATION, TRAINING
from wikinym.kb.writing import write_array
from wikinym.training.ranker_examples import Examples, make_examples

_FEWEST_ARTICLES = 40
_FEWEST_MENTIONS = 3000
_ARTICLES_PER_TASK = 500
_MOST_ARTICLES = 12_000


def train_ranker(draft: Draft) -> None:
    kb = draft.kb()
    folds = np.asarray(kb.array("article_fold"))
    others = np.flatnonzero(folds == CALIBRATION)
    # A part of the articles that the tagger has not seen calibrates the scores, and the rest shows its real errors.
    calibration_rows, unseen_rows = others[::3], np.delete(others, np.s_[::3])
    rows = np.concatenate([unseen_rows, np.flatnonzero(folds == TRAINING)])[:_MOST_ARTICLES]
    if len(rows) >= _FEWEST_ARTICLES:
        tasks = [calibration_rows, *np.array_split(rows, -(-len(rows) // _ARTICLES_PER_TASK))]
        calibration, *parts = draft.runner.map(
            partial(make_examples, kb), [task.tolist() for task in tasks], "Making examples"
        )
        training = Examples.joined(parts)
        if len(training.sizes) >= _FEWEST_MENTIONS and len(calibration.sizes):
            from wikinym.training.ranker_fitting import fit

            splits, values, loss = fit(training, calibration, draft.runner.threads)
            write_array(draft.folder, "ranker_values", values)
            write_array(draft.folder, "ranker_splits", splits)
            draft.report(
                "ranker", {"mentions": len(training.sizes), "candidates": len(training.right), "log_loss": loss}
            )
            return
    draft.say("There is too little text to train a ranker, so each name is linked to its most frequent sense.")
