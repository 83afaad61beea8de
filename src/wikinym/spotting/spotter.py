# cython: language_level=3
"""Finds every known name in a text, in one pass."""

import cython
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.kb.names import (
    LAST_OF_GROUP,
    MAX_NAME_TOKENS,
    STARTS_LONGER_NAME,
    NameIndex,
    prefetch_name,
    probe,
)
from cython.cimports.wikinym.spotting import spotter as records
from cython.cimports.wikinym.spotting.endings import MOST_ENDINGS, Endings
from cython.cimports.wikinym.spotting.name_forms import MAX_FORMS, NameForms
from cython.cimports.wikinym.spotting.spotter import BLOCK, Path
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix, prefetch
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.store import KnowledgeBase
from wikinym.spotting.endings import open_endings


class Spotter:
    """Holds the spots of the text that its tokens hold."""

    def __init__(self, tokens: Tokens, names: NameIndex, endings: Endings) -> None:
        self.tokens = tokens
        self.names = names
        self.endings = endings
        self.name_forms: NameForms = None
        self.memory, self.path_memory, self.step_memory, self.noted_memory = Buffer(), Buffer(), Buffer(), Buffer()
        self._make_room(BLOCK)

    def scan(self, lower_case: cython.bint, exact_only: cython.bint) -> cython.int:
        """Find all spots, nested and overlapping ones too: one for each span, sorted by first and then last token.

        Without `lower_case`, a name starts in lower case only as "de Gaulle" and "van der Waals" do. That spares
        most look-ups.
        """
        self.count, self.only_end = 0, -1
        block: cython.int
        for block in range((self.tokens.count + BLOCK - 1) // BLOCK):
            end: cython.int = min((block + 1) * BLOCK, self.tokens.count)
            self._follow(self._start(block * BLOCK, end, lower_case, records.EXACT if exact_only else records.FOLDED))
            self._resolve(block * BLOCK, end)
        return 0

    def scan_exact(self, firsts: cython.pointer[cython.const[cython.int]], count: cython.int) -> cython.int:
        """Find the exactly spelt names of two tokens or more that start at these tokens, which are in order."""
        self.count, self.only_end = 0, -1
        index: cython.int = 0
        while index < count:
            first: cython.int = firsts[index]
            opened: cython.int = 0
            while index < count and firsts[index] < first + BLOCK:
                token: cython.pointer[traits.Token] = self.tokens.items + firsts[index]
                self.paths[opened] = Path(
                    mix(0, token.folded), mix(0, token.exact), firsts[index], firsts[index] + 1, records.EXACT, False
                )
                opened += self._may_start(token)
                index += 1
            self._follow(opened)
            self._resolve(first, firsts[index - 1] + 1)
        return 0

    def match(self, first: cython.int, end: cython.int) -> cython.int:
        """In place of the text's spots, find each group of names that fits exactly these tokens, best first."""
        while end > first and self.tokens.items[end - 1].flags & traits.DASH:
            end -= 1  # as in the index
        self.count, self.only_end = 0, end
        self.paths[0] = Path(0, 0, first, first, records.FOLDED, True)
        self._follow(1)
        return self._resolve(first, first + 1)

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
        first: cython.pointer[traits.Token] = self.tokens.items + spot.first
        after: cython.pointer[traits.Token] = self.tokens.items + spot.end
        if (
            first.flags & (first - 1).flags & traits.GLUED
            and (first - 1).flags & traits.APOSTROPHE
            and (first - 2).flags & traits.CAPITALISED
        ):
            # An elided article, as in "L'Europe", is no part of the name.
            return not self.tokens.is_starter(spot.first - 2)
        if after.flags & traits.APOSTROPHE and after.flags & (after + 1).flags & traits.GLUED:
            return (after + 1).flags & traits.CAPITALISED != 0 and not (after - 1).flags & traits.ALL_CAPITALS
        return False

    def _make_room(self, paths: cython.int) -> cython.int:
        self.paths = cython.cast(cython.pointer[Path], self.path_memory.reserve(paths * cython.sizeof(Path)))
        return 0

    def _may_start(self, token: cython.pointer[cython.const[traits.Token]]) -> cython.bint:
        """A mark starts a name only if it clings to what follows and ends no word: "in .NET", but not "the end.NET".

        A dash never does. Folded keys leave dashes out, so the name is found from its first word.
        """
        before: uint32_t = (token - 1).flags
        is_after_word: cython.bint = (before & (traits.PUNCTUATION | traits.UNSPACED) == 0) & (
            token.flags & traits.GLUED != 0
        )
        leads: cython.bint = ((token + 1).flags & traits.GLUED != 0) & (not is_after_word)
        return (token.flags & (traits.INSIDE_WORD | traits.DASH) == 0) & (
            (token.flags & traits.PUNCTUATION == 0) | leads
        )

    def _start(self, first: cython.int, end: cython.int, lower_case: cython.bint, match: cython.int) -> cython.int:
        """Open a path at each of these tokens where a name may start, and return how many."""
        count: cython.int = 0
        index: cython.int
        for index in range(first, end):
            token: cython.pointer[traits.Token] = self.tokens.items + index
            has_capital_or_no_case: cython.bint = (
                token.flags & (traits.HAS_LOWER | traits.HAS_UPPER) != traits.HAS_LOWER
            )
            may_start: cython.bint = True
            if not lower_case:
                ahead: uint32_t = (token + 1).flags | self.tokens.items[min(index + 2, self.tokens.count)].flags
                may_start = has_capital_or_no_case | (token.end - token.start <= 3) & (ahead & traits.CAPITALISED != 0)
            self.paths[count] = Path(0, 0, index, index, match, has_capital_or_no_case)
            count += may_start & self._may_start(token)
        return count

    def _follow(self, count: cython.int) -> cython.int:
        """Follow the paths to their ends, and note each group of names on the way.

        All take a step before any is looked up, so that the waits for the index's memory overlap.
        """
        self.noted_count = 0
        index: cython.int
        while count:
            size: cython.size_t = count * MAX_FORMS * cython.sizeof(Path)
            steps = cython.cast(cython.pointer[Path], self.step_memory.reserve(size))
            taken: cython.int = 0
            for index in range(count):
                taken += self._advance(self.paths + index, steps + taken)
            self._make_room(taken)
            size = (self.noted_count + taken) * cython.sizeof(records.Spot)
            self.noted = cython.cast(cython.pointer[records.Spot], self.noted_memory.reserve(size))
            count = 0
            for index in range(taken):
                step: cython.pointer[Path] = steps + index
                slot: uint32_t = probe(self.names, step.folded)
                group: cython.int = slot % STARTS_LONGER_NAME - 1
                # Until `_resolve`, `name` holds the check of the spelling.
                check: cython.int = cython.cast(cython.int, step.exact >> 32)
                self.noted[self.noted_count] = records.Spot(step.first, step.end, group, check, step.match)
                self.noted_count += (group >= 0) & self._may_end(step.end)
                prefetch(self.names.names + max(group, 0))
                self.paths[count] = step[0]
                count += slot & STARTS_LONGER_NAME != 0
        return 0

    def _advance(self, path: cython.pointer[cython.const[Path]], steps: cython.pointer[Path]) -> cython.int:
        """Put into `steps` the path with its next word, in each form that this may stand for. Return how many."""
        folded: uint64_t = path.folded
        exact: uint64_t = path.exact
        first: cython.int = path.first
        match: cython.int = path.match
        limit: cython.int = min(first + MAX_NAME_TOKENS, self.only_end if self.only_end >= 0 else self.tokens.count)
        words = cython.declare(uint64_t[MAX_FORMS])
        index: cython.int
        for index in range(path.end, limit):
            token: cython.pointer[traits.Token] = self.tokens.items + index
            exact = mix(exact, token.exact)
            if token.flags & (traits.SENTENCE_START | traits.DASH):
                # Only the very spelling, as in "Yahoo! Japan", reaches over a sentence's end or a spaced dash.
                is_gap: cython.bint = token.flags & traits.SENTENCE_START or not token.flags & traits.GLUED
                if is_gap and index > first and self.only_end < 0:
                    if token.flags & traits.PARAGRAPH_START or match == records.INFLECTED:
                        return 0
                    match = records.EXACT
                if token.flags & traits.DASH:
                    continue
            count: cython.int = 0
            if match != records.EXACT and path.inflects:
                count = self.endings.bases(self.tokens, index, words)
                if self.endings.has_prefixes and index == first:
                    count = self.endings.add_unprefixed(self.tokens, index, words, count)
            words[count] = token.folded
            number: cython.int
            for number in range(count + 1):
                step: cython.pointer[Path] = steps + number
                step.folded, step.exact, step.first, step.end = mix(folded, words[number]), exact, first, index + 1
                step.match, step.inflects = records.INFLECTED if number < count else match, path.inflects
                prefetch_name(self.names, step.folded)
            return count + 1
        return 0

    def _may_end(self, end: cython.int) -> cython.bint:
        if self.only_end >= 0:
            return end == self.only_end
        is_inside: cython.bint = self.tokens.items[end].flags & traits.INSIDE_WORD
        return not is_inside or self.endings.ends_word(self.tokens, end, MOST_ENDINGS)

    def _resolve(self, first: cython.int, end: cython.int) -> cython.int:
        """Find the name in each group that was noted from these tokens, and add the spots in order."""
        size: cython.size_t = (self.count + self.noted_count) * cython.sizeof(records.Spot)
        self.spots = cython.cast(cython.pointer[records.Spot], self.memory.reserve(size))
        # They were noted shortest first, and a counting sort by their first token keeps that order.
        places = cython.declare(cython.int[BLOCK])
        memset(places, 0, (end - first) * cython.sizeof(cython.int))
        index: cython.int
        for index in range(self.noted_count):
            places[self.noted[index].first - first] += 1
        total: cython.int = self.count
        for index in range(end - first):
            places[index], total = total, total + places[index]
        for index in range(self.noted_count):
            place: cython.p_int = places + (self.noted[index].first - first)
            self.spots[place[0]] = self.noted[index]
            place[0] += 1
        for index in range(self.count, total):
            spot: records.Spot = self.spots[index]
            exact: uint64_t = cython.cast(uint64_t, spot.name) << 32
            is_for_linking: cython.bint = spot.match != records.EXACT
            spot.name = -1 if spot.match == records.INFLECTED else self.names.variant(spot.group, exact)
            if spot.name >= 0:
                spot.match = records.EXACT
            elif spot.match != records.EXACT:
                spot.name = self.names.commonest(spot.group)
            if spot.name >= 0:
                if is_for_linking:
                    prefetch(self.names.usage + spot.name)
                    prefetch(self.names.senses + self.names.names[spot.name].first_sense)
                self._insert(spot)
        return 0

    def _insert(self, spot: records.Spot) -> cython.void:
        """Of the spots on the same tokens, `scan` keeps the best and `match` keeps all."""
        place: cython.pointer[records.Spot] = self.spots + self.count
        while place > self.spots and ((place - 1).first == spot.first) & ((place - 1).end == spot.end):
            rival: cython.pointer[records.Spot] = place - 1
            better: cython.bint = spot.match < rival.match or (
                spot.match == rival.match and self.names.names[spot.name].links > self.names.names[rival.name].links
            )
            if self.only_end < 0:
                rival[0] = spot if better else rival[0]
                return
            if not better:
                break
            place[0] = rival[0]
            place = rival
        place[0] = spot
        self.count += 1


def open_spotter(kb: KnowledgeBase, tokens: Tokens) -> Spotter:
    usage = kb.array("name_usage") if kb.has("name_usage") else b""
    names = NameIndex(kb.array("name_slots"), kb.array("name_rows"), kb.array("sense_rows"), usage)
    spotter: Spotter = Spotter(tokens, names, open_endings(kb, "ending"))
    spotter.name_forms = NameForms(kb, tokens)
    return spotter
