# cython: language_level=3
# mypy: disable-error-code="valid-type"
"""Multinomial logistic regression over hashed features: scoring, and fitting by AdaGrad."""

from typing import Any, NamedTuple

import cython
import numpy as np
from cython.cimports.libc.math import expf, powf, sqrtf

from wikinym.classification.features import FEATURE_COUNT

_CLASSES = cython.declare(cython.Py_ssize_t, 5)
# At a half, all vectors would be equally long, and many links would prove no more than one.
_LENGTH_POWER = cython.declare(cython.float, 0.4)


class Vectors(NamedTuple):
    """Sparse rows. Those of row `i` lie between `offsets[i]` and `offsets[i + 1]`."""

    offsets: Any
    features: Any
    values: Any


def new_weights() -> Any:
    """A row holds a weight for each class, then the sum of its squared gradients."""
    return np.zeros((FEATURE_COUNT, _CLASSES + 1), np.float32)


def vectors_of(offsets: cython.const[cython.int][::1], features: cython.const[cython.int][::1]) -> Vectors:
    """A vector for each list, in which a feature has the root of its count, and which grows only slowly with the list.

    What all links have in common, such as a capital letter, says which class is usual and nothing else. Were it added
    up link by link, the most linked entities would be the surest members of that class.
    """
    # By feature: one past the place where it was last put.
    places: cython.int[::1] = np.zeros(FEATURE_COUNT, np.int32)
    ends: cython.int[::1] = np.zeros(offsets.shape[0], np.int32)
    distinct: cython.int[::1] = np.empty(features.shape[0], np.int32)
    values: cython.float[::1] = np.empty(features.shape[0], np.float32)
    size: cython.int = 0
    row: cython.Py_ssize_t
    position: cython.Py_ssize_t
    for row in range(offsets.shape[0] - 1):
        for position in range(offsets[row], offsets[row + 1]):
            feature: cython.int = features[position]
            if places[feature] <= ends[row]:
                distinct[size], values[size] = feature, 0
                size += 1
                places[feature] = size
            values[places[feature] - 1] += 1
        ends[row + 1] = size
        scale: cython.float = powf(offsets[row + 1] - offsets[row], -_LENGTH_POWER)
        for position in range(ends[row], size):
            values[position] = sqrtf(values[position]) * scale
    return Vectors(np.asarray(ends), np.asarray(distinct)[:size], np.asarray(values)[:size])


def scores_of(weights: cython.const[cython.float][:, ::1], vectors: Vectors) -> Any:
    """A row of class scores for each vector."""
    offsets = cython.declare(cython.const[cython.int][::1], vectors.offsets)
    features = cython.declare(cython.const[cython.int][::1], vectors.features)
    values = cython.declare(cython.const[cython.float][::1], vectors.values)
    scores: cython.float[:, ::1] = np.zeros((offsets.shape[0] - 1, _CLASSES), np.float32)
    row: cython.Py_ssize_t
    for row in range(scores.shape[0]):
        _sum_weights(weights, features, values, offsets[row], offsets[row + 1], cython.address(scores[row, 0]))
    return np.asarray(scores)


def fit_steps(
    weights: cython.float[:, ::1],
    vectors: Vectors,
    examples: cython.const[cython.int][::1],
    labels: cython.const[cython.uchar][::1],
    importances: cython.const[cython.float][::1],
    rate: cython.float,
    damping: cython.float,
) -> None:
    """Take one step for each of the vectors named by `examples`, towards the classes of its label.

    `importances` has a weight for each vector. `damping` keeps a rare feature from learning much from its few examples.
    """
    offsets = cython.declare(cython.const[cython.int][::1], vectors.offsets)
    features = cython.declare(cython.const[cython.int][::1], vectors.features)
    values = cython.declare(cython.const[cython.float][::1], vectors.values)
    gradient = cython.declare(cython.float[5])
    column: cython.Py_ssize_t
    position: cython.Py_ssize_t
    index: cython.Py_ssize_t
    for index in range(examples.shape[0]):
        example: cython.Py_ssize_t = examples[index]
        start: cython.Py_ssize_t = offsets[example]
        end: cython.Py_ssize_t = offsets[example + 1]
        _sum_weights(weights, features, values, start, end, gradient)
        highest: cython.float = max(gradient[0], gradient[1], gradient[2], gradient[3], gradient[4])
        total: cython.float = 0
        allowed: cython.float = 0
        label: cython.int = labels[example]
        for column in range(5):
            gradient[column] = expf(gradient[column] - highest) + 1e-20
            total += gradient[column]
            allowed += gradient[column] * (label >> column & 1)
        squared: cython.float = 0
        for column in range(5):
            gradient[column] *= (1 / total - (label >> column & 1) / allowed) * importances[example]
            squared += gradient[column] * gradient[column]
        if squared < 2e-5:
            continue
        for position in range(start, end):
            feature: cython.Py_ssize_t = features[position]
            value: cython.float = values[position]
            weights[feature, 5] += squared * value * value
            step: cython.float = rate * value / sqrtf(damping + weights[feature, 5])
            for column in range(5):
                weights[feature, column] -= step * gradient[column]


@cython.cfunc
@cython.inline
def _sum_weights(
    weights: cython.const[cython.float][:, ::1],
    features: cython.const[cython.int][::1],
    values: cython.const[cython.float][::1],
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
            total[column] += weights[features[position], column] * values[position]
