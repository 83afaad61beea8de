# cython: language_level=3
"""A small hash table for what is noted about one document."""

import cython
from cython.cimports.libc.stdint import int32_t, uint64_t
from cython.cimports.wikinym.text import key_table as records
from cython.cimports.wikinym.text.hashing import slot_by_key
from cython.cimports.wikinym.text.memory import Buffer


class KeyTable:
    """From keys that `mix` has made to numbers, which start at 0."""

    def __init__(self) -> None:
        self.memory = Buffer()

    def clear(self, keys: cython.Py_ssize_t) -> cython.int:
        """Start afresh, with room for this many keys."""
        self.size = 3 * keys + 1
        self.slots = cython.cast(
            cython.pointer[records.Slot], self.memory.zeroed(self.size * cython.sizeof(records.Slot))
        )
        return 0

    def get(self, key: uint64_t) -> int32_t:
        return self._slot(key).value

    def at(self, key: uint64_t) -> cython.pointer[int32_t]:
        """Where the key's number is kept. The key is entered if it is new."""
        slot: cython.pointer[records.Slot] = self._slot(key)
        slot.key = key | 1
        return cython.address(slot.value)

    def _slot(self, key: uint64_t) -> cython.pointer[records.Slot]:
        return self.slots + slot_by_key(self.slots, self.size, cython.sizeof(records.Slot), key | 1)
