# cython: language_level=3
"""Stands in the engine where a model's steps will, and notes what they would see of labelled texts."""

from array import array
from typing import Any

import cython
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.wikinym.kb.entities import EntityTable
from cython.cimports.wikinym.kb.profiles import word_id
from cython.cimports.wikinym.linking.choices import ChoiceList
from cython.cimports.wikinym.linking.ranking.contexts import DIMENSIONS
from cython.cimports.wikinym.linking.ranking.vectors import Sum
from cython.cimports.wikinym.linking.spans import NONE, Span, SpanList
from cython.cimports.wikinym.linking.steering import Steering
from cython.cimports.wikinym.linking.tagging.lattice import Segment
from cython.cimports.wikinym.linking.tagging.survey import Survey
from cython.cimports.wikinym.linking.taught.evidence import Evidence
from cython.cimports.wikinym.linking.taught.finder import (
    LONGEST_MENTION,
    MAY_END,
    MAY_FOLLOW,
    MAY_START,
    Finder,
    Prospect,
)
from cython.cimports.wikinym.linking.taught.labeller import BESIDE, ENTITY_BESIDE, VECTORS, Labeller
from cython.cimports.wikinym.linking.taught.steps import Steps
from cython.cimports.wikinym.linking.taught.table import Features, Table, feature_key, put_amount
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.store import KnowledgeBase
from wikinym.linking.engine import Engine
from wikinym.linking.options import Options
from wikinym.linking.taught.transfer import same_classes
from wikinym.training.teaching.examples import Example


class Reading:
    """What one text shows, whatever a model has learnt."""

    def __init__(self) -> None:
        # For each token: the keys of its word and its kind, and its roles in a mention.
        self.token_keys, self.token_roles = array("Q"), array("B")
        # For each mark that has tokens: its number, its name's key and that key in the lexicon, and the gap before it.
        self.mentions: list[tuple[int, int, int, int]] = []
        # The features of each of those and then of each built-in name that no mark touches, where each one's end, and
        # where those of its entity start.
        self.keys, self.amounts, self.ends, self.entity_starts = array("Q"), array("f"), array("q"), array("q")


class Regions:
    """The finder's lattices. A row of features ends where `row_ends` says. A region has one for each token, and then
    one for each segment."""

    def __init__(self) -> None:
        self.keys, self.row_ends = array("Q"), array("q")
        # For each region: its tokens, its segments, and 1 if its text is only partly labelled.
        self.sizes = array("i")
        # For each segment: its first token, its end, and 1 if it is marked, or -1 if it overlaps another that is.
        self.segments = array("i")


@cython.final
@cython.cclass
class Recorder(Steps):
    labels = cython.declare(tuple, visibility="readonly")
    kb: Any
    engine: Any
    example: Any
    reading: Any
    regions: Any
    marked: list[Any]
    tokens: Tokens
    evidence: Evidence
    finder: Finder
    labeller: Labeller

    def __init__(self, kb: KnowledgeBase, lower_case: bool) -> None:
        self.kb, self.lower_case, self.labels = kb, lower_case, ()
        self.engine = Engine(kb, False, None, self)

    def steps(self, survey: Survey, entities: EntityTable, choices: ChoiceList, steering: Steering) -> Steps:
        self.tokens, nothing = survey.tokens, Table(b"", b"", 1)
        self.evidence = Evidence(self.kb, survey, entities, same_classes())
        self.finder = Finder(self.evidence, nothing, nothing, self.lower_case)
        self.labeller = Labeller(self.evidence, nothing, nothing, 0)
        return self

    def term_key(self, word: str) -> int:
        self.tokens.load(word)
        return feature_key(b"term", word_id(self.tokens.items[0].folded))

    def read(self, example: Example) -> Reading:
        self.example, self.reading, self.regions = example, Reading(), None
        self.engine.link([example.text], Options())
        return self.reading

    def add_regions(self, examples: list[Example], lexicon: Table, regions: Regions) -> None:
        self.reading, self.regions = None, regions
        self.finder.set_lexicon(lexicon)
        for self.example in examples:
            self.engine.link([self.example.text], Options())

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def find(self, spans: SpanList) -> cython.int:
        self.finder.read(spans)
        with cython.gil:
            self._add_marks(spans)
            if self.regions is None:
                self._note_tokens(spans)
                self._add_unmarked(spans)
            else:
                self._note_regions(spans)
                spans.count = 0
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def label(self, spans: SpanList, given: cython.bint) -> cython.int:
        with cython.gil:
            if self.reading is not None:
                self._note_mentions(spans)
        return 0

    @cython.cfunc
    def _add_marks(self, spans: SpanList) -> cython.int:
        """A mark inside a token takes the whole token."""
        self.marked = []
        free: cython.int = 0
        for number, mark in enumerate(self.example.marks):
            first: cython.int = max(free, self.tokens.first_ending_after(mark.start))
            end: cython.int = self.tokens.first_ending_after(mark.end)
            end += end < self.tokens.count and self.tokens.items[end].start < mark.end
            if first < end:
                self.finder.add(spans, first, end)
                self.marked.append((number, first))
                free = end
        return 0

    @cython.cfunc
    def _add_unmarked(self, spans: SpanList) -> cython.int:
        """The built-in names that the user passed over show the labeller what is no mention."""
        if self.example.is_partial:
            return 0
        merged: SpanList = SpanList()
        merged.merge(spans, self.finder.built_in)
        return spans.become(merged)

    @cython.cfunc
    def _note_tokens(self, spans: SpanList) -> cython.int:
        roles = array("B", [0]) * self.tokens.count
        index: cython.int
        number: cython.int
        for index in range(self.tokens.count):
            self.reading.token_keys.extend((self.finder.word_key(index), self.finder.kind_key(index)))
        for number in range(spans.count):
            span: cython.pointer[Span] = spans.items + number
            for index in range(span.first, span.end):
                roles[index] = _roles_in(span, index)
        self.reading.token_roles = roles
        return 0

    @cython.cfunc
    def _note_regions(self, spans: SpanList) -> cython.int:
        prospects: cython.pointer[Prospect] = self.finder.prospects
        mark_ends, in_mark = [0] * self.tokens.count, [False] * self.tokens.count
        index: cython.int
        number: cython.int
        for number in range(spans.count):
            span: cython.pointer[Span] = spans.items + number
            mark_ends[span.first] = span.end
            for index in range(span.first, span.end):
                in_mark[index] = True
                prospects[index].roles |= _roles_in(span, index) if span.end - span.first <= LONGEST_MENTION else 0
        first: cython.int = 0
        while first < self.tokens.count:
            if not prospects[first].roles & MAY_START:
                first += 1
                continue
            end: cython.int = self.finder.open_region(first)
            self.regions.sizes.extend((end - first, self.finder.lattice.count, self.example.is_partial))
            for index in range(first, end):
                self.finder.describe_token(index)
                self._add_row()
            for number in range(self.finder.lattice.count):
                segment: cython.pointer[Segment] = self.finder.lattice.segments + number
                start, stop = first + segment.first, first + segment.end
                state = 1 if mark_ends[start] == stop else -any(in_mark[start:stop])
                self.regions.segments.extend((segment.first, segment.end, state))
                self.finder.describe_span(start, stop)
                self._add_row()
            first = end
        return 0

    @cython.cfunc
    def _add_row(self) -> cython.int:
        _append_keys(self.regions.keys, cython.address(self.finder.features))
        self.regions.row_ends.append(len(self.regions.keys))
        return 0

    @cython.cfunc
    def _note_mentions(self, spans: SpanList) -> cython.int:
        numbers = {first: number for number, first in self.marked}
        previous: cython.pointer[Span] = cython.NULL
        self.labeller.read(spans)
        index: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            if span.first in numbers:
                gap: uint64_t = self.labeller.gap_key(previous, span) if previous else 0
                self.reading.mentions.append(
                    (numbers[span.first], span.key, feature_key(b"taught_name", span.key), gap)
                )
                self._note_features(span, index)
                previous = span
        for index in range(spans.count):
            if spans.items[index].first not in numbers:
                self._note_features(spans.items + index, index)
        return 0

    @cython.cfunc
    def _note_features(self, span: cython.pointer[Span], number: cython.int) -> cython.int:
        features: cython.pointer[Features] = cython.address(self.labeller.features)
        self.labeller.describe(span)
        self._put_vectors(BESIDE, ENTITY_BESIDE, span, number)
        self.reading.entity_starts.append(len(self.reading.keys) + features.count)
        if self.labeller.entity_of(span) != NONE:
            self.evidence.describe_entity(span.entity, features)
            self._put_vectors(ENTITY_BESIDE, VECTORS, span, number)
        _append_keys(self.reading.keys, features)
        self.reading.amounts.frombytes(cython.cast(cython.p_char, features.amounts)[: 4 * features.count])
        self.reading.ends.append(len(self.reading.keys))
        return 0

    @cython.cfunc
    def _put_vectors(
        self, first: cython.int, end: cython.int, span: cython.pointer[Span], number: cython.int
    ) -> cython.int:
        """To training, each dimension is one more feature."""
        vector = cython.declare(Sum)
        which: cython.int
        dimension: cython.int
        for which in range(first, first if self.evidence.vectors is None else end):
            self.labeller.vector(which, span, number, cython.address(vector))
            for dimension in range(DIMENSIONS):
                amount: cython.float = vector.values[dimension] * vector.scale
                put_amount(cython.address(self.labeller.features), b"vector", which * DIMENSIONS + dimension, amount)
        return 0


@cython.cfunc
def _append_keys(keys: Any, features: cython.pointer[Features]) -> cython.int:
    keys.frombytes(cython.cast(cython.p_char, features.keys)[: 8 * features.count])
    return 0


@cython.cfunc
@cython.exceptval(check=False)
def _roles_in(span: cython.pointer[Span], index: cython.int) -> cython.int:
    return (MAY_START if index == span.first else MAY_FOLLOW) | MAY_END * (index == span.end - 1)
