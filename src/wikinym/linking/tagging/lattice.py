# cython: language_level=3
"""A semi-Markov CRF over one region of a text: every span that may be a name, and its probability.

A span's score is the sum of its own features and of its tokens'. Tokens outside names score nothing, and neither do
transitions, since the features of a span already see its neighbours.
"""

from typing import Any

import cython
from cython.cimports.libc.math import exp
from cython.cimports.wikinym.linking.tagging import lattice as sizes
from cython.cimports.wikinym.linking.tagging.features import Features
from cython.cimports.wikinym.linking.tagging.lattice import TYPES, Position, Segment
from cython.cimports.wikinym.linking.tagging.survey import (
    ENDS,
    JOINS,
    OPENS_SENTENCE,
    REGION_EDGES,
    STARTS,
    Survey,
    TokenFacts,
)

# With at most this score for each token, the product over a whole region fits into a double.
MOST_PER_TOKEN = cython.declare(cython.float, 20)


class Lattice:
    """After `open` and adding segments, set the `scores` from the `rows`, then call `weigh` and `forward_backward`."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.tokens, self.features = survey, survey.tokens, Features(survey)
        self.positions: Any
        self.segments: Any

    def open(self, first: cython.int, end: cython.int) -> cython.void:
        self.first, self.length, self.count = first, end - first, 0
        index: cython.int
        for index in range(self.length):
            self.features.describe_token(first + index, self.positions[index].rows)
            self.positions[index].outside = 1

    def add_segments(self) -> cython.void:
        """Add, sorted by their first token, the known names and every short span that has a name's outline."""
        if self.survey.is_one_name(self.first, self.first + self.length):
            self.add(self.first, self.first + self.length)
            return
        facts: cython.pointer[TokenFacts] = self.survey.facts
        first: cython.int
        end: cython.int
        for first in range(self.first, self.first + self.length):
            is_open: cython.bint = facts[first].roles & STARTS
            for end in range(first + 1, self.first + self.length + 1):
                last: cython.pointer[TokenFacts] = facts + end - 1
                if (
                    end - first > sizes.LONGEST_UNKNOWN
                    or not last.roles & JOINS
                    or (end - first > 1 and last.roles & OPENS_SENTENCE)
                ):
                    is_open = False
                if not is_open and not last.cover:
                    break
                if (is_open and last.roles & ENDS) or (facts[first].cover and self.survey.spot_of(first, end) >= 0):
                    self.add(first, end)

    def add(self, first: cython.int, end: cython.int) -> cython.void:
        if self.count < sizes.MAX_SEGMENTS:
            segment: cython.pointer[Segment] = self.segments + self.count
            segment.first, segment.end = first - self.first, end - self.first
            self.features.describe_span(first, end, segment.rows)
            self.count += 1

    def weigh(self) -> cython.void:
        number: cython.int
        index: cython.int
        type: cython.int
        for number in range(self.count):
            segment: cython.pointer[Segment] = self.segments + number
            first: cython.pointer[Position] = self.positions + segment.first
            last: cython.pointer[Position] = self.positions + segment.end - 1
            limit: cython.float = MOST_PER_TOKEN * (segment.end - segment.first)
            segment.weight = 0
            for type in range(TYPES):
                score: cython.float = segment.scores[type] + first.scores[TYPES + type] + last.scores[2 * TYPES + type]
                score += first.scores[3 * TYPES + type] if first == last else 0
                for index in range(segment.first, segment.end):
                    score += self.positions[index].scores[type]
                segment.weights[type] = exp(max(-limit, min(limit, score)))
                segment.weight += segment.weights[type]

    def forward_backward(self) -> cython.bint:
        """The forward and backward sums. False if no way through the region has any weight."""
        before = cython.declare(cython.double[REGION_EDGES])
        after = cython.declare(cython.double[REGION_EDGES])
        segment: cython.pointer[Segment] = self.segments
        stop: cython.pointer[Segment] = self.segments + self.count
        index: cython.int
        for index in range(self.length + 1):
            before[index] = index == 0
        for index in range(self.length):
            before[index + 1] += before[index] * self.positions[index].outside
            while segment < stop and segment.first == index:
                before[segment.end] += before[index] * segment.weight
                segment += 1
        total: cython.double = before[self.length]
        if total == 0:
            return False
        after[self.length] = 1
        number: cython.int = self.count - 1
        for index in range(self.length - 1, -1, -1):
            after[index] = after[index + 1] * self.positions[index].outside
            while number >= 0 and self.segments[number].first == index:
                segment = self.segments + number
                after[index] += segment.weight * after[segment.end]
                segment.surroundings = before[index] * after[segment.end] / total
                number -= 1
        return True
