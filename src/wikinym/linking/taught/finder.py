# cython: language_level=3
"""Finds the mentions that the user would mark: a semi-Markov CRF, to which the built-in spans are one more feature.

It knows nothing of labels, so every example teaches the bounds of all of them, and its time does not grow with them.
"""

import cython
from cython.cimports.libc.stdint import int16_t, uint8_t, uint32_t, uint64_t
from cython.cimports.wikinym.kb import gazetteer as codes
from cython.cimports.wikinym.kb.entities import MISC
from cython.cimports.wikinym.linking.spans import NAME, Span, SpanList
from cython.cimports.wikinym.linking.tagging import survey as kinds
from cython.cimports.wikinym.linking.tagging.lattice import Lattice, Segment
from cython.cimports.wikinym.linking.tagging.survey import MAX_REGION, TokenFacts
from cython.cimports.wikinym.linking.taught.evidence import Evidence, after, before, capital_says_nothing, word_class
from cython.cimports.wikinym.linking.taught.finder import (
    IS_FAMILIAR,
    KINDS,
    LONGEST_MENTION,
    MAY_END,
    MAY_FOLLOW,
    MAY_START,
    PLACES,
    Prospect,
    set_weight,
)
from cython.cimports.wikinym.linking.taught.table import WEIGHT_STEPS, Features, Table, feature_key, put, row_of
from cython.cimports.wikinym.spotting.spotter import Spot
from cython.cimports.wikinym.text.memory import Buffer

# F1 is highest where a span is kept from a little under even odds on.
_LEAST_CONFIDENCE = cython.declare(cython.double, 0.45)


class Finder:
    """Without `find`, call `read`, and then `open_region` for each token that no region has covered yet."""

    def __init__(self, evidence: Evidence, lexicon: Table, weights: Table, lower_case: bool) -> None:
        """With `lower_case`, the spotter must look for known names without a capital too."""
        self.tokens, self.survey, self.evidence = evidence.tokens, evidence.survey, evidence
        self.weights, self.lower_case = weights, lower_case
        self.set_lexicon(lexicon)
        # Only the lattice's sums are used, so it needs none of the tagger's features.
        self.lattice, self.built_in, self.memory = Lattice.__new__(Lattice), SpanList(), Buffer()
        self.features: Features
        self.roles_of_kinds: list[int]  # a C array

    def set_lexicon(self, lexicon: Table) -> cython.void:
        with cython.gil:
            self.lexicon = lexicon
        kind: cython.int
        for kind in range(KINDS):
            self.roles_of_kinds[kind] = row_of(lexicon, feature_key(b"roles_of_kind", kind))[0]

    def find(self, spans: SpanList) -> cython.int:
        """Put the user's mentions in place of the built-in names."""
        self.read(spans)
        first: cython.int = 0
        while first < self.tokens.count:
            if not self.prospects[first].roles & MAY_START:
                first += 1
                continue
            first = self.open_region(first)
            if self.lattice.count:
                _weigh(self)
                self.lattice.forward_backward()
                _choose(self, spans)
        return 0

    def read(self, spans: SpanList) -> cython.int:
        """Take the built-in names out of `spans`, and work out where else a mention may be."""
        memory: cython.p_void = self.memory.zeroed((self.tokens.count + 2) * cython.sizeof(Prospect))
        self.prospects = cython.cast(cython.pointer[Prospect], memory) + 1
        self.built_in.count = 0
        number: cython.int
        index: cython.int
        for number in range(spans.count):
            span: cython.pointer[Span] = spans.items + number
            if span.kind == NAME:
                self.built_in.append(span)
                _allow(self, span.first, span.end)
                for index in range(span.first, span.end):
                    self.prospects[index].span = self.built_in.count
                    self.prospects[index].tag = (
                        span.type << 3 | 4 | (span.end == index + 1) << 1 | (span.first == index)
                    )
        spans.count = 0
        for number in range(self.survey.spotter.count):
            spot: cython.pointer[Spot] = self.survey.spotter.spots + number
            if self.lower_case or self.survey.profiles[number]:
                linked: uint8_t = 1 + (_profile(self, number) >> codes.LINKED_SHIFT & 7)
                for index in range(spot.first, spot.end):
                    self.prospects[index].linked = max(self.prospects[index].linked, linked)
                if self.survey.facts[spot.first].cover == number + 1:
                    _allow(self, spot.first, spot.end)
        for index in range(self.tokens.count):
            prospect: cython.pointer[Prospect] = self.prospects + index
            usual: uint8_t = self.survey.facts[index].roles
            prospect.taught_roles = row_of(self.lexicon, self.word_key(index))[0]
            roles: uint8_t = prospect.taught_roles
            roles |= self.roles_of_kinds[_kind(self, index)] * (roles & IS_FAMILIAR == 0)
            roles |= MAY_START * (usual & kinds.STARTS != 0) | MAY_END * (usual & kinds.ENDS != 0)
            roles |= MAY_FOLLOW * (usual & kinds.JOINS != 0)
            roles &= MAY_START | MAY_END if usual & kinds.OPENS_SENTENCE else MAY_START | MAY_END | MAY_FOLLOW
            prospect.roles |= roles
        return 0

    def word_key(self, index: cython.int) -> uint64_t:
        return feature_key(b"roles_of_word", self.tokens.items[index].folded)

    def kind_key(self, index: cython.int) -> uint64_t:
        """Words that the examples lack get the roles of those that are like them."""
        return feature_key(b"roles_of_kind", _kind(self, index))

    def open_region(self, first: cython.int) -> cython.int:
        """Give the lattice the stretch of tokens that starts here, and every span in it that may be a mention."""
        end: cython.int = first + 1
        last_gap: cython.int = 0
        while self.prospects[end].roles & MAY_FOLLOW:
            if not self.prospects[end].span and not self.prospects[end].roles & MAY_END:
                last_gap = end
            if end - first == MAX_REGION:
                end = last_gap or end
                break
            end += 1
        while end > first + 1 and not self.prospects[end - 1].roles & MAY_END:
            end -= 1
        self.lattice.first, self.lattice.length, self.lattice.count = first, end - first, 0
        start: cython.int
        stop: cython.int
        for start in range(first, end):
            self.lattice.positions[start - first].outside = 1
            if self.prospects[start].roles & MAY_START:
                for stop in range(start + 1, min(end, start + LONGEST_MENTION) + 1):
                    if self.prospects[stop - 1].roles & MAY_END:
                        segment: cython.pointer[Segment] = self.lattice.segments + self.lattice.count
                        segment.first, segment.end = start - first, stop - first
                        self.lattice.count += 1
        return end

    def describe_token(self, index: cython.int) -> cython.void:
        """Leaves the features in `features`. Twice as many were no more accurate."""
        out: cython.pointer[Features] = cython.address(self.features)
        own: cython.pointer[TokenFacts] = self.survey.facts + index
        left, right = before(self.evidence, own), after(self.evidence, own)
        prospect: cython.pointer[Prospect] = self.prospects + index
        out.count = 0
        put(out, b"word", own.word)
        put(out, b"kind", ((own.shape << 3 | own.share) << 3 | own.casing) << 1 | capital_says_nothing(own))
        put(out, b"left_word", left.word)
        put(out, b"right_word", right.word)
        put(out, b"shapes", left.shape << 16 | own.shape << 8 | right.shape)
        put(out, b"tags", ((prospect - 1).tag << 8 | prospect.tag) << 8 | (prospect + 1).tag)
        put(out, b"roles", ((prospect.taught_roles << 4 | prospect.linked) << 3 | prospect.tag & 7) << 8 | own.shape)
        put(out, b"class", word_class(self.evidence, own) or self.evidence.ending(index, 3))

    def describe_span(self, first: cython.int, end: cython.int) -> cython.void:
        out: cython.pointer[Features] = cython.address(self.features)
        opening: uint64_t = self.prospects[first].tag
        closing: uint64_t = self.prospects[end - 1].tag
        is_one_span: cython.bint = self.prospects[first].span == self.prospects[end - 1].span
        out.count = 0
        put(out, b"length", min(end - first, 8))
        put(out, b"fit_and_types", (opening << 8 | closing) << 1 | is_one_span)
        type: uint64_t = 0
        if is_one_span and opening & 1 and closing & 2:
            span: cython.pointer[Span] = self.built_in.items + self.prospects[first].span - 1
            type = span.type + 1
            put(out, b"is_built_in", 1)
            put(
                out,
                b"built_in_confidence",
                (type << 4 | _grade(span.confidence)) << 4 | _grade(1 - span.type_probabilities[3]),
            )
        is_part: cython.bint = is_one_span and opening != 0 and not type
        if type or (self.prospects[first].taught_roles & MAY_START or self.prospects[end - 1].taught_roles & MAY_END):
            name: uint64_t = self.tokens.folded_key(first, end)
            put(out, b"name", name)
            if row_of(self.lexicon, feature_key(b"taught_name", name))[0]:
                # A marked surname says little for cutting a full name short.
                put(out, b"is_taught", 1 + is_part)
        number: cython.int = self.survey.facts[first].first_spot
        while number < self.survey.spotter.count and self.survey.spotter.spots[number].first == first:
            if self.survey.spotter.spots[number].end == end and (self.lower_case or self.survey.profiles[number]):
                _describe_spot(self, number, type, is_part)
                break
            number += 1

    def add(self, spans: SpanList, first: cython.int, end: cython.int) -> cython.pointer[Span]:
        """The ranker needs a built-in type. It is that of the built-in span which shares the most tokens."""
        span: cython.pointer[Span] = spans.add(self.tokens, first, end)
        span.may_be_unknown = True
        most: cython.int = 0
        index: cython.int
        for index in range(first, end):
            if self.prospects[index].span:
                source: cython.pointer[Span] = self.built_in.items + self.prospects[index].span - 1
                shared: cython.int = min(end, source.end) - max(first, source.first)
                if source.first == first and source.end == end:
                    span[0] = source[0]
                    span.may_be_unknown, span.confidence = True, 1
                    break
                if shared > most:
                    most, span.type, span.type_probabilities = shared, source.type, source.type_probabilities
        return span


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _allow(finder: Finder, first: cython.int, end: cython.int) -> cython.void:
    finder.prospects[first].roles |= MAY_START
    finder.prospects[end - 1].roles |= MAY_END
    index: cython.int
    for index in range(first + 1, end):
        finder.prospects[index].roles |= MAY_FOLLOW


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _grade(probability: cython.float) -> uint64_t:
    return (probability > 0.2) + (probability > 0.6) + (probability > 0.8) + (probability > 0.95)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _kind(finder: Finder, index: cython.int) -> cython.int:
    fact: cython.pointer[TokenFacts] = finder.survey.facts + index
    is_telling: cython.bint = (fact.share == 0) | (fact.roles & kinds.IS_CONTENT_WORD != 0)
    return (finder.prospects[index].linked << 2 | is_telling << 1 | (fact.share == 0)) << 5 | fact.shape & 31


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _profile(finder: Finder, spot: cython.int) -> uint32_t:
    """The survey has most of them at hand, which spares a wait for memory."""
    return finder.survey.profiles[spot] or finder.survey.name_profiles[finder.survey.spotter.spots[spot].name]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _describe_spot(finder: Finder, number: cython.int, type: uint64_t, is_part: cython.bint) -> cython.void:
    spot: cython.pointer[Spot] = finder.survey.spotter.spots + number
    out: cython.pointer[Features] = cython.address(finder.features)
    profile: uint32_t = _profile(finder, number)
    is_lower_case: cython.bint = finder.survey.facts[spot.first].shape == kinds.LOWER
    is_long: cython.bint = spot.end - spot.first > 1
    put(out, b"known_linking", ((profile >> codes.LINKED_SHIFT & 7) << 1 | is_lower_case) << 1 | is_long)
    put(out, b"known_type", ((codes.top_class(profile) << 4 | type) << 2 | spot.match) << 1 | is_lower_case)
    names = finder.survey.spotter.names.names
    # Of a person, place or body that the tagger has found, the entity tells little more than its type does.
    if type in (0, MISC + 1) and not is_part and names[spot.name].first_sense < names[spot.name + 1].first_sense:
        finder.evidence.outline_entity(finder.survey.spotter.names.senses[names[spot.name].first_sense].entity, out)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _weigh(finder: Finder) -> cython.void:
    sums = cython.declare(cython.int[PLACES])
    first: cython.int = finder.lattice.first
    step: cython.float = 1.0 / cython.cast(cython.int, WEIGHT_STEPS)
    index: cython.int
    number: cython.int
    place: cython.int
    for index in range(finder.lattice.length):
        finder.describe_token(first + index)
        for place in range(PLACES):
            sums[place] = 0
        for number in range(finder.features.count):
            row: cython.pointer[int16_t] = row_of(finder.weights, finder.features.keys[number])
            for place in range(PLACES):
                sums[place] += row[place]
        for place in range(PLACES):
            finder.lattice.positions[index].scores[place] = sums[place] * step
    for number in range(finder.lattice.count):
        segment: cython.pointer[Segment] = finder.lattice.segments + number
        finder.describe_span(first + segment.first, first + segment.end)
        score: cython.int = 0
        for index in range(finder.features.count):
            score += row_of(finder.weights, finder.features.keys[index])[0]
        set_weight(finder.lattice, segment, score * step)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _choose(finder: Finder, spans: SpanList) -> cython.int:
    """Add the likely spans. Of two that overlap, the likelier stays."""
    number: cython.int
    for number in range(finder.lattice.count):
        segment: cython.pointer[Segment] = finder.lattice.segments + number
        probability: cython.double = min(segment.weight * segment.surroundings, 1.0)
        first: cython.int = finder.lattice.first + segment.first
        if not probability >= _LEAST_CONFIDENCE:
            continue
        if spans.count and spans.items[spans.count - 1].end > first:
            if spans.items[spans.count - 1].confidence >= probability:
                continue
            spans.count -= 1
        finder.add(spans, first, finder.lattice.first + segment.end).confidence = probability
    return 0
