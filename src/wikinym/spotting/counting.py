# cython: language_level=3
"""Counts how often each name and each word occurs in articles."""

from typing import Any

import cython
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.wikinym.spotting.spotter import Spot, Spotter
from cython.cimports.wikinym.text import layout
from cython.cimports.wikinym.text.hashing import AHEAD, home_slot, mix, prefetch
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

Entry = cython.struct(key=uint64_t, label=uint32_t, last_document=uint32_t, counts=uint32_t[3])


@cython.final
@cython.cclass
class Tally:
    """Three counts for each key, in a hash table that grows. Free entries have `last_document` 0."""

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
        self.size, self.memory = 3 * old_size if old_size else 1 << 15, Buffer()
        self.entries = cython.cast(cython.pointer[Entry], self.memory.zeroed(self.size * cython.sizeof(Entry)))
        slot: uint64_t
        for slot in range(old_size):
            if old_entries[slot].last_document:
                self._find(old_entries[slot].key)[0] = old_entries[slot]
        del old_memory
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _find(self, key: uint64_t) -> cython.pointer[Entry]:
        slot: uint64_t = home_slot(mix(0, key), self.size)
        while self.entries[slot].last_document and self.entries[slot].key != key:
            slot = slot + 1 if slot + 1 < self.size else 0
        return self.entries + slot

    @cython.cfunc
    @cython.exceptval(check=False)
    def announce(self, key: uint64_t) -> cython.void:
        prefetch(self.entries + home_slot(mix(0, key), self.size))

    @cython.cfunc
    def entry(self, key: uint64_t) -> cython.pointer[Entry]:
        """The key's entry. The caller must set `last_document` on a new one."""
        if 2 * self.used > self.size:
            self._grow()
        entry: cython.pointer[Entry] = self._find(key)
        if not entry.last_document:
            entry.key = key
            self.used += 1
        return entry

    def columns(self) -> tuple[Any, Any, Any]:
        """The keys, their labels and their counts, as NumPy arrays."""
        import numpy as np

        content = cython.cast(cython.p_char, self.entries)[: self.size * cython.sizeof(Entry)]
        fields = [("key", "u8"), ("label", "u4"), ("last_document", "u4"), ("counts", "u4", 3)]
        entries = np.frombuffer(content, np.dtype(fields, align=True))
        entries = entries[entries["last_document"] > 0]
        return entries["key"], entries["label"], entries["counts"]


@cython.cclass
class UsageCounter:
    """`names` counts mentions, documents and linked documents. `words` counts lower case, capitals and documents."""

    names = cython.declare(Tally, visibility="readonly")
    words = cython.declare(Tally, visibility="readonly")
    # A word's label is its place in this list.
    spellings = cython.declare(list, visibility="readonly")
    spotter: Spotter
    tokens: Tokens
    document: uint32_t

    def __init__(self, spotter: Spotter) -> None:
        self.names, self.words, self.spellings = Tally(), Tally(), []
        self.spotter, self.tokens = spotter, spotter.tokens

    def add(self, text: str, link_starts: Any, link_ends: Any, count_words: cython.bint) -> None:
        self.document += 1
        self.tokens.load(text)
        self._count_names(link_starts, link_ends)
        if count_words:
            self._count_words(text)

    @cython.cfunc
    def _count_names(self, link_starts: Any, link_ends: Any) -> cython.int:
        starts: cython.const[cython.int][::1] = link_starts
        ends: cython.const[cython.int][::1] = link_ends
        link: cython.Py_ssize_t = 0
        self.spotter.scan(True, True)
        index: cython.int
        for index in range(self.spotter.count):
            self.names.announce(self.spotter.spots[min(index + AHEAD, self.spotter.count - 1)].name)
            spot: Spot = self.spotter.spots[index]
            entry: cython.pointer[Entry] = self.names.entry(spot.name)
            entry.counts[0] += 1
            entry.counts[1] += entry.last_document != self.document
            entry.last_document = self.document
            while link < ends.shape[0] and ends[link] <= self.tokens.items[spot.first].start:
                link += 1
            # The anchor may have a quote before the name, or a possessive after it, which the name lost.
            if (
                link < ends.shape[0]
                and entry.label != self.document
                and self._is_anchor(spot, starts[link], ends[link])
            ):
                entry.counts[2] += 1
                entry.label = self.document
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _is_anchor(self, spot: Spot, start: cython.int, end: cython.int) -> cython.bint:
        first: cython.pointer[layout.Token] = self.tokens.items + spot.first
        last: cython.pointer[layout.Token] = self.tokens.items + spot.end - 1
        if start != first.start and not (start == first.start - 1 and (first - 1).flags & layout.PUNCTUATION):
            return False
        if last.end < end:
            return last.end >= end - 2 and (last + 1).flags & layout.PUNCTUATION != 0
        return last.end == end or (last.end == end + 1 and last.flags & layout.DOTTED != 0)

    @cython.cfunc
    def _count_words(self, text: str) -> cython.int:
        index: cython.int
        for index in range(self.tokens.count):
            self.words.announce(self.tokens.items[min(index + AHEAD, self.tokens.count)].folded)
            token: cython.pointer[layout.Token] = self.tokens.items + index
            if token.flags & layout.PUNCTUATION:
                continue
            entry: cython.pointer[Entry] = self.words.entry(token.folded)
            if not entry.last_document:
                entry.label = len(self.spellings)
                self.spellings.append(text[token.start : token.end].lower())
            entry.counts[0] += not token.flags & layout.HAS_UPPER
            entry.counts[1] += token.flags & (layout.HAS_UPPER | layout.FIRST_WORD) == layout.HAS_UPPER
            entry.counts[2] += entry.last_document != self.document
            entry.last_document = self.document
        return 0
