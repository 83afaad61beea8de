# cython: language_level=3
"""A model's rows of small numbers, found by the keys of its features."""

from typing import Any

import cython
from cython.cimports.libc.stdint import int16_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy
from cython.cimports.wikinym.linking.taught.table import feature_key, slot_of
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
        self.size, self.slot_memory, self.row_memory = 3 * all_keys.shape[0] + 64, Buffer(), Buffer()
        self.slots = cython.cast(cython.pointer[uint64_t], self.slot_memory.zeroed(8 * self.size))
        memory: cython.p_void = self.row_memory.zeroed(2 * self.width * (all_keys.shape[0] + 1))
        self.rows = cython.cast(cython.pointer[int16_t], memory)
        index: cython.Py_ssize_t
        for index in range(all_keys.shape[0] if width else 0):
            memcpy(self.rows + (index + 1) * self.width, cython.address(numbers[index * width]), 2 * width)
            moving: uint64_t = all_keys[index] >> 32 << 32 | index + 1
            slot: cython.pointer[uint64_t] = slot_of(self, all_keys[index], False)
            for _ in range(_MOST_MOVES):
                slot[0], moving = moving, slot[0]
                if not moving:
                    break
                pushed: uint64_t = all_keys[cython.cast(uint32_t, moving) - 1]
                slot = slot_of(self, pushed, slot == slot_of(self, pushed, False))


def key_of(name: str, value: uint64_t) -> int:
    """The key of a feature with this value."""
    encoded: bytes = name.encode()
    return feature_key(encoded, value)
