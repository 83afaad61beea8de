# cython: language_level=3
"""A semi-Markov CRF over one region of a text: every span that may be a name, and its probability.

A span's score is the sum of its own features and of its tokens'. Tokens outside names score nothing, and neither do
transitions, since the features of a span already see its neighbours.
"""

from typing import Any

import cython
from cython.cimports.libc.math import exp
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.wikinym.linking.tagging import lattice as sizes
from cython.cimports.wikinym.linking.tagging.features import describe_span, describe_token, spot_of
from cython.cimports.wikinym.linking.tagging.lattice import TYPES, Candidate, Position
from cython.cimports.wikinym.linking.tagging.survey import (
    ENDS,
    JOINS,
    OPENS_SENTENCE,
    REGION_EDGES,
    STARTS,
    Clue,
    Survey,
)
from cython.cimports.wikinym.text.hashing import prefetch

# With at most this score for each token, the product over a whole region fits into a double.
MOST_PER_TOKEN = cython.declare(cython.float, 20)


class Lattice:
    """After `open` and adding candidates, the caller sets the `scores` from the `rows`, then weighs and spreads."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.tokens = survey, survey.tokens
        self.weights = cython.NULL
        self.positions: Any
        self.candidates: Any

    def open(self, first: cython.int, end: cython.int) -> cython.void:
        self.first, self.length, self.count = first, end - first, 0
        index: cython.int
        for index in range(self.length):
            describe_token(self.survey, first + index, self.positions[index].rows)
            self.positions[index].outside = 1
            self._prefetch_rows(self.positions[index].rows, sizes.TOKEN_FEATURES)

    def add_candidates(self) -> cython.void:
        """Add, sorted by their first token, the known names and every short span that has a name's outline."""
        clues: cython.pointer[Clue] = self.survey.clues
        first: cython.int
        end: cython.int
        for first in range(self.first, self.first + self.length):
            is_open: cython.bint = clues[first].roles & STARTS
            for end in range(first + 1, self.first + self.length + 1):
                last: cython.pointer[Clue] = clues + end - 1
                if (
                    end - first > sizes.LONGEST_UNKNOWN
                    or not last.roles & JOINS
                    or (end - first > 1 and last.roles & OPENS_SENTENCE)
                ):
                    is_open = False
                if not is_open and not last.cover:
                    break
                if (is_open and last.roles & ENDS) or (clues[first].cover and spot_of(self.survey, first, end) >= 0):
                    self.add(first, end)

    def add(self, first: cython.int, end: cython.int) -> cython.void:
        if self.count < sizes.MAX_CANDIDATES:
            candidate: cython.pointer[Candidate] = self.candidates + self.count
            candidate.first, candidate.end = first - self.first, end - self.first
            describe_span(self.survey, first, end, candidate.rows)
            self._prefetch_rows(candidate.rows, sizes.SPAN_FEATURES)
            self.count += 1

    def _prefetch_rows(self, rows: cython.pointer[uint32_t], count: cython.int) -> cython.void:
        feature: cython.int
        if self.weights:
            for feature in range(count):
                prefetch(self.weights + rows[feature] * sizes.WIDTH)

    def weigh(self) -> cython.void:
        number: cython.int
        index: cython.int
        type: cython.int
        for number in range(self.count):
            candidate: cython.pointer[Candidate] = self.candidates + number
            first: cython.pointer[Position] = self.positions + candidate.first
            last: cython.pointer[Position] = self.positions + candidate.end - 1
            limit: cython.float = MOST_PER_TOKEN * (candidate.end - candidate.first)
            candidate.weight = 0
            for type in range(TYPES):
                score: cython.float = (
                    candidate.scores[type] + first.scores[TYPES + type] + last.scores[2 * TYPES + type]
                )
                score += first.scores[3 * TYPES + type] if first == last else 0
                for index in range(candidate.first, candidate.end):
                    score += self.positions[index].scores[type]
                candidate.weights[type] = exp(max(-limit, min(limit, score)))
                candidate.weight += candidate.weights[type]

    def spread(self) -> cython.bint:
        """The forward and backward sums. False if no way through the region has any weight."""
        before = cython.declare(cython.double[REGION_EDGES])
        after = cython.declare(cython.double[REGION_EDGES])
        candidate: cython.pointer[Candidate] = self.candidates
        stop: cython.pointer[Candidate] = self.candidates + self.count
        index: cython.int
        for index in range(self.length + 1):
            before[index] = index == 0
        for index in range(self.length):
            before[index + 1] += before[index] * self.positions[index].outside
            while candidate < stop and candidate.first == index:
                before[candidate.end] += before[index] * candidate.weight
                candidate += 1
        total: cython.double = before[self.length]
        if total == 0:
            return False
        after[self.length] = 1
        number: cython.int = self.count - 1
        for index in range(self.length - 1, -1, -1):
            after[index] = after[index + 1] * self.positions[index].outside
            while number >= 0 and self.candidates[number].first == index:
                candidate = self.candidates + number
                after[index] += candidate.weight * after[candidate.end]
                candidate.surroundings = before[index] * after[candidate.end] / total
                number -= 1
        return True
