"""Fits the ranker's trees, and flattens them into the arrays that linking reads."""

from itertools import product
from typing import Any

import lightgbm
import numpy as np

from wikinym.kb.writing import Array
from wikinym.linking.ranking.features import FEATURE_NAMES, SUPPORTS
from wikinym.linking.ranking.forest import DEPTH, MOST_LOG_ODDS, TREES_AT_ONCE
from wikinym.training.ranker_examples import Examples

_TREES = 12 * TREES_AT_ONCE
# The trees after these are only for the rivals that are still in doubt.
SETTLED_TREES = 4 * TREES_AT_ONCE
_POWER_OF_FAME = 0.1
_SETTINGS = {
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "learning_rate": 0.25,
    "feature_fraction": 0.5,
    "min_data_in_leaf": 40,
    "lambda_l2": 10,
    "max_bin": 63,
    "use_missing": False,
    # The same trees for any number of threads.
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


def _odds(examples: Examples, log_odds: Array) -> tuple[Array, Array, Array]:
    """Each rival's odds, and for each mention their sum and that of the right ones. "No article" has the odds 1."""
    odds, starts = np.exp(np.clip(log_odds, -MOST_LOG_ODDS, MOST_LOG_ODDS)), np.cumsum(examples.sizes) - examples.sizes
    right = np.add.reduceat(odds * examples.right, starts)
    return odds, 1 + np.add.reduceat(odds, starts), np.where(right, right, 1)


def _weights(examples: Examples) -> Array:
    """Editors link the obscure and skip the familiar, so a link to a much linked entity stands for more mentions."""
    links = examples.features[:, FEATURE_NAMES.index("popularity.links")] * examples.right
    weights = (np.maximum.reduceat(links, np.cumsum(examples.sizes) - examples.sizes) + 1) ** _POWER_OF_FAME
    return weights / weights.mean()


def _loss(examples: Examples, log_odds: Array) -> float:
    _, totals, right = _odds(examples, log_odds)
    return float(np.log(totals / right).mean())


def fit(training: Examples, calibration: Examples, features: list[str], threads: int) -> tuple[Array, Array, float]:
    """Return the splits and the values of a `Forest`, and its log loss on the calibration examples."""

    weights = np.repeat(_weights(training), training.sizes)

    def gradients(log_odds: Array, _: object) -> tuple[Array, Array]:
        odds, totals, right = _odds(training, log_odds)
        probabilities = odds / np.repeat(totals, training.sizes)
        targets = odds * training.right / np.repeat(right, training.sizes)
        return weights * (probabilities - targets), weights * np.maximum(probabilities * (1 - probabilities), 1e-4)

    # Saying that more support never counts against a candidate keeps the model sane on text unlike Wikipedia's.
    never_against = [int(name in SUPPORTS or name.endswith("share_of_entity_links")) for name in features]
    settings = _SETTINGS | {"num_threads": threads, "monotone_constraints": never_against}
    columns = [FEATURE_NAMES.index(name) for name in features]
    data = lightgbm.Dataset(training.features.take(columns, axis=1), training.right, params=settings)
    booster = lightgbm.train(settings | {"objective": gradients}, data, _TREES)
    unseen = calibration.features.take(columns, axis=1)
    # On a small wiki, the later trees only learn its examples by heart.
    predictions = {
        count: np.asarray(booster.predict(unseen, num_iteration=count, num_threads=threads))
        for count in range(2 * TREES_AT_ONCE, _TREES + 1, TREES_AT_ONCE)
    }
    count, log_odds = min(predictions.items(), key=lambda item: _loss(calibration, item[1]))
    scale, shift = _calibrate(calibration, log_odds)

    trees = booster.dump_model(num_iteration=count)["tree_info"]
    splits = np.zeros((count, 2**DEPTH), [("feature", "i4"), ("threshold", "f4")])
    values = np.zeros((count, 2 ** (DEPTH + 1)), np.float32)
    for number, tree in enumerate(trees):
        _flatten(tree["tree_structure"], 0, splits[number], values[number])
    values *= scale
    values[0] += shift
    return splits.view(np.uint32).reshape(count, -1, 2), values, round(_loss(calibration, scale * log_odds + shift), 4)


def _calibrate(examples: Examples, log_odds: Array) -> tuple[float, float]:
    """The scale and shift of the log-odds that best predict examples which the trees have not seen."""
    # A search within bounds, since examples that are all easy would ask for infinite certainty.
    grid = product(np.linspace(0.7, 1.3, 13), np.linspace(-0.6, 0.6, 13))
    return min(grid, key=lambda pair: _loss(examples, pair[0] * log_odds + pair[1]))


def _flatten(node: dict[str, Any], place: int, splits: Array, values: Array) -> None:
    """A leaf above the last level is copied down, so that every walk is equally long."""
    values[place] = node.get("leaf_value", node.get("internal_value"))
    if place < 2**DEPTH - 1:
        if "split_feature" in node:
            splits[place] = node["split_feature"], node["threshold"]
        _flatten(node.get("left_child", node), 2 * place + 1, splits, values)
        _flatten(node.get("right_child", node), 2 * place + 2, splits, values)
