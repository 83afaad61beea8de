# cython: language_level=3
"""Finds a user's names in a text, and puts them in place of the wiki's."""

import cython
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.wikinym.kb import names as records
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.choices import ChoiceList, take_best
from cython.cimports.wikinym.linking.own_entities.index import OwnEntities
from cython.cimports.wikinym.linking.own_entities.matching import MOST_SENSES
from cython.cimports.wikinym.linking.spans import NAME, NONE, Span, SpanList
from cython.cimports.wikinym.spotting.spotter import EXACT, INFLECTED, Spot, Spotter
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable

# Among entities that share a name, what speaks for one: another of its names in the text, a word of its description
# within this many tokens, and being the first in the list.
_NAMED_ELSEWHERE = cython.declare(cython.float, 20)
_CLUE = cython.declare(cython.float, 5)
_CLUE_REACH = cython.declare(cython.int, 30)
_FIRST = cython.declare(cython.float, 0.5)


class OwnNames:
    """For one thread. Until a span is settled, its `entity` is the row of its name."""

    def __init__(self, own: OwnEntities, wiki: Spotter, words: WordIndex, choices: ChoiceList) -> None:
        self.own, self.tokens, self.wiki_names = own, wiki.tokens, wiki.names
        self.words, self.choices = words, choices
        self.spotter = Spotter(wiki.tokens, own.names, wiki.endings)
        self.found, self.merged = SpanList(), SpanList()
        self.named, self.nearby = KeyTable(), KeyTable()

    def find(self, spans: SpanList, uncased: cython.bint) -> cython.int:
        """Put the longest matches, from left to right, in place of the spans that they overlap."""
        self.spotter.scan(uncased or self.own.has_lower_case, False)
        self.found.count = 0
        around: cython.int = 0
        index: cython.int
        for index in range(self.spotter.count):
            spot: cython.pointer[Spot] = self.spotter.spots + index
            last: cython.pointer[Span] = self.found.items + self.found.count - 1
            if self.found.count and last.first < spot.first < last.end:
                continue
            while around < spans.count and spans.items[around].end < spot.end:
                around += 1
            while around > 0 and spans.items[around - 1].end >= spot.end:
                around -= 1
            if around < spans.count and self._is_inside_longer_name(spot, spans.items + around):
                continue
            if self._fits(spot, uncased) and not (self.spotter.cuts_word(spot) or self._continues_code(spot)):
                self.found.count -= self.found.count > 0 and last.first == spot.first
                span: cython.pointer[Span] = self.found.add(self.tokens, spot.first, spot.end)
                span.entity, span.settled = spot.name, True
        if self.found.count:
            self._settle(self.found)
            self.merged.merge(self.found, spans)
            spans.become(self.merged)
        return 0

    def link_given(self, spans: SpanList) -> cython.int:
        index: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            self.spotter.match(span.first, span.end)
            if self.spotter.count and self._fits(self.spotter.spots, True):
                span.entity, span.settled = self.spotter.spots[0].name, True
        return self._settle(spans)

    def _is_inside_longer_name(
        self, spot: cython.pointer[cython.const[Spot]], span: cython.pointer[cython.const[Span]]
    ) -> cython.bint:
        """True for a user's "York" in the wiki's "New York Times"."""
        if span.first > spot.first or span.end - span.first == spot.end - spot.first:
            return False
        # "The Acme" is no other name than "Acme".
        if span.end == spot.end and span.first == spot.first - 1 and self.tokens.is_starter(span.first):
            return False
        return self.wiki_names.group(self.tokens.folded_key(span.first, span.end)) != NONE

    def _continues_code(self, spot: cython.pointer[cython.const[Spot]]) -> cython.bint:
        """True for the "XJ-900" of "XJ-900-2", and the "4711" of "A-4711"."""
        first: cython.pointer[traits.Token] = self.tokens.items + spot.first
        after: cython.pointer[traits.Token] = self.tokens.items + spot.end
        if not self.tokens.flags_of(spot.first, spot.end) & traits.DIGIT:
            return False
        if (first - 1).flags & traits.DASH and first.flags & (first - 1).flags & traits.GLUED:
            return True
        if after.flags & traits.DASH and after.flags & (after + 1).flags & traits.GLUED:
            return (after + 1).flags & traits.DIGIT != 0 or (after + 1).flags & traits.HAS_LOWER == 0
        return False

    def _fits(self, spot: cython.pointer[cython.const[Spot]], uncased: cython.bint) -> cython.bint:
        """Whether the text's spelling is close enough to the user's."""
        first: cython.pointer[traits.Token] = self.tokens.items + spot.first
        if spot.match == EXACT:
            return True
        seen: uint32_t = self.tokens.flags_of(spot.first, spot.end)
        spelling: uint32_t = self.own.names.names[spot.name].spelling
        if spot.match == INFLECTED:
            # "Indiana" is no form of "India".
            group: cython.int = self.wiki_names.group(self.tokens.folded_key(spot.first, spot.end))
            if group != NONE and self.wiki_names.names[group].sources & records.TITLE:
                return False
        if spelling & records.WITHOUT_CAPITAL or seen & traits.DIGIT or not self.tokens.case_sensitive:
            return True
        if spot.end - spot.first > 1:
            return uncased or self.tokens.flags_of(spot.first + 1, spot.end) & traits.HAS_UPPER != 0
        if spot.match == INFLECTED or spelling & records.ACRONYM:
            # "Apples" at the start of a sentence is not "Apple", and "Who" is not "WHO".
            is_word: cython.bint = self.words.capital_share(first) < 0.5 or self.tokens.is_starter(spot.first)
            return seen & traits.HAS_UPPER != 0 and not is_word
        return seen & traits.HAS_UPPER != 0

    def _settle(self, spans: SpanList) -> cython.int:
        names: cython.pointer[cython.const[records.Name]] = self.own.names.names
        self.named.clear(spans.count)
        span: cython.pointer[Span]
        index: cython.int
        for index in range(spans.count):
            span = spans.items + index
            if span.settled and names[span.entity + 1].first_sense - names[span.entity].first_sense == 1:
                self.named.at(mix(0, self.own.names.senses[names[span.entity].first_sense].entity))[0] = True
        for index in range(spans.count):
            span = spans.items + index
            if span.settled:
                self._choose(span, span.entity)
        return 0

    def _choose(self, span: cython.pointer[Span], name: cython.int) -> cython.int:
        first: cython.int = self.own.names.names[name].first_sense
        end: cython.int = self.own.names.names[name + 1].first_sense
        senses: cython.pointer[cython.const[records.Sense]] = self.own.names.senses + first
        count: cython.int = min(end - first, MOST_SENSES)
        if count == 1:
            self._link(span, senses.entity, 1)
            return 0
        self.nearby.clear(2 * _CLUE_REACH + records.MAX_NAME_TOKENS)
        index: cython.int
        for index in range(max(0, span.first - _CLUE_REACH), min(span.end + _CLUE_REACH, self.tokens.count)):
            if not span.first <= index < span.end:
                self.nearby.at(mix(0, self.tokens.items[index].folded))[0] = True
        weights = cython.declare(cython.float[MOST_SENSES])
        total: cython.float = 0
        clue: uint32_t
        for index in range(count):
            number: uint32_t = senses[index].entity
            weights[index] = 1 + (_FIRST if index == 0 else 0) + _NAMED_ELSEWHERE * self.named.get(mix(0, number))
            for clue in range(self.own.clue_starts[number], self.own.clue_starts[number + 1]):
                weights[index] += _CLUE * self.nearby.get(mix(0, self.own.clues[clue]))
            total += weights[index]
        rank: cython.int
        for rank in range(min(count, max(1, self.choices.wanted))):
            best: cython.int = take_best(weights, count)
            if rank == 0:
                self._link(span, senses[best].entity, -weights[best] / total)
            if self.choices.wanted:
                self.choices.add(span, self.own.entity[senses[best].entity], -weights[best] / total)
        # Too even a choice leaves a name without an entity, but it is still a name.
        span.may_be_unknown = True
        return 0

    def _link(self, span: cython.pointer[Span], number: cython.int, score: cython.float) -> cython.void:
        span.entity, span.kind, span.type = self.own.entity[number], NAME, self.own.type[number]
        span.score, span.choices = 0 if span.entity == NONE else score, 0
        if not span.type and 0 <= span.entity < self.own.wiki.count:
            span.type = self.own.wiki.type[span.entity]
