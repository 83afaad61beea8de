# cython: language_level=3
"""Marks what the labels of an article leave open: likely names without a label, and labels that may be partial."""

import cython
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.wikinym.corpus import marks as kinds
from cython.cimports.wikinym.corpus.conventions import Conventions
from cython.cimports.wikinym.corpus.marks import CONCEPT_WORDS, DOUBTFUL, LABELLED, OUTSIDE, SOME_NAME, Mark, set_state
from cython.cimports.wikinym.kb.entities import LOC, MISC, ORG, PER
from cython.cimports.wikinym.spotting.spotter import Spot, Spotter
from cython.cimports.wikinym.text import traits

_CASE_AND_PLACE = cython.declare(uint32_t, traits.HAS_UPPER | traits.HAS_LOWER | traits.LINE_START)


class Doubts:
    def __init__(self, spotter: Spotter, conventions: Conventions) -> None:
        self.spotter, self.tokens, self.names, self.conventions = spotter, spotter.tokens, spotter.names, conventions

    def mark(self, marks: cython.pointer[Mark]) -> cython.void:
        self.marks = marks
        if not self.conventions.title_case:
            self._doubt_first_words()
        self._doubt_words()
        self._doubt_spots()
        self._doubt_neighbours()

    def _doubt_first_words(self) -> cython.void:
        """Where a name needs only one capital, an adjective may start a longer name than the one it is made from."""
        index: cython.int
        for index in range(self.tokens.count):
            mark: cython.pointer[Mark] = self.marks + index
            if (
                mark.end == index + 1
                and mark.entity >= 0
                and mark.type in (ORG, LOC)
                and self.tokens.items[index + 1].flags & _CASE_AND_PLACE == traits.HAS_LOWER
                and self.conventions.is_attribute(index, mark.entity)
            ):
                mark.end, mark.state = 0, DOUBTFUL

    def _doubt_words(self) -> cython.void:
        """Decide for each capitalised word without a label whether it is likely to be part of a name."""
        index: cython.int
        for index in range(self.tokens.count):
            flags: uint32_t = self.tokens.items[index].flags
            if not flags & traits.HAS_UPPER or self.marks[index].state != OUTSIDE:
                continue
            if self.conventions.is_plain(index):
                # A title or a month can end a name, as in "Carpet Queen".
                if self.marks[index - 1].state > LABELLED and not flags & traits.FIRST_WORD:
                    self.marks[index].state = DOUBTFUL
                continue
            share: cython.float = self.conventions.capital_share(index)
            has_company: cython.bint = self._neighbour(index, 1) >= 0 or self._neighbour(index, -1) >= 0
            name: cython.int = self.conventions.name_of(index, index + 1)
            is_concept: cython.bint = name >= 0 and not self.conventions.is_name(
                self.conventions.main_sense(name).entity
            )
            state: cython.int = DOUBTFUL
            opens: cython.bint = flags & traits.FIRST_WORD and (share < 0.1 or self.tokens.is_starter(index))
            if opens or self.conventions.is_in_currency_sign(index):
                state = OUTSIDE
            elif self.conventions.capitalises_nouns:
                beside: uint32_t = self.tokens.items[index - 1].flags & ~flags
                before_name: cython.bint = self.marks[index + 1].end != 0 and not beside & traits.CAPITALISED
                if before_name or not (has_company or (name >= 0 and not is_concept)):
                    state = OUTSIDE
            elif has_company:
                state = SOME_NAME if share > 0.9 and not is_concept and flags & traits.HAS_LOWER else DOUBTFUL
            elif (is_concept and flags & traits.ALL_CAPITALS) or self._is_symbol(index, name):
                state = OUTSIDE
            elif share < 0.5:
                is_quoted: cython.bint = self.tokens.items[index - 1].flags & traits.QUOTE
                if flags & traits.FIRST_WORD or (not is_quoted and self.tokens.is_starter(index - 1) and share < 0.3):
                    state = OUTSIDE
            elif share > 0.9 and not is_concept and flags & traits.HAS_LOWER and not flags & traits.FIRST_WORD:
                state = SOME_NAME
            if state == DOUBTFUL and is_concept and not has_company and share > 0.3:
                state = CONCEPT_WORDS
            self.marks[index].state = state

    def _is_symbol(self, index: cython.int, name: cython.int) -> cython.bint:
        """Whether the word is one letter, or like "GHz": in many articles, linked in none, with two capitals."""
        token: cython.pointer[traits.Token] = self.tokens.items + index
        if token.end - token.start == 1:
            return True
        if name >= 0 or token.word < 0 or self.conventions.words.words[token.word].documents < 10:
            return False
        second: uint32_t = self.tokens.characters[self.tokens.text[token.start + 1]].flags
        return token.flags & traits.HAS_LOWER != 0 and second & traits.HAS_UPPER != 0

    def _doubt_spots(self) -> cython.void:
        """Without capitals, the only sign of a name that has no label is that it is often linked elsewhere.
        With them, a spot may show that some doubtful words are a concept."""
        number: cython.int
        index: cython.int
        for number in range(self.spotter.count):
            spot: cython.pointer[Spot] = self.spotter.spots + number
            flags: uint32_t = self.tokens.items[spot.first].flags
            if flags & (traits.HAS_UPPER | traits.HAS_LOWER):
                if spot.end - spot.first > 1 and self._is_capitalised_concept(spot):
                    set_state(self.marks, spot.first, spot.end, CONCEPT_WORDS)
            elif (
                flags & traits.LETTER
                and self.conventions.looks_like_name(spot)
                and self.names.link_probability(spot.name) >= 0.05
                and self.conventions.is_name(self.conventions.main_sense(spot.name).entity)
            ):
                for index in range(spot.first, spot.end):
                    self.marks[index].state = self.marks[index].state or DOUBTFUL

    def _is_capitalised_concept(self, spot: cython.pointer[cython.const[Spot]]) -> cython.bint:
        index: cython.int
        for index in range(spot.first, spot.end):
            if self.marks[index].state not in (DOUBTFUL, SOME_NAME):
                return False
        if self._neighbour(spot.first, -1) >= 0 or self._neighbour(spot.end - 1, 1) >= 0:
            return False
        return not self.conventions.is_name(self.conventions.main_sense(spot.name).entity)

    def _neighbour(self, index: cython.int, step: cython.int) -> cython.int:
        """The next capitalised word in that direction with which this one may form a name, or -1."""
        other: cython.int = index
        for _ in range(3):
            other += step
            token: cython.pointer[traits.Token] = self.tokens.items + other
            if self.tokens.items[max(other, other - step)].flags & traits.SENTENCE_START:
                return -1
            if token.flags & traits.HAS_UPPER:
                is_plain: cython.bint = self.marks[other].state == OUTSIDE and (
                    self.conventions.is_plain(other) or (token.flags & traits.FIRST_WORD and step < 0)
                )
                return -1 if is_plain else other
            if token.flags & (traits.DASH | traits.APOSTROPHE):
                if not token.flags & (token + 1).flags & traits.GLUED:
                    return -1
            elif not self.conventions.particles.has(token.folded):
                return -1
        return -1

    def _doubt_neighbours(self) -> cython.void:
        """A label beside a likely name may cover only a part of one, as "Ohio" does in "Ohio Turnpike"."""
        index: cython.int
        for index in range(self.tokens.count):
            if not self.tokens.items[index].flags & traits.HAS_UPPER or self.marks[index].state == OUTSIDE:
                continue
            after: cython.int = self._neighbour(index, 1)
            if after < 0 or self.marks[after].state == OUTSIDE:
                continue
            first: cython.int = index
            if self.marks[index].state == LABELLED:
                while not self.marks[first].end:
                    first -= 1
                if self.marks[first].end > after:
                    continue
            left: cython.pointer[Mark] = self.marks + first
            right: cython.pointer[Mark] = self.marks + after
            if right.state == LABELLED and not right.end:
                continue
            touch: cython.bint = after == index + 1
            if left.state == LABELLED and right.state == LABELLED:
                # Two labels side by side are two names if an editor set one of them, or in "French Admiral Villeneuve".
                if not touch or kinds.LINK in (left.origin, right.origin):
                    continue
                if right.type == PER and (left.type == MISC or (left.type != PER and right.end - after > 1)):
                    continue
            elif (left.state == LABELLED and not touch) or (
                right.state == LABELLED and right.origin == kinds.LINK and right.type == PER and right.end - after > 1
            ):
                continue
            set_state(self.marks, first, first if left.state != LABELLED else left.end, DOUBTFUL)
            set_state(self.marks, index + 1, after if right.state != LABELLED else right.end, DOUBTFUL)
