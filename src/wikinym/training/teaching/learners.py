# cython: language_level=3
"""Fits the finder's and the labeller's weights by AdaGrad, with dropout."""

# A memory view is no type that mypy can read.
# mypy: disable-error-code=valid-type

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import expf, sqrtf
from cython.cimports.libc.stdint import int32_t, int64_t, uint8_t, uint64_t
from cython.cimports.wikinym.linking.tagging.lattice import MAX_SEGMENTS, Lattice, Position, Segment
from cython.cimports.wikinym.linking.taught.finder import ALONE, FIRST, INSIDE, LAST, PLACES, set_weight
from cython.cimports.wikinym.linking.taught.labeller import MOST_WIDTH

# A smaller error is not worth an update.
_NEGLIGIBLE = cython.declare(cython.float, 0.002)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _draw(state: cython.pointer[uint64_t]) -> cython.float:
    state[0] = state[0] * cython.cast(uint64_t, 0x5851F42D4C957F2D) + 1
    return (state[0] >> 40) / 16777216.0


@cython.final
@cython.cclass
class BoundsLearner:
    """The arrays are those of `Regions`, with each key replaced by the number of its row of weights."""

    lattice: Lattice
    features: cython.const[int32_t][::1]
    row_ends: cython.const[int64_t][::1]
    sizes: cython.const[int32_t][:, ::1]
    segments: cython.const[int32_t][:, ::1]
    first_rows: cython.const[int64_t][::1]
    first_segments: cython.const[int64_t][::1]
    weights: cython.float[:, ::1]
    squares: cython.float[:, ::1]
    kept: uint8_t[::1]
    state: uint64_t
    rate: cython.float
    unmarked: cython.double

    def __init__(self, regions: Any, features: Any, weights: Any, rate: float, unmarked: float) -> None:
        """`unmarked` is the share of its mentions that a partly labelled text leaves out."""
        self.lattice = Lattice.__new__(Lattice)
        sizes = np.frombuffer(regions.sizes, np.int32).reshape(-1, 3)
        self.features, self.sizes = features, sizes
        self.row_ends = np.concatenate([[0], regions.row_ends]).astype(np.int64)
        self.segments = np.frombuffer(regions.segments, np.int32).reshape(-1, 3)
        self.first_rows = np.concatenate([[0], np.cumsum(sizes[:, 0] + sizes[:, 1])]).astype(np.int64)
        self.first_segments = np.concatenate([[0], np.cumsum(sizes[:, 1])]).astype(np.int64)
        self.weights, self.squares = weights, np.ones_like(weights)
        self.kept, self.rate, self.unmarked = np.ones(len(features), np.uint8), rate, unmarked

    def learn(self, order: cython.const[int64_t][::1], dropout: cython.float) -> None:
        index: cython.Py_ssize_t
        for index in range(order.shape[0]):
            self._learn_region(order[index], dropout)

    @cython.cfunc
    def _learn_region(self, region: cython.Py_ssize_t, dropout: cython.float) -> cython.int:
        errors = cython.declare(cython.double[MAX_SEGMENTS])
        tokens: cython.pointer[Position] = self.lattice.positions
        length: cython.int = self.sizes[region, 0]
        first_row: int64_t = self.first_rows[region]
        self.lattice.length, self.lattice.count = length, self.sizes[region, 1]
        index: cython.int
        number: cython.int
        segment: cython.pointer[Segment]
        for index in range(length):
            self._sum(first_row + index, tokens[index].scores, PLACES, dropout)
            tokens[index].outside = 1
        for number in range(self.lattice.count):
            segment = self.lattice.segments + number
            segment.first = self.segments[self.first_segments[region] + number, 0]
            segment.end = self.segments[self.first_segments[region] + number, 1]
            score = cython.declare(cython.float)
            self._sum(first_row + length + number, cython.address(score), 1, dropout)
            set_weight(self.lattice, segment, score)
        self.lattice.forward_backward()
        for number in range(self.lattice.count):
            errors[number] = -self.lattice.segments[number].weight * self.lattice.segments[number].surroundings
        self._keep_to_marks(region)
        self.lattice.forward_backward()
        for index in range(length):
            for number in range(PLACES):
                tokens[index].scores[number] = 0
        for number in range(self.lattice.count):
            segment = self.lattice.segments + number
            error: cython.float = errors[number] + segment.weight * segment.surroundings
            tokens[segment.first].scores[FIRST] += error
            tokens[segment.end - 1].scores[LAST] += error
            tokens[segment.first].scores[ALONE] += error if segment.end - segment.first == 1 else 0
            for index in range(segment.first, segment.end):
                tokens[index].scores[INSIDE] += error
            self._update(first_row + length + number, 0, error)
        for index in range(length):
            for number in range(PLACES):
                self._update(first_row + index, number, tokens[index].scores[number])
        return 0

    @cython.cfunc
    def _keep_to_marks(self, region: cython.Py_ssize_t) -> cython.int:
        """Leave only the ways through the lattice that the labels allow."""
        number: cython.int
        for number in range(self.lattice.count):
            segment: cython.pointer[Segment] = self.lattice.segments + number
            state: cython.int = self.segments[self.first_segments[region] + number, 2]
            if state == 1:
                segment.weight, self.lattice.positions[segment.first].outside = 1, 0
            else:
                segment.weight *= self.unmarked if state == 0 and self.sizes[region, 2] else 0
        return 0

    @cython.cfunc
    @cython.inline
    def _sum(self, row: int64_t, sums: cython.p_float, width: cython.int, dropout: cython.float) -> cython.int:
        place: int64_t
        column: cython.int
        for column in range(width):
            sums[column] = 0
        for place in range(self.row_ends[row], self.row_ends[row + 1]):
            self.kept[place] = _draw(cython.address(self.state)) >= dropout
            amount: cython.float = self.kept[place] / (1 - dropout)
            for column in range(width):
                sums[column] += amount * self.weights[self.features[place], column]
        return 0

    @cython.cfunc
    @cython.inline
    def _update(self, row: int64_t, column: cython.int, error: cython.float) -> cython.int:
        if abs(error) < _NEGLIGIBLE:
            return 0
        place: int64_t
        for place in range(self.row_ends[row], self.row_ends[row + 1]):
            feature: int32_t = self.features[place]
            step: cython.float = error * self.kept[place]
            self.squares[feature, column] += step * step
            self.weights[feature, column] += self.rate * step / sqrtf(self.squares[feature, column])
        return 0


@cython.final
@cython.cclass
class LabelLearner:
    """A softmax over the labels. `bounds` has for each mention: its first feature, its entity's first, and its end."""

    features: cython.const[int32_t][::1]
    amounts: cython.const[cython.float][::1]
    bounds: cython.const[int64_t][:, ::1]
    labels: cython.const[int64_t][::1]
    weights: cython.float[:, ::1]
    squares: cython.float[::1]
    kept: cython.float[::1]
    state: uint64_t
    rate: cython.float

    def __init__(self, features: Any, amounts: Any, bounds: Any, labels: Any, weights: Any, rate: float) -> None:
        self.features, self.amounts, self.bounds, self.labels, self.rate = features, amounts, bounds, labels, rate
        self.weights, self.squares = weights, np.ones(len(weights), np.float32)
        self.kept = np.zeros(len(features), np.float32)

    def learn(self, order: cython.const[int64_t][::1], dropout: cython.float, unlinked: cython.float) -> None:
        """A share of the mentions are taken as `unlinked`, so that words and context learn to do without an entity."""
        errors = cython.declare(cython.float[MOST_WIDTH])
        count: cython.int = self.weights.shape[1]
        index: cython.Py_ssize_t
        place: int64_t
        label: cython.int
        row: cython.p_float
        for index in range(order.shape[0]):
            mention: int64_t = order[index]
            end: int64_t = self.bounds[mention, 1 if _draw(cython.address(self.state)) < unlinked else 2]
            for label in range(count):
                errors[label] = 0
            for place in range(self.bounds[mention, 0], end):
                self.kept[place] = self.amounts[place] * (_draw(cython.address(self.state)) >= dropout) / (1 - dropout)
                row = cython.address(self.weights[self.features[place], 0])
                for label in range(count):
                    errors[label] += self.kept[place] * row[label]
            length: cython.float = _turn_into_errors(errors, count, self.labels[mention])
            for place in range(self.bounds[mention, 0], end if length > _NEGLIGIBLE * _NEGLIGIBLE else 0):
                feature: int32_t = self.features[place]
                self.squares[feature] += length * self.kept[place] * self.kept[place]
                step: cython.float = self.rate * self.kept[place] / sqrtf(self.squares[feature])
                row = cython.address(self.weights[feature, 0])
                for label in range(count):
                    row[label] += step * errors[label]


@cython.cfunc
@cython.exceptval(check=False)
def _turn_into_errors(scores: cython.p_float, count: cython.int, right: cython.int) -> cython.float:
    """Returns their sum of squares."""
    highest: cython.float = scores[0]
    total: cython.float = 0
    squares: cython.float = 0
    label: cython.int
    for label in range(count):
        highest = max(highest, scores[label])
    for label in range(count):
        scores[label] = expf(scores[label] - highest)
        total += scores[label]
    for label in range(count):
        scores[label] = (label == right) - scores[label] / total
        squares += scores[label] * scores[label]
    return squares
