# cython: language_level=3
"""The mapped index of names: a hash table over folded token sequences and their prefixes."""

from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libc.stdint import uint8_t, uint32_t, uint64_t
from cython.cimports.wikinym.kb import names as records
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import AHEAD, home_slot, mix, prefetch, slot_by_check
from cython.cimports.wikinym.text.memory import Buffer, address_of
from cython.cimports.wikinym.text.tokens import Tokens

if TYPE_CHECKING:
    # The module also holds the `cpdef` enums of its .pxd, which type checkers do not read.
    def __getattr__(name: str) -> Any: ...


class NameIndex:
    def __init__(self, slots: Any, names: Any, senses: Any, usage: Any = b"") -> None:
        self.arrays = slots, names, senses, usage
        self.slots, self.size = cython.cast(cython.pointer[uint64_t], address_of(slots)), len(slots)
        self.names = cython.cast(cython.pointer[records.Name], address_of(names))
        self.senses = cython.cast(cython.pointer[records.Sense], address_of(senses))
        self.usage = cython.cast(cython.pointer[records.Usage], address_of(usage))

    def group(self, folded_key: uint64_t) -> cython.int:
        """The first row of the names with this key, or -1."""
        return cython.cast(cython.int, records.probe(self, folded_key) % records.STARTS_LONGER_NAME) - 1

    def variant(self, group: cython.int, exact_key: uint64_t) -> cython.int:
        """The name of the group that has this very spelling, or -1."""
        while self.names[group].check != exact_key >> 32:
            if self.names[group].spelling & records.LAST_OF_GROUP:
                return -1
            group += 1
        return group if self.names[group].sources else -1

    def commonest(self, group: cython.int) -> cython.int:
        """The most linked name of the group, or -1 if all are withheld."""
        best: cython.int = -1
        while True:
            if self.names[group].sources and (best < 0 or self.names[group].links > self.names[best].links):
                best = group
            if self.names[group].spelling & records.LAST_OF_GROUP:
                return best
            group += 1

    def link_probability(self, name: cython.int) -> cython.float:
        """The share of the articles with this name that link it. A page title that no prose links counts as half."""
        titled: cython.bint = self.names[name].sources & (records.TITLE | records.REDIRECT | records.BOLD)
        prior: cython.float = 0.5 if titled or self.names[name].links else 0.1
        return (self.usage[name].linked_documents + prior) / (self.usage[name].documents + 1)

    def counts_of(self, name: cython.int) -> dict[str, int]:
        usage: dict[str, int] = self.usage[name]
        return {"links": self.names[name].links, **usage}

    def senses_of(self, name: cython.int) -> list[dict[str, int]]:
        senses = range(self.names[name].first_sense, self.names[name + 1].first_sense)
        return [self.senses[sense] for sense in senses if self.senses[sense].sources]


def name_keys(tokens: Tokens, names: Sequence[str]) -> dict[str, Any]:
    """Columns for a list of names: their keys, spelling flags and lengths. A length of 0 means it cannot be spotted."""
    columns = {
        column: array(code, [0]) * len(names)
        for column, code in (("exact", "Q"), ("folded", "Q"), ("spelling", "B"), ("length", "B"))
    }
    exact: uint64_t[::1] = columns["exact"]
    folded: uint64_t[::1] = columns["folded"]
    spellings: uint8_t[::1] = columns["spelling"]
    lengths: uint8_t[::1] = columns["length"]
    row: cython.Py_ssize_t
    for row in range(len(names)):
        name: str = names[row]
        tokens.load(name)
        end: cython.int = tokens.count
        while tokens.items[end - 1].flags & traits.DASH:
            end -= 1
        flags: uint32_t = tokens.flags_of(0, end)
        if not flags & (traits.LETTER | traits.DIGIT) or end > records.MAX_NAME_TOKENS:
            continue
        exact[row], folded[row], lengths[row] = tokens.exact_key(0, end), tokens.folded_key(0, end), end
        if not flags & traits.HAS_UPPER:
            spellings[row] |= records.WITHOUT_CAPITAL
        elif not flags & traits.HAS_LOWER:
            spellings[row] |= records.ACRONYM
        if tokens.has_diacritics():
            spellings[row] |= records.WITH_DIACRITICS
    return columns


def insert_groups(table: Any, tokens: Tokens, names: Sequence[str], first_rows: Any) -> None:
    """Enter each group, given by one of its names and its first row, into the slots."""
    rows = cython.declare(cython.const[uint32_t][::1], first_rows)
    memory: Buffer = Buffer()
    entries: cython.pointer[records.Entry] = cython.NULL
    count: cython.Py_ssize_t = 0
    number: cython.Py_ssize_t
    index: cython.int
    for number in range(len(names)):
        tokens.load(names[number])
        room: cython.size_t = (count + tokens.count) * cython.sizeof(records.Entry)
        entries = cython.cast(cython.pointer[records.Entry], memory.reserve(room))
        key: uint64_t = 0
        for index in range(tokens.count):
            if not tokens.items[index].flags & traits.DASH:
                key = mix(key, tokens.items[index].folded)
                entries[count] = records.Entry(key, records.STARTS_LONGER_NAME)
                count += 1
        entries[count - 1].value = rows[number] + 1

    slots: uint64_t[::1] = table
    size: uint64_t = slots.shape[0]
    for number in range(count):
        prefetch(cython.address(slots[home_slot(entries[min(number + AHEAD, count - 1)].key, size)]))
        entry: records.Entry = entries[number]
        slot: uint64_t = slot_by_check(home_slot(entry.key, size), cython.address(slots[0]), size, entry.key)
        # Two keys that share a slot and its check are a one-in-a-billion event. The first keeps it.
        if entry.value == records.STARTS_LONGER_NAME or slots[slot] % records.STARTS_LONGER_NAME == 0:
            slots[slot] |= entry.key >> 32 << 32 | entry.value
