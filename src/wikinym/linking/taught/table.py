# cython: language_level=3
"""A model's rows of small numbers, found by the keys of its features."""

from typing import Any

import cython
from cython.cimports.libc.stdint import int16_t, uint64_t
from cython.cimports.libc.string import memcpy
from cython.cimports.wikinym.linking.taught.table import feature_key, key_in, row_of, slot_of
from cython.cimports.wikinym.text.memory import Buffer

WEIGHT_STEPS: int  # set in table.pxd
# An entry that still has no slot then is left out. In a table two thirds empty, that all but never happens.
_MOST_MOVES = cython.declare(cython.int, 200)


class Table:
    """Only read once it is made, so threads share it."""

    def __init__(self, keys: Any, rows: Any, width: cython.int) -> None:
        """`rows` has `width` numbers of 16 bits for each key. Here a row is filled up with 0 to a multiple of four."""
        all_keys = cython.declare(cython.const[uint64_t][::1], memoryview(keys).cast("B").cast("Q"))
        numbers = cython.declare(cython.const[int16_t][::1], memoryview(rows).cast("B").cast("h"))
        if numbers.shape[0] != all_keys.shape[0] * width:
            raise ValueError("a table has not one row for each key")
        self.width = (width + 3) // 4 * 4
        self.size, self.slot_bytes = 3 * all_keys.shape[0] // 2 + 64, 8 + 2 * self.width
        self.memory = Buffer()
        # After the slots come two more, for the entry that is being placed and for the one that it pushes out.
        self.slots = cython.cast(cython.p_char, self.memory.zeroed((2 * self.size + 3) * self.slot_bytes))
        moving: cython.pointer[uint64_t] = key_in(self, 2 * self.size + 1)
        pushed: cython.pointer[uint64_t] = key_in(self, 2 * self.size + 2)
        index: cython.Py_ssize_t
        move: cython.int
        for index in range(all_keys.shape[0] if width else 0):
            moving[0] = all_keys[index] | 1
            if cython.cast(cython.p_char, row_of(self, moving[0])) != self.slots + 8:
                continue  # a key that is there twice would send a look-up to neither slot
            memcpy(moving + 1, cython.address(numbers[index * width]), 2 * width)
            for move in range(_MOST_MOVES):
                slot: cython.pointer[uint64_t] = key_in(self, slot_of(self, moving[0], move & 1))
                memcpy(pushed, slot, self.slot_bytes)
                memcpy(slot, moving, self.slot_bytes)
                memcpy(moving, pushed, self.slot_bytes)
                if not moving[0]:
                    break


def key_of(name: str, value: uint64_t) -> int:
    """The key of a feature with this value."""
    encoded: bytes = name.encode()[:32]
    return feature_key(encoded, value)
