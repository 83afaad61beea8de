# cython: language_level=3
"""Counts how often each name and each word occurs in articles."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.spotting.endings import MOST_ENDINGS
from cython.cimports.wikinym.spotting.spotter import Spot, Spotter
from cython.cimports.wikinym.text import layout
from cython.cimports.wikinym.text.hashing import AHEAD, home_slot, mix, prefetch
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

# Keeps the keys of name rows apart from those of tokens, whose hashes are small for one character.
_NAME_SEED = cython.declare(uint64_t, 1 << 40)
Counts = cython.struct(last_document=uint32_t, last_linked=uint32_t, values=uint32_t[3])
# A spelling of a token, or a longer name. `name` is a row or -1, and `word` a place among the words plus one.
Entry = cython.struct(key=uint64_t, name=cython.int, word=uint32_t, usage=Counts)
WordCounts = cython.struct(folded=uint64_t, last_document=uint32_t, values=uint32_t[3])


@cython.final
@cython.cclass
class _Table:
    """A hash table that grows. Keys are well mixed already, and a free entry has the key 0."""

    entries: cython.pointer[Entry]
    size: uint64_t
    used: uint64_t
    memory: Buffer

    def __init__(self) -> None:
        self._grow()

    @cython.cfunc
    def _grow(self) -> cython.int:
        old_memory, old_entries = self.memory, self.entries
        old_size: uint64_t = self.size
        self.size, self.memory = 4 * old_size if old_size else 1 << 15, Buffer()
        self.entries = cython.cast(cython.pointer[Entry], self.memory.zeroed(self.size * cython.sizeof(Entry)))
        slot: uint64_t
        for slot in range(old_size):
            if old_entries[slot].key:
                self._find(old_entries[slot].key)[0] = old_entries[slot]
        del old_memory
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _find(self, key: uint64_t) -> cython.pointer[Entry]:
        slot: uint64_t = home_slot(key, self.size)
        while self.entries[slot].key != key and self.entries[slot].key:
            slot = slot + 1 if slot + 1 < self.size else 0
        return self.entries + slot

    @cython.cfunc
    @cython.inline
    def entry(self, key: uint64_t) -> cython.pointer[Entry]:
        """The key's entry, which is otherwise blank if new. The pointer holds until the next call."""
        entry: cython.pointer[Entry] = self._find(key)
        if not entry.key:
            if 3 * self.used > 2 * self.size:
                self._grow()
                entry = self._find(key)
            entry.key = key
            self.used += 1
        return entry


@cython.final
@cython.cclass
class UsageCounter:
    """Counts in the text that the spotter's tokens hold, one article after the other.

    Most names are one token long. Each spelling of a token is looked up in the index only once, and then counted in
    a table that stays in the cache.
    """

    spellings = cython.declare(list, visibility="readonly")
    spotter: Spotter
    tokens: Tokens
    table: _Table
    word_places: _Table
    words: cython.pointer[WordCounts]
    word_memory: Buffer
    document: uint32_t
    link_starts = cython.declare(cython.const[cython.int][::1])
    link_ends = cython.declare(cython.const[cython.int][::1])
    link: cython.Py_ssize_t

    def __init__(self, spotter: Spotter) -> None:
        self.spotter, self.tokens = spotter, spotter.tokens
        self.spotter.fewest_tokens = 2
        self.table, self.word_places, self.word_memory, self.spellings = _Table(), _Table(), Buffer(), []

    def add(self, text: str, link_starts: Any, link_ends: Any) -> None:
        self.document += 1
        self.link_starts, self.link_ends = link_starts, link_ends
        self._count_tokens(text)
        self._count_longer_names()

    def name_counts(self) -> tuple[Any, Any]:
        """The rows of the names that occurred, and their mentions, documents and linked documents."""
        counts = [("last", "u4", 2), ("values", "u4", 3)]
        fields = np.dtype([("key", "u8"), ("name", "i4"), ("word", "u4"), *counts], align=True)
        entries = _records(self.table.entries, self.table.size, fields)
        entries = entries[entries["values"][:, 0] > 0]
        return entries["name"].copy(), entries["values"].copy()

    def word_counts(self) -> tuple[Any, Any]:
        """For each of `spellings`: its folded hash, and its counts of lower case, capitals and documents."""
        words = _records(
            self.words, len(self.spellings), np.dtype([("key", "u8"), ("last", "u4"), ("values", "u4", 3)])
        )
        return words["key"], words["values"]

    @cython.cfunc
    def _count_tokens(self, text: str) -> cython.int:
        self.link = 0
        items: cython.pointer[layout.Token] = self.tokens.items
        index: cython.int
        for index in range(self.tokens.count):
            coming: uint64_t = mix(0, items[min(index + AHEAD, self.tokens.count)].exact)
            prefetch(self.table.entries + home_slot(coming, self.table.size))
            flags: uint32_t = items[index].flags
            if flags & layout.PUNCTUATION:
                continue
            entry: cython.pointer[Entry] = self.table.entry(mix(0, items[index].exact))
            if not entry.word:
                self._learn(entry, items + index, text)
            word: cython.pointer[WordCounts] = self.words + entry.word - 1
            word.values[0] += not flags & layout.HAS_UPPER
            word.values[1] += flags & (layout.HAS_UPPER | layout.FIRST_WORD) == layout.HAS_UPPER
            word.values[2] += word.last_document != self.document
            word.last_document = self.document
            if entry.name >= 0 and (not flags & layout.SYLLABLE or self._is_whole_word(index)):
                self._count(entry, items + index, items + index)
        return 0

    @cython.cfunc
    def _learn(self, entry: cython.pointer[Entry], token: cython.pointer[layout.Token], text: str) -> cython.int:
        group: cython.int = self.spotter.names.group(mix(0, token.folded))
        entry.name = self.spotter.names.variant(group, entry.key) if group >= 0 else -1
        place: cython.pointer[Entry] = self.word_places.entry(mix(0, token.folded))
        if not place.word:
            self.spellings.append(text[token.start : token.end].lower())
            place.word = len(self.spellings)
            memory: cython.p_void = self.word_memory.reserve(place.word * cython.sizeof(WordCounts))
            self.words = cython.cast(cython.pointer[WordCounts], memory)
            memset(self.words + place.word - 1, 0, cython.sizeof(WordCounts))
            self.words[place.word - 1].folded = token.folded
        entry.word = place.word
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _is_whole_word(self, index: cython.int) -> cython.bint:
        inside: cython.bint = self.tokens.items[index].flags & layout.INSIDE_WORD
        return not inside and self.spotter.endings.ends_word(self.tokens, index + 1, MOST_ENDINGS)

    @cython.cfunc
    def _count_longer_names(self) -> cython.int:
        self.link = 0
        self.spotter.scan(True, True)
        index: cython.int
        for index in range(self.spotter.count):
            coming: uint64_t = mix(_NAME_SEED, self.spotter.spots[min(index + AHEAD, self.spotter.count - 1)].name)
            prefetch(self.table.entries + home_slot(coming, self.table.size))
            spot: Spot = self.spotter.spots[index]
            entry: cython.pointer[Entry] = self.table.entry(mix(_NAME_SEED, spot.name))
            entry.name = spot.name
            self._count(entry, self.tokens.items + spot.first, self.tokens.items + spot.end - 1)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _count(
        self, entry: cython.pointer[Entry], first: cython.pointer[layout.Token], last: cython.pointer[layout.Token]
    ) -> cython.void:
        entry.usage.values[0] += 1
        entry.usage.values[1] += entry.usage.last_document != self.document
        entry.usage.last_document = self.document
        while self.link < self.link_ends.shape[0] and self.link_ends[self.link] <= first.start:
            self.link += 1
        if self.link < self.link_ends.shape[0] and _is_anchor(
            first, last, self.link_starts[self.link], self.link_ends[self.link]
        ):
            entry.usage.values[2] += entry.usage.last_linked != self.document
            entry.usage.last_linked = self.document


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_anchor(
    first: cython.pointer[layout.Token], last: cython.pointer[layout.Token], start: cython.int, end: cython.int
) -> cython.bint:
    """The anchor may have a quote before the name, or a possessive after it, which the name lost."""
    if start != first.start and not (start == first.start - 1 and (first - 1).flags & layout.PUNCTUATION):
        return False
    if last.end < end:
        return last.end >= end - 2 and (last + 1).flags & layout.PUNCTUATION != 0
    return last.end == end or (last.end == end + 1 and last.flags & layout.DOTTED != 0)


@cython.cfunc
def _records(start: cython.p_void, count: cython.Py_ssize_t, fields: Any) -> Any:
    return np.frombuffer(cython.cast(cython.p_char, start)[: count * fields.itemsize], fields)
