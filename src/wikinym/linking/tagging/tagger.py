# cython: language_level=3
"""Finds names, known or not, and gives each a type in its context."""

import cython
from cython.cimports.libc.stdint import int8_t, int16_t
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.spans import Span, SpanList
from cython.cimports.wikinym.linking.tagging.facts import IMPERSONAL, LOWER
from cython.cimports.wikinym.linking.tagging.lattice import (
    TYPES,
    WIDTH,
    Lattice,
    Position,
    Segment,
    length_column,
)
from cython.cimports.wikinym.linking.tagging.revision import Belief, Reviser
from cython.cimports.wikinym.linking.tagging.survey import MAX_REGION, REGION_EDGES, Survey
from cython.cimports.wikinym.spotting.spotter import Spotter

from wikinym.documents import ENTITY_TYPES
from wikinym.errors import WikinymError
from wikinym.kb.models import open_model
from wikinym.kb.store import KnowledgeBase

MODEL = "tagger"

# A span whose bounds alone are in doubt is kept from this confidence on.
LEAST_IF_SOME_NAME = cython.declare(cython.double, 0.3)
# From this probability on, the rest of the text may still make a span likely.
LEAST_ON_TRIAL = cython.declare(cython.double, 0.02)
MOST_PROBABILITY = cython.declare(cython.double, 0.99999)


class Tagger:
    def __init__(self, kb: KnowledgeBase, spotter: Spotter, words: WordIndex) -> None:
        self.tokens = spotter.tokens
        model = open_model(kb, MODEL)
        if model is None:
            raise WikinymError(f"{kb.folder} has no tagger.")
        has_classes = any("class" in feature for feature in model.features)
        classes = model.array("classes", "H", words.size, 2) if has_classes else None
        self.survey = Survey(kb, spotter, words, classes)
        self.survey.roles.has_long_tails = model.setting("has_long_tails", False)
        self.lattice = Lattice(self.survey)
        self.weights = model.array("weights", "b", None, WIDTH)
        rows = len(self.weights) // WIDTH
        if not 1 < rows < 1 << 28 or rows.bit_count() != 1:
            raise model.damaged("weights", "does not have a power of two of rows")
        self.reviser = Reviser(self.survey)
        features = self.lattice.features
        numbers = [
            number for number in model.numbers(features.names + self.reviser.names) if number < len(features.names)
        ]
        features.choose(numbers, rows.bit_length() - 1, bool(model.setting("salted_by_position")))
        self.reviser.weigh({name: model.setting(name) for name in self.reviser.names if name in model.features})
        self.lattice.features.prefetch_from(cython.address(self.weights[0]), WIDTH)
        # What one step of a weight is worth. Format 1 has two more numbers there.
        scales = model.array("scales", "f", None)
        if not scales:
            raise model.damaged("scales", "is empty")
        self.unit = scales[0]
        self.least_confidence = model.setting("least_confidence")
        self.least_in_letters = model.setting("least_confidence_in_letters", self.least_confidence)
        self.type_odds = [model.setting(f"odds_of_{type}", 1) for type in ENTITY_TYPES]
        if min(self.type_odds) <= 0:
            raise model.damaged("description", "gives a type no odds")

    def find(self, text: str) -> list[tuple[int, int, int, float]]:
        """The start, end, type and confidence of each name. Linking uses `read` and `tag` instead."""
        spans: SpanList = SpanList()
        self.survey.look_at(text)
        self._propose(spans)
        self.reviser.revise(spans, True)
        self._drop_unlikely(spans)
        return [(span.start, span.stop, span.type, span.confidence) for span in spans.items[: spans.count]]

    def evidence(self, text: str) -> list[tuple[int, int, bytes]]:
        """For training the reviser: the start, end and evidence of each span that it would see."""
        spans: SpanList = SpanList()
        self.survey.look_at(text)
        self._propose(spans)
        self.reviser.pool(spans)
        found = []
        for index in range(spans.count):
            self.reviser.gather(spans, index)
            size: cython.int = self.reviser.count * TYPES * cython.sizeof(cython.float)
            values: bytes = cython.cast(cython.p_char, self.reviser.evidence)[:size]
            found.append((spans.items[index].start, spans.items[index].stop, values))
        return found

    def read(self) -> cython.int:
        """Look at the tokens before the spotter does. Return 1 if it must look for names in lower case too."""
        return self.survey.read()

    def tag(self, out: SpanList) -> cython.int:
        """Make `out` the names of the text, each with its type and the probability that it is a name."""
        self.survey.read_spots()
        self.survey.finish()
        self._propose(out)
        self.reviser.revise(out, True)
        self._drop_unlikely(out)
        return 0

    def _propose(self, out: SpanList) -> cython.int:
        out.count = 0
        first: cython.int = 0
        while first < self.tokens.count:
            end: cython.int = self.survey.region_end(first)
            if end > first:
                self.lattice.open(first, end)
                self.lattice.add_segments()
                self._score()
                self.lattice.forward_backward()
                self._choose(out)
            first = max(end, first + 1)
        return 0

    def assign_types(self, spans: SpanList) -> cython.int:
        """Give a type to each of the caller's spans that has a token. This replaces the spotter's spots."""
        self.survey.spotter.scan(self.read(), False)
        self.survey.read_spots()
        self.survey.finish()
        index: cython.int
        for index in range(spans.count):
            end: cython.int = spans.items[index].end
            first: cython.int = max(spans.items[index].first, end - MAX_REGION)
            if first < end:
                self.lattice.open(first, end)
                self.lattice.add(first, end)
                self._score()
            self._believe(index, self.lattice.segments if first < end else cython.NULL)
        return self.reviser.revise(spans, False)

    def _score(self) -> cython.void:
        weights: cython.pointer[cython.const[int8_t]] = cython.address(self.weights[0])
        row: cython.pointer[cython.const[int8_t]]
        sums = cython.declare(int16_t[WIDTH])
        index: cython.int
        feature: cython.int
        column: cython.int
        for index in range(self.lattice.length):
            position: cython.pointer[Position] = self.lattice.positions + index
            for column in range(WIDTH):
                sums[column] = 0
            for feature in range(self.lattice.features.token_count):
                row = weights + position.rows[feature] * WIDTH
                for column in range(WIDTH):
                    sums[column] += row[column]
            for column in range(WIDTH):
                position.scores[column] = sums[column] * self.unit
        for index in range(self.lattice.count):
            segment: cython.pointer[Segment] = self.lattice.segments + index
            for column in range(TYPES):
                sums[column] = 0
            for feature in range(self.lattice.features.span_count):
                row = weights + segment.rows[feature] * WIDTH + length_column(segment)
                for column in range(TYPES):
                    sums[column] += row[column]
            for column in range(TYPES):
                segment.scores[column] = sums[column] * self.unit
        self.lattice.weigh()

    def _choose(self, out: SpanList) -> cython.int:
        """Add the spans that do not overlap and whose probabilities exceed the least by the most."""
        gains = cython.declare(cython.double[REGION_EDGES])
        chosen = cython.declare(cython.int[MAX_REGION])
        segment: cython.pointer[Segment]
        number: cython.int = self.lattice.count - 1
        index: cython.int
        gains[self.lattice.length] = 0
        for index in range(self.lattice.length - 1, -1, -1):
            gains[index], chosen[index] = gains[index + 1], -1
            while number >= 0 and self.lattice.segments[number].first == index:
                segment = self.lattice.segments + number
                probability: cython.double = segment.weight * segment.surroundings
                gain: cython.double = max(probability - LEAST_IF_SOME_NAME, (probability - LEAST_ON_TRIAL) / 100)
                if gain + gains[segment.end] > gains[index]:
                    gains[index], chosen[index] = gain + gains[segment.end], number
                number -= 1
        index = 0
        while index < self.lattice.length:
            if chosen[index] < 0:
                index += 1
                continue
            segment = self.lattice.segments + chosen[index]
            span: cython.pointer[Span] = out.add(
                self.tokens, self.lattice.first + index, self.lattice.first + segment.end
            )
            span.may_be_unknown = True
            belief: cython.pointer[Belief] = self._believe(out.count - 1, segment)
            belief.probability = min(segment.weight * segment.surroundings, MOST_PROBABILITY)
            belief.inside = self._coverage(segment) if belief.probability < 0.9 else 1
            index = segment.end
        return 0

    def _coverage(self, segment: cython.pointer[cython.const[Segment]]) -> cython.double:
        """The probability that the segment's last token is in any name, or its first if the last is a small word."""
        is_tail: cython.bint = self.survey.facts[self.lattice.first + segment.end - 1].shape == LOWER
        token: cython.int = segment.first if is_tail and self.survey.roles.has_long_tails else segment.end - 1
        total: cython.double = 0
        number: cython.int
        for number in range(self.lattice.count):
            other: cython.pointer[Segment] = self.lattice.segments + number
            if other.first <= token < other.end:
                total += other.weight * other.surroundings
        return total

    def _believe(self, index: cython.int, segment: cython.pointer[cython.const[Segment]]) -> cython.pointer[Belief]:
        """A span without a segment gets only the prior."""
        belief: cython.pointer[Belief] = self.reviser.believe(index)
        type: cython.int
        total: cython.float = 0
        for type in range(TYPES):
            belief.shares[type] = segment.weights[type] / segment.weight if segment else 1
            # A long impersonal text is much like a wiki's, and shows the reviser which types prevail in it.
            belief.shares[type] *= self.type_odds[type] if self.survey.register != IMPERSONAL else 1
            total += belief.shares[type]
        for type in range(TYPES):
            belief.shares[type] /= total
        belief.probability = belief.inside = MOST_PROBABILITY
        return belief

    def _drop_unlikely(self, spans: SpanList) -> cython.void:
        least: cython.float = self.least_in_letters if self.survey.is_letter else self.least_confidence
        kept: cython.int = 0
        index: cython.int
        for index in range(spans.count):
            only_bounds_in_doubt: cython.bint = self.reviser.beliefs[index].inside > 0.8
            if spans.items[index].confidence >= (LEAST_IF_SOME_NAME if only_bounds_in_doubt else least):
                spans.items[kept] = spans.items[index]
                kept += 1
        spans.count = kept
