# cython: language_level=3
"""Finds a user's names in a text, and gives each a span for which its entities may compete."""

import cython
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.wikinym.kb import names as records
from cython.cimports.wikinym.kb.entities import PER
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.choices import ChoiceList
from cython.cimports.wikinym.linking.genders import Genders
from cython.cimports.wikinym.linking.own_entities.contest import Claim, Contest
from cython.cimports.wikinym.linking.own_entities.index import OwnEntities
from cython.cimports.wikinym.linking.spans import NAME, NONE, Span, SpanList
from cython.cimports.wikinym.linking.steering import Steering
from cython.cimports.wikinym.spotting.spotter import EXACT, INFLECTED, Spot, Spotter
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable

_SURELY_A_PERSON = cython.declare(cython.float, 0.8)


class OwnNames:
    """For one thread. In `found`, a span's `entity` is the row of its name."""

    def __init__(
        self,
        own: OwnEntities,
        wiki: Spotter,
        words: WordIndex,
        genders: Genders,
        choices: ChoiceList,
        steering: Steering,
    ) -> None:
        self.own, self.tokens, self.wiki_names = own, wiki.tokens, wiki.names
        self.words, self.genders = words, genders
        self.spotter = Spotter(wiki.tokens, own.names, wiki.endings)
        self.wiki_spotter = Spotter(wiki.tokens, wiki.names, wiki.endings)
        self.contest = Contest(own, wiki.tokens, wiki.names, choices, steering)
        self.found, self.placed, self.merged = SpanList(), SpanList(), SpanList()
        self.titled = KeyTable()

    def find(self, spans: SpanList, uncased: cython.bint, tagged: cython.bint) -> cython.int:
        """Put the longest matches, from left to right, in place of the spans that they overlap."""
        self.spotter.scan(uncased or self.own.has_lower_case, False)
        self.found.count = 0
        self.contest.clear()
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
                self.found.add(self.tokens, spot.first, spot.end).entity = spot.name
        if self.found.count:
            self._place(spans, tagged)
            self.merged.merge(self.placed, spans)
            spans.become(self.merged)
            self.contest.settle(spans)
        return 0

    def link_given(self, spans: SpanList) -> cython.int:
        self.contest.clear()
        index: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            self.spotter.match(span.first, span.end)
            if self.spotter.count and self._fits(self.spotter.spots, True):
                claim: cython.pointer[Claim] = self.contest.add(span, self.spotter.spots[0].name)
                claim.wiki_name, claim.title = self._wiki_name(span.first, span.end), self._title(spans, index)
        return self.contest.settle(spans)

    def _place(self, spans: SpanList, tagged: cython.bint) -> cython.int:
        """A match keeps the span that has its bounds, with all that the tagger saw in it, or else gets a new one."""
        self.placed.count = 0
        self.titled.clear(self.found.count)
        index: cython.int
        for index in range(0 if tagged else self.found.count):
            self.titled.at(mix(0, self.found.items[index].entity))[0] |= self._title(self.found, index)
        around: cython.int = 0
        for index in range(self.found.count):
            match: cython.pointer[Span] = self.found.items + index
            while around < spans.count and spans.items[around].end < match.end:
                around += 1
            span: cython.pointer[Span] = spans.items + around
            is_forced: cython.bint = self.contest.is_forced(match.entity)
            is_same: cython.bint = around < spans.count and span.first == match.first and span.end == match.end
            title: cython.int = self._title(spans, around) if is_same else self._title(self.found, index)
            is_free: cython.bint = index == 0 or (match - 1).end < match.first
            if not (tagged or is_forced or title) and is_free and self._follows_given_name(match):
                span = self.placed.add(self.tokens, match.first - 1, match.end)
                span.type, span.may_be_unknown = PER, True
                continue
            is_kept: cython.bint = is_same and span.kind == NAME and not is_forced and (tagged or not title)
            if is_kept:
                self.placed.append(span)
            else:
                span = self.placed.add(self.tokens, match.first, match.end)
                span.type = PER if title else self.own.type[self._first_entity(match.entity)]
            claim: cython.pointer[Claim] = self.contest.add(match, match.entity)
            claim.wiki_name, claim.title = self._wiki_name(match.first, match.end) if is_kept else NONE, title
        return 0

    def _first_entity(self, name: cython.int) -> cython.int:
        return self.own.names.senses[self.own.names.names[name].first_sense].entity

    def _title(self, spans: SpanList, index: cython.int) -> cython.int:
        """A full name says more than the word before it."""
        return self.genders.by_title(spans, index) if spans.items[index].end - spans.items[index].first == 1 else 0

    def _wiki_name(self, first: cython.int, end: cython.int) -> cython.int:
        self.wiki_spotter.match(first, end)
        return self.wiki_spotter.spots[0].name if self.wiki_spotter.count else NONE

    def _follows_given_name(self, match: cython.pointer[cython.const[Span]]) -> cython.bint:
        """Without a tagger: the wiki knows the word before as a given name, or the text has a "Ms" of this name."""
        before: cython.pointer[traits.Token] = self.tokens.items + match.first - 1
        if match.end - match.first > 1 or (before + 1).flags & traits.SENTENCE_START:
            return False
        if not before.flags & traits.CAPITALISED or self.tokens.is_starter(match.first - 1):
            return False
        is_given_name: cython.bint = (
            0 <= before.word < self.genders.female_share.shape[0] and self.genders.female_share[before.word] != 0
        )
        return self.words.capital_share(before) >= 0.5 and (is_given_name or self.titled.get(mix(0, match.entity)) != 0)

    def _is_inside_longer_name(
        self, spot: cython.pointer[cython.const[Spot]], span: cython.pointer[cython.const[Span]]
    ) -> cython.bint:
        """True for a user's "York" in the wiki's "New York Times"."""
        if span.first > spot.first or span.end - span.first == spot.end - spot.first:
            return False
        # "The Acme" is no other name than "Acme".
        if span.end == spot.end and span.first == spot.first - 1 and self.tokens.is_starter(span.first):
            return False
        if self.wiki_names.group(self.tokens.folded_key(span.first, span.end)) != NONE:
            return True
        if spot.end - spot.first > 1 or span.kind != NAME or self.contest.is_forced(spot.name):
            return False
        if span.first == spot.first - 1 and span.end == spot.end and self.genders.of_title(span.first):
            return False
        # The wiki need not know a person for the name to be theirs. But "Acme Corp" may be taken for one.
        if span.type == PER and (span.end == spot.end or span.type_probabilities[PER - 1] > _SURELY_A_PERSON):
            return True
        # A word that the wiki has as a name too is part of many others, such as streets and schools.
        is_other: cython.bint = span.type != self.own.type[self._first_entity(spot.name)] or span.end - span.first > 2
        return is_other and self._wiki_name(spot.first, spot.end) != NONE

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
