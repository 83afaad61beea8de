# cython: language_level=3
"""Counts how often each name and each word occurs in articles."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.kb.names import prefetch_name
from cython.cimports.wikinym.spotting.endings import MOST_ENDINGS
from cython.cimports.wikinym.spotting.openings import Openings
from cython.cimports.wikinym.spotting.spotter import Spot, Spotter
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import AHEAD, home_slot, mix, next_slot, prefetch
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

# A record starts with its key. For a spelling of a token, `row` is its word's; for a longer name, it is the name's.
Record = cython.struct(key=uint64_t, row=uint32_t, last_document=uint32_t, last_linked=uint32_t, counts=uint32_t[3])
_RECORD = np.dtype([("key", "u8"), ("row", "u4"), ("last", "u4", 2), ("counts", "u4", 3)])


@cython.final
@cython.cclass
class _Tally:
    """Records by key. They lie in the order in which they were first met, so the frequent ones share cache lines."""

    # The first record stands for none.
    records: cython.pointer[Record]
    count: uint32_t
    slots: cython.pointer[uint32_t]
    size: uint64_t
    record_memory: Buffer
    slot_memory: Buffer

    def __init__(self) -> None:
        self.record_memory, self.slot_memory = Buffer(), Buffer()
        self.record_memory.zeroed(cython.sizeof(Record))
        self.count = 1
        self.make_room(0)

    @cython.cfunc
    def make_room(self, more: cython.Py_ssize_t) -> cython.int:
        """For this many new keys. Pointers to records hold until the next call."""
        wanted: uint64_t = self.count + more
        self.records = cython.cast(cython.pointer[Record], self.record_memory.reserve(wanted * cython.sizeof(Record)))
        if 3 * wanted > self.size:
            self.size = 8 * wanted
            self.slots = cython.cast(cython.pointer[uint32_t], self.slot_memory.zeroed(4 * self.size))
            place: uint32_t
            for place in range(1, self.count):
                self._slot(self.records[place].key)[0] = place
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _slot(self, key: uint64_t) -> cython.pointer[uint32_t]:
        slot: uint64_t = home_slot(key, self.size)
        while self.records[self.slots[slot]].key != key and self.slots[slot]:
            slot = next_slot(slot, self.size)
        return self.slots + slot

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def record(self, key: uint64_t) -> cython.pointer[Record]:
        """The key's record, which is otherwise blank if new."""
        slot: cython.pointer[uint32_t] = self._slot(key)
        if not slot[0]:
            slot[0] = self.count
            memset(self.records + self.count, 0, cython.sizeof(Record))
            self.records[self.count].key = key
            self.count += 1
        return self.records + slot[0]

    @cython.cfunc
    def copied(self) -> Any:
        content = cython.cast(cython.p_char, self.records)
        return np.frombuffer(content[cython.sizeof(Record) : self.count * cython.sizeof(Record)], _RECORD)


@cython.final
@cython.cclass
class UsageCounter:
    """Counts in the text that the spotter's tokens hold, one article after the other.

    Most names are one token long. So every spelling of a token is counted, and looked up in the index only at the end.
    """

    # Of each word, in lower case.
    spellings = cython.declare(list, visibility="readonly")
    spotter: Spotter
    tokens: Tokens
    openings: Openings
    exact_words: _Tally
    # A word's key is its folded key, and its counts are of lower case, capitals and documents.
    words: _Tally
    longer_names: _Tally
    key_memory: Buffer
    document: uint32_t
    link_starts = cython.declare(cython.const[cython.int][::1])
    link_ends = cython.declare(cython.const[cython.int][::1])
    link: cython.Py_ssize_t
    end_link: cython.Py_ssize_t
    # No anchor starts before this offset and ends after the last token that was counted.
    next_anchor: cython.int

    def __init__(self, spotter: Spotter, openings: Openings, link_starts: Any, link_ends: Any) -> None:
        """The starts and ends are those of the links in all the articles to come."""
        self.link_starts, self.link_ends = link_starts, link_ends
        self.spotter, self.tokens, self.openings = spotter, spotter.tokens, openings
        self.exact_words, self.words, self.longer_names = _Tally(), _Tally(), _Tally()
        self.key_memory, self.spellings = Buffer(), []

    def add(self, text: str, first_link: cython.Py_ssize_t, end_link: cython.Py_ssize_t) -> None:
        self.document += 1
        self.link, self.end_link, self.next_anchor = first_link, end_link, 0
        self._count_tokens(text)
        self.link, self.next_anchor = first_link, 0
        self._count_longer_names()

    def name_counts(self) -> tuple[Any, Any]:
        """The rows of the names that have occurred, and their mentions, documents and linked documents."""
        single, longer = self.exact_words.copied(), self.longer_names.copied()
        rows = self._name_rows()
        found = (rows >= 0) & (single["counts"][:, 0] > 0)
        return np.append(rows[found], longer["row"]), np.concatenate([single["counts"][found], longer["counts"]])

    def word_counts(self) -> tuple[Any, Any]:
        """For each of `spellings`: its folded key, and its counts of lower case, capitals and documents."""
        words = self.words.copied()
        return words["key"], words["counts"]

    @cython.cfunc
    def _name_rows(self) -> Any:
        """For each spelling, the name that it is, or -1."""
        spellings: cython.pointer[Record] = self.exact_words.records + 1
        count: cython.Py_ssize_t = self.exact_words.count - 1
        result = np.empty(count, np.int32)
        rows: cython.int[::1] = result
        names = self.spotter.names
        index: cython.Py_ssize_t
        for index in range(count):
            prefetch_name(names, self.words.records[spellings[min(index + AHEAD, count - 1)].row].key)
            rows[index] = names.group(self.words.records[spellings[index].row].key)
        for index in range(count):
            prefetch(names.names + rows[min(index + AHEAD, count - 1)])
            if rows[index] >= 0:
                rows[index] = names.variant(rows[index], spellings[index].key)
        return result

    @cython.cfunc
    def _count_tokens(self, text: str) -> cython.int:
        items: cython.pointer[traits.Token] = self.tokens.items
        exact_words: _Tally = self.exact_words
        # For each token that is a word: its key, which then gives way to its word's row, and its place.
        room: cython.Py_ssize_t = self.tokens.count + AHEAD
        keys = cython.cast(cython.pointer[uint64_t], self.key_memory.reserve(12 * room))
        places = cython.cast(cython.p_int, keys + room)
        exact_words.make_room(self.tokens.count)
        self.words.make_room(self.tokens.count)
        count: cython.int = 0
        index: cython.int
        for index in range(self.tokens.count):
            places[count] = index
            count += not items[index].flags & traits.PUNCTUATION
        for index in range(count):
            keys[index] = mix(0, items[places[index]].exact)
            prefetch(exact_words.slots + home_slot(keys[index], exact_words.size))
        memset(keys + count, 0, 8 * AHEAD)
        for index in range(count):
            prefetch(exact_words.records + exact_words.slots[home_slot(keys[index + AHEAD], exact_words.size)])
            token: cython.pointer[traits.Token] = items + places[index]
            spelling: cython.pointer[Record] = exact_words.record(keys[index])
            if not spelling.row:
                spelling.row = self._word_of(token, text)
            keys[index] = spelling.row
            prefetch(self.words.records + spelling.row)
            if not token.flags & traits.SYLLABLE or self._is_whole_word(places[index]):
                self._count(spelling, token, token)
        for index in range(count):
            flags: uint32_t = items[places[index]].flags
            word: cython.pointer[Record] = self.words.records + keys[index]
            word.counts[0] += not flags & traits.HAS_UPPER
            word.counts[1] += flags & (traits.HAS_UPPER | traits.FIRST_WORD) == traits.HAS_UPPER
            word.counts[2] += word.last_document != self.document
            word.last_document = self.document
        return 0

    @cython.cfunc
    def _word_of(self, token: cython.pointer[traits.Token], text: str) -> uint32_t:
        place: uint32_t = self.words.record(mix(0, token.folded)) - self.words.records
        if place > len(self.spellings):
            self.spellings.append(text[token.start : token.end].lower())
        return place

    @cython.cfunc
    @cython.exceptval(check=False)
    def _is_whole_word(self, index: cython.int) -> cython.bint:
        inside: cython.bint = self.tokens.items[index].flags & traits.INSIDE_WORD
        return not inside and self.spotter.endings.ends_word(self.tokens, index + 1, MOST_ENDINGS)

    @cython.cfunc
    def _count_longer_names(self) -> cython.int:
        starts: cython.int = self.openings.find(self.tokens)
        self.spotter.scan_exact(self.openings.found, starts)
        names: _Tally = self.longer_names
        names.make_room(self.spotter.count)
        index: cython.int
        for index in range(self.spotter.count):
            prefetch(names.slots + home_slot(mix(0, self.spotter.spots[index].name), names.size))
        for index in range(self.spotter.count):
            prefetch(names.records + names.slots[home_slot(mix(0, self.spotter.spots[index].name), names.size)])
        for index in range(self.spotter.count):
            spot: Spot = self.spotter.spots[index]
            record: cython.pointer[Record] = names.record(mix(0, spot.name))
            record.row = spot.name
            self._count(record, self.tokens.items + spot.first, self.tokens.items + spot.end - 1)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _count(
        self, record: cython.pointer[Record], first: cython.pointer[traits.Token], last: cython.pointer[traits.Token]
    ) -> cython.void:
        record.counts[0] += 1
        record.counts[1] += record.last_document != self.document
        record.last_document = self.document
        if first.start >= self.next_anchor and self._is_anchor(first, last):
            record.counts[2] += record.last_linked != self.document
            record.last_linked = self.document

    @cython.cfunc
    @cython.exceptval(check=False)
    def _is_anchor(self, first: cython.pointer[traits.Token], last: cython.pointer[traits.Token]) -> cython.bint:
        """The anchor may have a quote before the name, or a possessive after it, which the name lost."""
        while self.link < self.end_link and self.link_ends[self.link] <= first.start:
            self.link += 1
        if self.link == self.end_link:
            self.next_anchor = self.tokens.length
            return False
        start: cython.int = self.link_starts[self.link]
        end: cython.int = self.link_ends[self.link]
        self.next_anchor = start
        if start != first.start and not (start == first.start - 1 and (first - 1).flags & traits.PUNCTUATION):
            return False
        if last.end < end:
            return last.end >= end - 2 and (last + 1).flags & traits.PUNCTUATION != 0
        return last.end == end or (last.end == end + 1 and last.flags & traits.DOTTED != 0)
