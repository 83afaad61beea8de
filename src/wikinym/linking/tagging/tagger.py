# cython: language_level=3
"""Finds names, known or not, and gives each a type in its context."""

import cython
from cython.cimports.libc.math import exp, log
from cython.cimports.libc.stdint import int8_t, int16_t, int32_t
from cython.cimports.wikinym.kb.entities import PER
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.spans import Span, SpanList
from cython.cimports.wikinym.linking.tagging import tagger as records
from cython.cimports.wikinym.linking.tagging.lattice import (
    TYPES,
    WIDTH,
    Lattice,
    Position,
    Segment,
    length_column,
)
from cython.cimports.wikinym.linking.tagging.survey import LOWER, MAX_REGION, REGION_EDGES, Survey
from cython.cimports.wikinym.spotting.short_forms import NO_FORM, ShortForm, ShortForms
from cython.cimports.wikinym.spotting.spotter import Spotter
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.memory import Buffer

from wikinym.errors import WikinymError
from wikinym.kb.models import open_model
from wikinym.kb.store import KnowledgeBase

MODEL = "tagger"

# Outside a wiki fewer capitals mark names, so a span needs more than even odds, unless only its bounds are in doubt.
LEAST_PROBABILITY = cython.declare(cython.double, 0.55)
LEAST_IF_SOME_NAME = cython.declare(cython.double, 0.3)
# From here on, the rest of the text may still raise it to that.
LEAST_ON_TRIAL = cython.declare(cython.double, 0.02)
SMOOTHING = cython.declare(cython.double, 0.01)
# How much the same words elsewhere in the text, and a fuller name there, count against a span's own evidence.
WEIGHT_OF_REPEATS = cython.declare(cython.float, 1.5)
WEIGHT_OF_FULL_NAME = cython.declare(cython.float, 2.5)
# How much of the difference they make up where they are surer that the words are a name.
PULL_OF_OTHERS = cython.declare(cython.float, 0.55)


class Tagger:
    def __init__(self, kb: KnowledgeBase, spotter: Spotter, words: WordIndex) -> None:
        self.tokens = spotter.tokens
        self.survey = Survey(kb, spotter, words)
        self.lattice = Lattice(self.survey)
        model = open_model(kb, MODEL)
        if model is None:
            raise WikinymError(f"{kb.folder} has no tagger.")
        self.weights = model.array("weights", "b", None, WIDTH)
        rows = len(self.weights) // WIDTH
        if not 1 < rows < 1 << 28 or rows.bit_count() != 1:
            raise model.damaged("weights", "does not have a power of two of rows")
        features = self.lattice.features
        features.choose(model.numbers(features.names), rows.bit_length() - 1, bool(model.setting("salted_by_position")))
        self.lattice.weights = cython.address(self.weights[0])
        # What one step of a weight is worth, and the slope and intercept that calibrate the log odds of a span.
        self.unit, self.slope, self.intercept = model.array("scales", "f", 3)
        self.forms, self.alike, self.belief_memory = ShortForms(self.tokens), KeyTable(), Buffer()

    def find(self, text: str) -> list[tuple[int, int, int, float]]:
        """The start, end, type and confidence of each name. Linking uses `read` and `tag` instead."""
        spans: SpanList = SpanList()
        self.tokens.load(text)
        self.survey.words.look_up(self.tokens)
        self.survey.spotter.scan(self.read(), False)
        self.tag(spans)
        return [(span.start, span.stop, span.type, span.confidence) for span in spans.items[: spans.count]]

    def read(self) -> cython.int:
        """Look at the tokens before the spotter does. Return 1 if it must look for names in lower case too."""
        return self.survey.read()

    def tag(self, out: SpanList) -> cython.int:
        """Make `out` the names of the text, each with its type and the probability that it is a name."""
        self.survey.read_spots()
        self.survey.finish()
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
        self._pool(out)
        self._settle_types(out)
        self._settle_confidences(out)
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
        self._pool(spans)
        return self._settle_types(spans)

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
            span.confidence, span.may_be_unknown = min(segment.weight * segment.surroundings, 0.99999), True
            self._believe(out.count - 1, segment)
            self.beliefs[out.count - 1].inside = self._coverage(segment) if span.confidence < 0.9 else 1
            index = segment.end
        return 0

    def _coverage(self, segment: cython.pointer[cython.const[Segment]]) -> cython.double:
        """The probability that the segment's last token is in any name."""
        total: cython.double = 0
        number: cython.int
        for number in range(self.lattice.count):
            other: cython.pointer[Segment] = self.lattice.segments + number
            if other.first < segment.end <= other.end:
                total += other.weight * other.surroundings
        return total

    def _believe(self, index: cython.int, segment: cython.pointer[cython.const[Segment]]) -> cython.int:
        memory: cython.p_void = self.belief_memory.reserve((index + 1) * cython.sizeof(records.Belief))
        self.beliefs = cython.cast(cython.pointer[records.Belief], memory)
        self.beliefs[index].confidences = self.beliefs[index].repeats = 0
        type: cython.int
        for type in range(TYPES):
            self.beliefs[index].own[type] = log(segment.weights[type] / segment.weight + SMOOTHING) if segment else 0
            self.beliefs[index].pooled[type] = 0
        return 0

    def _pool(self, spans: SpanList) -> cython.int:
        """Sum the beliefs of spans with the same words, and enter the short forms of the likely names."""
        self.alike.clear(spans.count)
        self.forms.clear(spans.count)
        index: cython.int
        type: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            belief: cython.pointer[records.Belief] = self.beliefs + index
            first_alike: cython.pointer[int32_t] = self.alike.at(self.tokens.folded_key(span.first, span.end))
            if not first_alike[0]:
                first_alike[0] = index + 1
            belief.first_alike = first_alike[0] - 1
            total: cython.pointer[records.Belief] = self.beliefs + belief.first_alike
            total.repeats += 1
            total.confidences = max(total.confidences, span.confidence)
            for type in range(TYPES):
                total.pooled[type] += belief.own[type]
            if span.confidence > 0.5:
                self.forms.add(span.first, span.end, index, belief.own[PER - 1] > log(0.4), False)
        return 0

    def _settle_types(self, spans: SpanList) -> cython.int:
        """A name tends to keep one sense in a text, and a surname or acronym has the type of its full name."""
        index: cython.int
        type: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            belief: cython.pointer[records.Belief] = self.beliefs + index
            if span.first == span.end or span.settled:
                continue
            pooled: cython.p_float = self.beliefs[belief.first_alike].pooled
            repeats: cython.float = self.beliefs[belief.first_alike].repeats
            form: ShortForm = self.forms.find(span.first, span.end)
            most: cython.float = -1e9
            for type in range(TYPES):
                vote: cython.float = belief.own[type] + WEIGHT_OF_REPEATS * (pooled[type] - belief.own[type]) / repeats
                if form.form != NO_FORM:
                    vote += WEIGHT_OF_FULL_NAME * self.beliefs[form.owner].own[type]
                if vote > most:
                    most, span.type = vote, type + 1
                span.type_probabilities[type] = (exp(belief.own[type]) - SMOOTHING) if belief.own[type] else 0.25
        return 0

    def _settle_confidences(self, spans: SpanList) -> cython.void:
        """Words with a capital that are a name elsewhere in the text are more likely one here. Drop the unlikely."""
        kept: cython.int = 0
        index: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            probability: cython.double = span.confidence
            if probability < 0.9 and self.survey.facts[span.first].shape != LOWER:
                elsewhere: cython.double = self.beliefs[self.beliefs[index].first_alike].confidences
                if self.forms.find(span.first, span.end).form != NO_FORM:
                    elsewhere = 1
                probability += PULL_OF_OTHERS * (elsewhere - probability)
            if probability >= (LEAST_IF_SOME_NAME if self.beliefs[index].inside > 0.8 else LEAST_PROBABILITY):
                span.confidence = 1 / (1 + exp(-self.slope * log(probability / (1 - probability)) - self.intercept))
                spans.items[kept] = span[0]
                kept += 1
        spans.count = kept
