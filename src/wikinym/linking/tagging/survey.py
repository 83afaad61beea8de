# cython: language_level=3
"""The tagger's first look at a text: how it uses capitals, and which stretches of it could hold a name."""

from typing import Any

import cython
from cython.cimports.libc.stdint import int32_t, uint8_t, uint16_t, uint32_t
from cython.cimports.wikinym.kb import gazetteer as codes
from cython.cimports.wikinym.kb.entities import LOC, PER
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.tagging import facts as kinds
from cython.cimports.wikinym.linking.tagging.facts import (
    ENDS,
    IN_SPOT,
    IS_FIRST_WORD,
    JOINS,
    OPENS_SENTENCE,
    STARTS,
    TokenFacts,
)
from cython.cimports.wikinym.linking.tagging.roles import Roles
from cython.cimports.wikinym.linking.tagging.survey import MAX_REGION, SPOKEN, in_quotes, word_profile
from cython.cimports.wikinym.spotting.spotter import EXACT, Spot, Spotter
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix, prefetch
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.memory import Buffer, address_of
from cython.cimports.wikinym.text.traits import Token
from cython.cimports.wikinym.text.word_set import WordSet

from wikinym.kb.store import KnowledgeBase

# A text is careless of capitals if more than one word in this many lacks the capital that it nearly always has.
CARELESS_ONE_IN = cython.declare(cython.int, 200)
# A text is personal if, outside quotes, more than one token in this many is a spoken word.
PERSONAL_ONE_IN = cython.declare(cython.int, 100)
SHORTEST_IMPERSONAL = cython.declare(cython.int, 60)


class Survey:
    """Call `read`, scan for spots, and then call `read_spots` and `finish`."""

    def __init__(self, kb: KnowledgeBase, spotter: Spotter, words: WordIndex, classes: Any) -> None:
        """`classes` has two for each slot of `words`, or is None."""
        self.tokens, self.spotter, self.words = spotter.tokens, spotter, words
        self.name_profiles = kb.array("gazetteer_names")
        self.arrays = [kb.array("gazetteer_words"), classes]
        self.word_profiles = cython.cast(cython.pointer[uint16_t], address_of(kb.array("gazetteer_words")))
        self.classes = cython.cast(cython.pointer[uint16_t], cython.NULL if classes is None else address_of(classes))
        rules = kb.language.corpus
        self.titles, self.plain_words = WordSet(rules.titles, kb.language), WordSet(rules.plain_words, kb.language)
        self.roles = Roles(kb, self.tokens)
        self.no_profile: Any
        self.elsewhere, self.fact_memory, self.profile_memory = KeyTable(), Buffer(), Buffer()

    def look_at(self, text: str) -> cython.int:
        """All the steps, for a caller that has no tokens or spots of its own."""
        self.tokens.load(text)
        self.words.look_up(self.tokens)
        self.spotter.scan(self.read(), False)
        self.read_spots()
        return self.finish()

    def read(self) -> cython.int:
        """Look at the tokens. Return 1 if names may be in lower case, so that the spotter must look there too."""
        count: cython.int = self.tokens.count
        items: cython.pointer[Token] = self.tokens.items
        memory: cython.p_void = self.fact_memory.zeroed((count + 2) * cython.sizeof(TokenFacts))
        self.facts = self.roles.facts = cython.cast(cython.pointer[TokenFacts], memory) + 1
        self.facts[count].roles = OPENS_SENTENCE
        self.capitals = 0
        missing_capitals: cython.int = 0
        index: cython.int
        for index in range(count):
            token: cython.pointer[Token] = items + index
            fact: cython.pointer[TokenFacts] = self.facts + index
            prefetch(word_profile(self, index))
            fact.shape, fact.share = self._shape(token), self._share(token)
            fact.roles = OPENS_SENTENCE if token.flags & traits.SENTENCE_START else 0
            fact.roles |= IS_FIRST_WORD if token.flags & traits.FIRST_WORD else 0
            fact.kind = fact.shape | fact.share << 5 | (fact.roles & IS_FIRST_WORD != 0) << 8
            fact.word = fact.shape if fact.shape in (kinds.YEAR, kinds.NUMBER) else token.folded
            is_common: cython.bint = (fact.shape == kinds.LOWER) & (fact.share > 0) & (fact.share <= 4)
            fact.roles |= kinds.IS_CONTENT_WORD * (is_common & (token.end - token.start > 3))
            if self.classes:
                prefetch(self.classes + 2 * token.word)
            self.capitals += token.flags & traits.HAS_UPPER != 0
            missing_capitals += fact.shape == kinds.LOWER and fact.share >= 6 and not token.flags & traits.GLUED
        self.careless = (
            missing_capitals * CARELESS_ONE_IN > count or not self.capitals or not self.tokens.case_sensitive
        )
        first: cython.int = 0
        spoken: cython.int = 0
        self.is_quoted = False
        for index in range(1, count + 1):
            if self.facts[index - 1].shape in (kinds.STOP, kinds.OTHER_MARK):
                self.roles.mark_address(index - 1)
            if self.facts[index].roles & OPENS_SENTENCE:
                self._set_casing(first, index)
                spoken += self._read_sentence(first, index)
                first = index
        self.register = kinds.IMPERSONAL if count >= SHORTEST_IMPERSONAL else kinds.TOO_SHORT_TO_TELL
        if spoken * PERSONAL_ONE_IN > count:
            self.register = kinds.PERSONAL
        self.is_letter = self.register == kinds.PERSONAL and count >= SHORTEST_IMPERSONAL
        return self.careless

    def _read_sentence(self, first: cython.int, end: cython.int) -> cython.int:
        """Note the classes and the neighbours of its tokens. Return how many spoken words it has outside quotes."""
        spoken: cython.int = 0
        nearest: cython.int = -1
        fact: cython.pointer[TokenFacts]
        index: cython.int
        for index in range(first, end):
            fact = self.facts + index
            token: cython.pointer[Token] = self.tokens.items + index
            classes: cython.pointer[cython.const[uint16_t]] = self.no_profile
            if self.classes:
                classes = self.classes + 2 * token.word if token.word >= 0 else classes
            # The highest bit keeps the two series of classes apart.
            fact.classes[0], fact.classes[1] = classes[0] & SPOKEN - 1, classes[1] | (classes[1] > 0) << 15
            self.is_quoted = in_quotes(token, self.is_quoted)
            spoken += (classes[0] >= SPOKEN) & (not self.is_quoted)
            fact.before, fact.after, fact.earlier = min(255, index - first), min(255, end - 1 - index), nearest
            nearest = index if fact.roles & kinds.IS_CONTENT_WORD else nearest
        nearest = -1
        for index in range(end - 1, first - 1, -1):
            self.facts[index].later = nearest
            nearest = index if self.facts[index].roles & kinds.IS_CONTENT_WORD else nearest
        return spoken

    def _shape(self, token: cython.pointer[cython.const[Token]]) -> uint8_t:
        flags: uint32_t = token.flags
        length: cython.int = token.end - token.start
        if flags & (traits.HAS_LOWER | traits.HAS_UPPER | traits.DIGIT) == traits.HAS_LOWER:
            return kinds.LOWER
        if flags & traits.DIGIT:
            return kinds.CODE if flags & traits.LETTER else kinds.YEAR if length == 4 else kinds.NUMBER
        if flags & traits.HAS_UPPER:
            if self.titles.has(token.folded):
                return kinds.TITLE_WORD
            if flags & traits.DOTTED:
                return kinds.INITIAL if length == 2 else kinds.ABBREVIATION
            if self.plain_words.has(token.folded):
                return kinds.PLAIN_WORD
            if flags & traits.ALL_CAPITALS:
                return kinds.SHORT_CAPITALS if length <= 4 else kinds.LONG_CAPITALS
            return kinds.INITIAL if length == 1 else kinds.CAPITAL if flags & traits.CAPITALISED else kinds.MIXED
        code: uint32_t = self.tokens.text[token.start]
        if flags & traits.LETTER:
            if 0x3040 <= code < 0x3100:
                return kinds.HIRAGANA if code < 0x30A0 else kinds.KATAKANA
            return kinds.INNER_SYLLABLE if flags & traits.INSIDE_WORD else kinds.CASELESS
        if code == traits.COMMA:
            return kinds.COMMA_MARK
        if flags & traits.TERMINAL:
            return kinds.STOP
        if flags & traits.DASH:
            return kinds.HYPHEN if flags & (token + 1).flags & traits.GLUED else kinds.SPACED_DASH
        if flags & (traits.QUOTE | traits.APOSTROPHE):
            return kinds.QUOTE_MARK if flags & traits.QUOTE else kinds.APOSTROPHE_MARK
        return kinds.OPENING if flags & traits.OPENER else kinds.CLOSING if flags & traits.CLOSER else kinds.OTHER_MARK

    def _share(self, token: cython.pointer[cython.const[Token]]) -> uint8_t:
        if token.word < 0:
            return 0
        share: cython.float = self.words.capital_share(token)
        return 1 + (share > 0.02) + (share > 0.1) + (share > 0.3) + (share > 0.6) + (share > 0.9) + (share > 0.985)

    def _set_casing(self, first: cython.int, end: cython.int) -> cython.void:
        lower: cython.int = 0  # words with a small letter
        upper: cython.int = 0  # words with a capital that neither position nor habit calls for
        raised: cython.int = 0  # common words with a capital
        plain: cython.int = 0  # common words without one, other than the shortest
        index: cython.int
        for index in range(first, end):
            token: cython.pointer[Token] = self.tokens.items + index
            fact: TokenFacts = self.facts[index]
            lower += token.flags & traits.HAS_LOWER != 0
            if fact.shape == kinds.LOWER:
                plain += token.end - token.start > 4
            elif token.flags & traits.HAS_UPPER and not fact.roles & IS_FIRST_WORD and fact.shape != kinds.PLAIN_WORD:
                upper += 1
                raised += 0 < fact.share <= 3
        casing: uint8_t = kinds.CARELESS if self.careless else kinds.USUAL
        if upper and not lower:
            casing = kinds.ONLY_CAPITALS
        elif raised > 3 * plain:
            casing = kinds.HEADLINE
        elif self.careless and not upper:
            casing = kinds.NO_CAPITALS
        if casing != kinds.USUAL:
            for index in range(first, end):
                self.facts[index].casing = casing

    def read_spots(self) -> cython.int:
        memory: cython.p_void = self.profile_memory.reserve(self.spotter.count * cython.sizeof(uint32_t))
        self.profiles = cython.cast(cython.pointer[uint32_t], memory)
        number: cython.int
        for number in range(self.spotter.count):
            spot: cython.pointer[Spot] = self.spotter.spots + number
            self.profiles[number] = self.name_profiles[spot.name]
            # Whether the spotter also looked for concepts must make no difference.
            if self.facts[spot.first].shape == kinds.LOWER and not self.careless:
                token: cython.pointer[Token] = self.tokens.items + spot.first
                ahead: uint32_t = self.tokens.flags_of(spot.first + 1, min(spot.end, spot.first + 3))
                if token.end - token.start > 3 or not ahead & traits.CAPITALISED or spot.match != EXACT:
                    self.profiles[number] = 0
        return 0

    def finish(self) -> cython.int:
        self.roles.assign(self.careless)
        number: cython.int
        for number in range(self.spotter.count - 1, -1, -1):
            self.facts[self.spotter.spots[number].first].first_spot = number
            self._cover(number)
        return self._note_words()

    def _cover(self, number: cython.int) -> cython.void:
        spot: cython.pointer[Spot] = self.spotter.spots + number
        profile: uint32_t = self.profiles[number]
        top: uint32_t = codes.top_class(profile)
        if (
            not profile
            or top == codes.CONCEPT_CLASS
            or (profile & codes.IS_LOWER_CASE and self.facts[spot.first].shape == kinds.LOWER)
        ):
            return
        seen: uint32_t = self.tokens.flags_of(spot.first, spot.end)
        is_word: cython.bint = spot.end - spot.first == 1
        if seen & (traits.HAS_LOWER | traits.HAS_UPPER) == traits.HAS_LOWER:
            if is_word or profile >> codes.LINKED_SHIFT & 7 < 3:
                return
        elif spot.match != EXACT and not self.careless and not self.facts[spot.end - 1].roles & ENDS:
            return
        if self.facts[spot.first].roles & kinds.IN_ADDRESS or (is_word and not self.facts[spot.first].roles & STARTS):
            return
        index: cython.int
        for index in range(spot.first, spot.end):
            if self.facts[index].shape == kinds.COMMA_MARK and top in (LOC, PER):
                return
        for index in range(spot.first, spot.end):
            fact: cython.pointer[TokenFacts] = self.facts + index
            fact.roles |= IN_SPOT
            rival: cython.pointer[Spot] = self.spotter.spots + fact.cover - 1
            if not fact.cover or rival.end - rival.first <= spot.end - spot.first:
                fact.cover = number + 1

    def _note_words(self) -> cython.int:
        """Note how the text uses each capitalised word. The bits are: 1, with a capital in mid-sentence; 2, without
        one; from 4, the type of a name that it ends; from 32, the type of a name that it starts."""
        self.elsewhere.clear(self.capitals)
        index: cython.int
        token: cython.pointer[Token]
        for index in range(self.tokens.count):
            token = self.tokens.items + index
            if not token.flags & traits.HAS_UPPER:
                continue
            fact: cython.pointer[TokenFacts] = self.facts + index
            notes: cython.pointer[int32_t] = self.elsewhere.at(mix(0, token.folded))
            notes[0] |= 256 | (not fact.roles & IS_FIRST_WORD and fact.casing <= kinds.CARELESS)
            ends: uint32_t = 0
            starts: uint32_t = 0
            spot: cython.pointer[Spot] = self.spotter.spots + fact.cover - 1
            if fact.cover and spot.end - spot.first > 1:
                top: uint32_t = codes.top_class(self.profiles[fact.cover - 1])
                ends, starts = top * (spot.end == index + 1), top * (spot.first == index)
            elif (token + 1).flags & traits.HAS_UPPER and not (fact + 1).roles & OPENS_SENTENCE:
                if not (token - 1).flags & traits.HAS_UPPER and fact.share != 1:
                    starts = codes.top_class(word_profile(self, index + 1)[codes.AS_LAST]) or 6
            elif (token - 1).flags & traits.HAS_UPPER and not fact.roles & OPENS_SENTENCE and (fact - 1).share != 1:
                ends = codes.top_class(word_profile(self, index - 1)[codes.AS_FIRST]) or 6
                ends = PER if (fact - 1).shape in (kinds.TITLE_WORD, kinds.INITIAL) else ends
            if ends == PER or not notes[0] & 28:
                notes[0] = notes[0] & ~28 | ends << 2
            if starts == PER or not notes[0] & 224:
                notes[0] = notes[0] & ~224 | starts << 5
        for index in range(self.tokens.count):
            if (
                self.facts[index].shape == kinds.LOWER
                and self.facts[index].share != 1
                and self.elsewhere.get(mix(0, self.tokens.items[index].folded))
            ):
                self.elsewhere.at(mix(0, self.tokens.items[index].folded))[0] |= 2
        return 0

    def spot_of(self, first: cython.int, end: cython.int) -> cython.int:
        """The number of the spot on exactly these tokens, or -1."""
        number: cython.int = self.facts[first].first_spot
        while number < self.spotter.count and self.spotter.spots[number].first == first:
            if self.spotter.spots[number].end == end:
                return number if self.profiles[number] else -1
            number += 1
        return -1

    def is_one_name(self, first: cython.int, end: cython.int) -> cython.bint:
        """Whether these tokens are so plainly one known name that its parts need no weighing."""
        number: cython.int = self.facts[first].cover - 1
        if number < 0 or self.facts[first].shape != kinds.CAPITAL or self.facts[first].share < 6:
            return False
        spot: cython.pointer[Spot] = self.spotter.spots + number
        is_often_linked: cython.bint = self.profiles[number] >> codes.LINKED_SHIFT & 7 >= 4
        return spot.first == first and spot.end == end and end - first == 2 and spot.match == EXACT and is_often_linked

    def region_end(self, first: cython.int) -> cython.int:
        """The end of the stretch of tokens from `first` on that names may cover; `first` itself if there is none."""
        if not self.facts[first].roles & (STARTS | IN_SPOT):
            return first
        end: cython.int = first + 1
        last_gap: cython.int = 0
        while self.facts[end].roles & (JOINS | IN_SPOT):
            cover: cython.int = self.facts[end].cover
            if not cover or self.spotter.spots[cover - 1].first == end:
                if self.facts[end].roles & OPENS_SENTENCE:
                    break
                last_gap = end
            if end - first == MAX_REGION:
                return last_gap or end
            end += 1
        return end
