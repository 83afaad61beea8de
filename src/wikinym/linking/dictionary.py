# cython: language_level=3
"""Linking without a model: the longest spots that link probability and case allow, each to its commonest sense."""

from typing import Any

import cython
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.wikinym.kb import names as flags
from cython.cimports.wikinym.kb.entities import NAME_GRADE, EntityTable
from cython.cimports.wikinym.kb.names import NameIndex, Sense
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.choices import ChoiceList, take_best
from cython.cimports.wikinym.linking.spans import CONCEPT, NAME, Span, SpanList
from cython.cimports.wikinym.spotting.spotter import EXACT, INFLECTED, Spot, Spotter
from cython.cimports.wikinym.text import traits

# The link probability at which a spot is as likely a mention as not.
EVEN_FOR_NAMES = cython.declare(cython.float, 0.02)
EVEN_WITHOUT_CASE = cython.declare(cython.float, 0.06)
EVEN_FOR_CONCEPTS = cython.declare(cython.float, 0.02)
_MOST_STEERED = cython.declare(cython.int, 64)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _odds_share(value: cython.float, even: cython.float) -> cython.float:
    return value * value / (value * value + even * even)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _share_of_word(names: NameIndex, name: cython.int, words: WordIndex, word: cython.int) -> cython.float:
    """Nobody links this spelling of a word. If it is far more frequent than the name, it is a word of its own."""
    return 1 if word < 0 else min(1.0, (names.usage[name].documents + 1.0) / words.words[word].documents)


class Dictionary:
    def __init__(
        self, spotter: Spotter, words: WordIndex, entities: EntityTable, choices: ChoiceList, capitalises_nouns: bool
    ) -> None:
        self.spotter, self.tokens, self.names = spotter, spotter.tokens, spotter.names
        self.words, self.entities, self.choices = words, entities, choices
        self.capitalises_nouns = capitalises_nouns
        self.steering: Any = None

    def find(self, spans: SpanList, names: cython.bint, concepts: cython.bint, uncased: cython.bint) -> cython.int:
        """Add the spotter's acceptable spots to `spans`, linked. In `uncased` text, case is no evidence."""
        free: cython.int = 0
        group: cython.int = 0
        while group < self.spotter.count:
            first: cython.int = self.spotter.spots[group].first
            index: cython.int = group
            while group < self.spotter.count and self.spotter.spots[group].first == first:
                group += 1
            if first < free:
                continue
            longest: cython.int
            for longest in range(group - 1, index - 1, -1):
                spot: cython.pointer[Spot] = self.spotter.spots + longest
                if self.spotter.cuts_word(spot):
                    continue
                kind: cython.int = NAME
                confidence: cython.float = self.as_name(spot, uncased)
                if confidence < 0.5 and concepts:
                    kind, confidence = CONCEPT, self._as_concept(spot)
                if confidence >= 0.5:
                    free = spot.end
                    if names or kind == CONCEPT:
                        span: cython.pointer[Span] = spans.add(self.tokens, spot.first, spot.end)
                        span.kind, span.confidence = kind, confidence
                        self.link(span, spot.name)
                    break
        return 0

    def link(self, span: cython.pointer[Span], name: cython.int) -> cython.int:
        if self.steering is not None and self.steering.is_active and self._link_as_steered(span, name):
            return 0
        best: cython.pointer[cython.const[Sense]] = self._commonest_sense(name)
        span.entity, span.score = best.entity, span.confidence * self._commonness(name, best)
        if not span.type and span.kind == NAME:
            span.type = self.entities.type[span.entity]
        if self.choices.wanted:
            span.choices = 0
            self.choices.add(span, span.entity, self._commonness(name, best)).reasons[0] = self._commonness(name, best)
            index: uint32_t
            for index in range(self.names.names[name].first_sense, self.names.names[name + 1].first_sense):
                sense: cython.pointer[cython.const[Sense]] = self.names.senses + index
                if span.choices < self.choices.wanted and sense.sources and sense != best:
                    self.choices.add(span, sense.entity, self._commonness(name, sense))
        return 0

    def _link_as_steered(self, span: cython.pointer[Span], name: cython.int) -> cython.bint:
        """Choose among the senses that the caller allows, minding a given type. False if none is allowed."""
        odds = cython.declare(cython.float[64])
        entities = cython.declare(cython.int[64])
        count: cython.int = 0
        total: cython.float = 0
        index: uint32_t
        for index in range(self.names.names[name].first_sense, self.names.names[name + 1].first_sense):
            sense: cython.pointer[cython.const[Sense]] = self.names.senses + index
            if sense.sources and count < _MOST_STEERED and self.steering.allows(sense.entity):
                odds[count], entities[count] = self._commonness(name, sense), sense.entity
                # A name's rare sense of the given type is likelier than its usual sense of another.
                odds[count] = (odds[count] + 0.05) * self.steering.weight(span, sense.entity)
                total += odds[count]
                count += 1
        best: cython.int = take_best(odds, count)
        if count == 0:
            return False
        total += 1 - self.steering.weight(span, entities[best])
        span.entity, span.score, span.choices = entities[best], span.confidence * -odds[best] / total, 0
        if not span.type and span.kind == NAME:
            span.type = self.entities.type[span.entity]
        while best >= 0 and span.choices < self.choices.wanted:
            self.choices.add(span, entities[best], -odds[best] / total).reasons[0] = -odds[best] / total
            best = take_best(odds, count)
        return True

    def _commonness(self, name: cython.int, sense: cython.pointer[cython.const[Sense]]) -> cython.float:
        """Smoothed by one link, which the senses share."""
        senses: cython.float = self.names.names[name + 1].first_sense - self.names.names[name].first_sense
        return (sense.count + 1 / senses) / (self.names.names[name].links + 1)

    def _commonest_sense(self, name: cython.int) -> cython.pointer[cython.const[Sense]]:
        """Senses are sorted, but withholding articles can change the order."""
        first: uint32_t = self.names.names[name].first_sense
        best: cython.pointer[cython.const[Sense]] = self.names.senses + first
        index: uint32_t
        for index in range(first + 1, self.names.names[name + 1].first_sense):
            if best.sources and 2 * best.count > self.names.names[name].links:
                break
            sense: cython.pointer[cython.const[Sense]] = self.names.senses + index
            if sense.sources and (not best.sources or sense.count > best.count):
                best = sense
        return best

    def as_name(self, spot: cython.pointer[cython.const[Spot]], uncased: cython.bint) -> cython.float:
        """The probability, by rule of thumb, that the spot is a mention of a name."""
        first: cython.pointer[traits.Token] = self.tokens.items + spot.first
        seen: uint32_t = self.tokens.flags_of(spot.first, spot.end)
        has_case: cython.bint = seen & (traits.HAS_UPPER | traits.HAS_LOWER) != 0 and self.tokens.case_sensitive
        # The dot of ".org" sets it apart from a word, as a capital would.
        has_case &= not (first.flags & traits.PUNCTUATION and spot.match == EXACT and not seen & traits.HAS_UPPER)
        if has_case and not uncased and not seen & traits.HAS_UPPER:
            return 0
        spelling: uint32_t = self.names.names[spot.name].spelling
        if has_case and spelling & flags.WITHOUT_CAPITAL:
            return 0
        is_name: cython.float = self.entities.is_name[self._commonest_sense(spot.name).entity] / 255.0
        probability: cython.float = self.names.link_probability(spot.name)
        if not has_case:
            if spot.match != EXACT and spot.end - spot.first == 1 and not first.flags & traits.HAS_UPPER:
                probability *= _share_of_word(self.names, spot.name, self.words, first.word)
            # One character of an unspaced script is a word far more often than a name.
            lone: cython.bint = spot.end - spot.first == 1 and seen & (traits.UNSPACED | traits.SYLLABLE) != 0
            return _odds_share(probability, EVEN_WITHOUT_CASE * (10 if lone else 1)) if is_name >= 0.5 else 0

        capital_share: cython.float = 0
        index: cython.int
        for index in range(spot.first, spot.end):
            if self.tokens.items[index].flags & traits.LETTER:
                capital_share = max(capital_share, self.words.capital_share(self.tokens.items + index))
        is_word: cython.bint = spot.end - spot.first == 1
        if is_word and first.end - first.start == 1:
            return 0
        proves_nothing: cython.bint = uncased or (is_word and first.flags & traits.FIRST_WORD != 0)
        if is_word and spot.match == EXACT and spelling & flags.ACRONYM:
            proves_nothing = False
        elif is_word and spelling & flags.ACRONYM and capital_share < 0.95:
            return 0  # "us" and "Who" are words, not "US" and "WHO"
        elif is_word and (proves_nothing or spot.match != EXACT) and capital_share < 0.5:
            return 0
        if not is_word and not uncased:
            # A name starts and ends with a capital, unless the wiki spells it otherwise.
            lower_edge: cython.bint = not first.flags & (traits.HAS_UPPER | traits.DIGIT)
            if spot.match != EXACT and (lower_edge or not seen & traits.CAPITALISED):
                return 0
            inner: uint32_t = self.tokens.flags_of(spot.first + 1, spot.end)
            if spot.match != INFLECTED and spot.match != EXACT and not inner & traits.HAS_UPPER:
                return 0
        # A word that is always capitalised is a name whatever its article is about, as "Spanish" is.
        if is_name < 0.5 and (self.capitalises_nouns or capital_share < 0.9 or is_name < 0.05):
            return 0
        even: cython.float = EVEN_WITHOUT_CASE if uncased and capital_share < 0.9 else EVEN_FOR_NAMES
        return _odds_share(probability, even)

    def _as_concept(self, spot: cython.pointer[cython.const[Spot]]) -> cython.float:
        first: cython.pointer[traits.Token] = self.tokens.items + spot.first
        if self.tokens.flags_of(spot.first, spot.end) & traits.DIGIT and spot.match != EXACT:
            return 0
        if spot.match != EXACT:
            # A title's first capital means nothing, but "gemacht" is not "Gemächt".
            if self.capitalises_nouns and not first.flags & traits.CAPITALISED:
                return 0
            if self.names.names[spot.name].spelling & (flags.WITH_DIACRITICS | flags.ACRONYM):
                return 0
        if spot.end - spot.first == 1 and (self.tokens.is_starter(spot.first) or first.end - first.start < 2):
            return 0
        probability: cython.float = self.names.link_probability(spot.name)
        if spot.match != EXACT and spot.end - spot.first == 1:
            probability *= _share_of_word(self.names, spot.name, self.words, first.word)
        confidence: cython.float = _odds_share(probability, EVEN_FOR_CONCEPTS)
        # Last, because it waits for memory twice.
        if confidence < 0.5 or self.entities.is_name[self._commonest_sense(spot.name).entity] >= NAME_GRADE:
            return 0
        return confidence
