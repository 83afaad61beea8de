# cython: language_level=3
"""Finds every known name in a text, in one pass."""

import cython
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.wikinym.kb.names import LAST_OF_GROUP, MAX_NAME_TOKENS, STARTS_LONGER_NAME, NameIndex
from cython.cimports.wikinym.spotting import spotter as records
from cython.cimports.wikinym.spotting.endings import MAX_BASES, MOST_ENDINGS, Endings
from cython.cimports.wikinym.text import layout
from cython.cimports.wikinym.text.hashing import AHEAD, home_slot, mix, prefetch
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.store import KnowledgeBase


class Spotter:
    """Holds the spots of the text that its tokens hold."""

    def __init__(self, tokens: Tokens, names: NameIndex, endings: Endings, from_punctuation: bool = False) -> None:
        self.never_first = layout.INSIDE_WORD | (layout.DASH if from_punctuation else layout.PUNCTUATION)
        self.tokens = tokens
        self.names = names
        self.endings = endings
        self.memory = Buffer()
        self.fewest_tokens = 0

    def scan(self, lower_case: cython.bint, exact_only: cython.bint) -> cython.int:
        """Find all spots, nested and overlapping ones too: one for each span, sorted by first and then last token.

        Without `lower_case`, a name starts in lower case only as "de Gaulle" and "van der Waals" do. That spares
        most look-ups.
        """
        self.count, self.only_end, self.exact_only = 0, -1, exact_only
        self.lower_case = lower_case
        index: cython.int
        for index in range(-AHEAD, self.tokens.count):
            if index + AHEAD < self.tokens.count and self._may_start(index + AHEAD):
                self._announce(index + AHEAD)
            if index >= 0 and self._may_start(index):
                self.first = index
                self._extend(index, 0, 0, False)
        self._resolve()
        return 0

    def match(self, first: cython.int, end: cython.int) -> cython.int:
        """In place of the text's spots, find each group of names that fits exactly these tokens, best first."""
        self.count, self.only_end, self.exact_only, self.first = 0, end, False, first
        self._extend(first, 0, 0, False)
        self._resolve()
        return 0

    def rows_of(self, name: str) -> list[int]:
        """The rows of every spelling that fits `name`, the best first."""
        self.tokens.load(name)
        self.match(0, self.tokens.count)
        rows: list[int] = []
        for index in range(self.count):
            row: cython.int = self.spots[index].group
            rows.extend((self.spots[index].name, row))
            while not self.names.names[row].spelling & LAST_OF_GROUP:
                row += 1
                rows.append(row)
        return [row for row in dict.fromkeys(rows) if self.names.names[row].sources]

    def cuts_word(self, spot: cython.pointer[cython.const[records.Spot]]) -> cython.bint:
        """True for either half of "O'Brien"."""
        first: cython.pointer[layout.Token] = self.tokens.items + spot.first
        after: cython.pointer[layout.Token] = self.tokens.items + spot.end
        if (
            first.flags & (first - 1).flags & layout.GLUED
            and (first - 1).flags & layout.APOSTROPHE
            and (first - 2).flags & layout.CAPITALISED
        ):
            # An elided article, as in "L'Europe", is no part of the name.
            return not self.tokens.is_starter(spot.first - 2)
        if after.flags & layout.APOSTROPHE and after.flags & (after + 1).flags & layout.GLUED:
            return (after + 1).flags & layout.CAPITALISED != 0 and not (after - 1).flags & layout.ALL_CAPITALS
        return False

    def _may_start(self, index: cython.int) -> cython.bint:
        token: cython.pointer[layout.Token] = self.tokens.items + index
        if token.flags & self.never_first:
            return False
        if self.lower_case or token.flags & (layout.HAS_LOWER | layout.HAS_UPPER) != layout.HAS_LOWER:
            return True
        ahead: uint32_t = (token + 1).flags | self.tokens.items[min(index + 2, self.tokens.count)].flags
        return (token.end - token.start <= 3) & (ahead & layout.CAPITALISED != 0)

    def _announce(self, first: cython.int) -> cython.void:
        """Have the slots of the first three words from here fetched, so that they are at hand when their turn comes."""
        key: uint64_t = 0
        index: cython.int
        for index in range(first, min(first + 3, self.tokens.count)):
            key = mix(key, self.tokens.items[index].folded)
            if index - first + 1 >= self.fewest_tokens:
                prefetch(cython.address(self.names.slots[home_slot(key, self.names.slots.shape[0])]))

    def _extend(self, index: cython.int, folded: uint64_t, exact: uint64_t, inflected: cython.bint) -> cython.int:
        """Go on from `self.first`, whose tokens up to `index` have the two keys."""
        items: cython.pointer[layout.Token] = self.tokens.items
        limit: cython.int = min(
            self.first + MAX_NAME_TOKENS, self.only_end if self.only_end >= 0 else self.tokens.count
        )
        uncapitalised: cython.bint = items[self.first].flags & (layout.HAS_LOWER | layout.HAS_UPPER) == layout.HAS_LOWER
        inflects: cython.bint = not self.exact_only and (self.only_end >= 0 or not uncapitalised)
        must_be_exact: cython.bint = self.exact_only
        bases = cython.declare(uint64_t[MAX_BASES])
        number: cython.int
        while index < limit:
            flags: uint32_t = items[index].flags
            if index > self.first and self.only_end < 0:
                if flags & layout.PARAGRAPH_START:
                    break
                # Only the very spelling, as in "Yahoo! Japan", reaches over a sentence's end or a spaced dash.
                if flags & layout.SENTENCE_START or flags & (layout.DASH | layout.GLUED) == layout.DASH:
                    must_be_exact = True
            exact = mix(exact, items[index].exact)
            index += 1
            if flags & layout.DASH:
                continue
            slot: uint32_t
            if inflects and not must_be_exact:
                for number in range(self.endings.bases(self.tokens, index - 1, bases)):
                    slot = self.names.probe(mix(folded, bases[number]))
                    if slot % STARTS_LONGER_NAME:
                        self._add(index, slot % STARTS_LONGER_NAME - 1, 0, records.INFLECTED)
                    if slot & STARTS_LONGER_NAME:
                        self._extend(index, mix(folded, bases[number]), 0, True)
            folded = mix(folded, items[index - 1].folded)
            if index - self.first < self.fewest_tokens:
                continue
            slot = self.names.probe(folded)
            if slot % STARTS_LONGER_NAME:
                worst: cython.int = records.INFLECTED if inflected else records.FOLDED
                if not (must_be_exact and inflected):
                    self._add(index, slot % STARTS_LONGER_NAME - 1, exact, records.EXACT if must_be_exact else worst)
            if not slot & STARTS_LONGER_NAME:
                break
        return 0

    def _add(self, end: cython.int, group: cython.int, exact: uint64_t, worst_match: cython.int) -> cython.int:
        """Note a group that fits. Until `_resolve`, `name` holds the check of the spelling, and `match` its limit."""
        if self.only_end >= 0:
            if end != self.only_end:
                return 0
        elif self.tokens.items[end].flags & layout.INSIDE_WORD and not self.endings.ends_word(
            self.tokens, end, MOST_ENDINGS
        ):
            return 0
        size: cython.size_t = (self.count + 1) * cython.sizeof(records.Spot)
        if size >= self.memory.capacity:
            self.spots = cython.cast(cython.pointer[records.Spot], self.memory.reserve(size))
        self.spots[self.count] = records.Spot(self.first, end, group, cython.cast(cython.int, exact >> 32), worst_match)
        self.count += 1
        return 0

    def _resolve(self) -> cython.void:
        """Find each noted group's name, and sort the spots."""
        noted: cython.int = self.count
        self.count = 0
        index: cython.int
        for index in range(-AHEAD, noted):
            if index + AHEAD < noted:
                prefetch(self.names.names + self.spots[index + AHEAD].group)
            if index < 0:
                continue
            spot: records.Spot = self.spots[index]
            exact: uint64_t = cython.cast(uint64_t, spot.name) << 32
            spot.name = -1 if spot.match == records.INFLECTED else self.names.variant(spot.group, exact)
            if spot.name >= 0:
                spot.match = records.EXACT
            elif spot.match != records.EXACT:
                spot.name = self.names.commonest(spot.group)
            if spot.name >= 0:
                if not self.exact_only:
                    prefetch(self.names.usage + spot.name)
                    prefetch(self.names.senses + self.names.names[spot.name].first_sense)
                self._insert(spot)

    def _insert(self, spot: records.Spot) -> cython.void:
        position: cython.int = self.count
        while position and self.spots[position - 1].first == spot.first and self.spots[position - 1].end >= spot.end:
            rival: cython.pointer[records.Spot] = self.spots + position - 1
            if rival.end == spot.end:
                better: cython.bint = spot.match < rival.match or (
                    spot.match == rival.match and self.names.names[spot.name].links > self.names.names[rival.name].links
                )
                if self.only_end < 0:
                    rival[0] = spot if better else rival[0]
                    return
                if not better:
                    break
            position -= 1
        later: cython.int
        for later in range(self.count, position, -1):
            self.spots[later] = self.spots[later - 1]
        self.spots[position] = spot
        self.count += 1


def open_spotter(kb: KnowledgeBase, tokens: Tokens) -> Spotter:
    usage = kb.array("name_usage") if kb.has("name_usage") else b""
    names = NameIndex(kb.array("name_slots"), kb.array("name_rows"), kb.array("sense_rows"), usage)
    return Spotter(tokens, names, Endings(kb.strings("endings"), kb.strings("ending_bases")))
