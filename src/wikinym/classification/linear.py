# cython: language_level=3
# mypy: disable-error-code="valid-type"
"""Multinomial logistic regression over hashed features: scoring, and fitting by AdaGrad."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp, sqrt

_CLASSES = cython.declare(cython.Py_ssize_t, 5)


def new_table(row_count: int) -> Any:
    """A row of weights or scores holds a value for each class, then a total: of squared gradients, or of features."""
    return np.zeros((row_count, _CLASSES + 1), np.float32)


def add_scores(
    weights: cython.const[cython.float][:, ::1],
    offsets: cython.const[cython.int][::1],
    features: cython.const[cython.int][::1],
    owners: cython.const[cython.int][::1],
    scores: cython.float[:, ::1],
) -> None:
    """Add the weights and the number of each list's features to the row of `scores` that owns the list."""
    total = cython.declare(cython.float[5])
    row: cython.Py_ssize_t
    column: cython.Py_ssize_t
    for row in range(owners.shape[0]):
        _sum_weights(weights, features, offsets[row], offsets[row + 1], total)
        for column in range(5):
            scores[owners[row], column] += total[column]
        scores[owners[row], 5] += offsets[row + 1] - offsets[row]


def fit_steps(
    weights: cython.float[:, ::1],
    offsets: cython.const[cython.int][::1],
    features: cython.const[cython.int][::1],
    examples: cython.const[cython.int][::1],
    labels: cython.const[cython.uchar][::1],
    importances: cython.const[cython.float][::1],
    rate: cython.float,
    damping: cython.float,
) -> None:
    """Take one step for each of the lists named by `examples`, towards the classes of its label.

    `importances` weighs the examples by label. A list's score is the sum of its weights over the root of its
    length. `damping` keeps a rare feature from learning much from its few examples.
    """
    gradient = cython.declare(cython.float[5])
    column: cython.Py_ssize_t
    position: cython.Py_ssize_t
    index: cython.Py_ssize_t
    for index in range(examples.shape[0]):
        example: cython.Py_ssize_t = examples[index]
        start: cython.Py_ssize_t = offsets[example]
        end: cython.Py_ssize_t = offsets[example + 1]
        if start == end:
            continue
        scale: cython.float = 1 / sqrt(end - start)
        _sum_weights(weights, features, start, end, gradient)
        highest: cython.float = max(gradient[0], gradient[1], gradient[2], gradient[3], gradient[4])
        total: cython.float = 0
        allowed: cython.float = 0
        label: cython.int = labels[example]
        for column in range(5):
            gradient[column] = exp((gradient[column] - highest) * scale) + 1e-20
            total += gradient[column]
            allowed += gradient[column] * (label >> column & 1)
        squared: cython.float = 0
        for column in range(5):
            gradient[column] = (
                gradient[column] * (1 / total - (label >> column & 1) / allowed) * scale * importances[label]
            )
            squared += gradient[column] * gradient[column]
        if squared < 1e-6:
            continue
        for position in range(start, end):
            feature: cython.Py_ssize_t = features[position]
            weights[feature, 5] += squared
            step: cython.float = rate / sqrt(damping + weights[feature, 5])
            for column in range(5):
                weights[feature, column] -= step * gradient[column]


@cython.cfunc
@cython.inline
def _sum_weights(
    weights: cython.const[cython.float][:, ::1],
    features: cython.const[cython.int][::1],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    total: cython.p_float,
) -> cython.void:
    column: cython.Py_ssize_t
    position: cython.Py_ssize_t
    for column in range(5):
        total[column] = 0
    for position in range(start, end):
        for column in range(5):
            total[column] += weights[features[position], column]
