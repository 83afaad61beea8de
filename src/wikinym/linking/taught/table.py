# cython: language_level=3
"""A model's rows of small numbers, found by the keys of its features."""

from typing import Any

import cython
from cython.cimports.libc.stdint import int16_t, uint64_t
from cython.cimports.libc.string import memcpy
from cython.cimports.wikinym.linking.taught.table import feature_key, row_of
from cython.cimports.wikinym.text.memory import Buffer

WEIGHT_STEPS: int  # set in table.pxd


class Table:
    """Only read once it is made, so threads share it."""

    def __init__(self, keys: Any, rows: Any, width: cython.int) -> None:
        """`rows` has `width` numbers of 16 bits for each key. Here a row is filled up with 0 to a multiple of four."""
        all_keys = cython.declare(cython.const[uint64_t][::1], memoryview(keys).cast("B").cast("Q"))
        numbers = cython.declare(cython.const[int16_t][::1], memoryview(rows).cast("B").cast("h"))
        if numbers.shape[0] != all_keys.shape[0] * width:
            raise ValueError("a table has not one row for each key")
        self.width = (width + 3) // 4 * 4
        self.size, self.slot_bytes = 4 * all_keys.shape[0] + 1, 8 + 2 * self.width
        self.memory = Buffer()
        self.slots = cython.cast(cython.p_char, self.memory.zeroed(self.size * self.slot_bytes))
        index: cython.Py_ssize_t
        for index in range(all_keys.shape[0] if width else 0):
            key: uint64_t = all_keys[index] | 1
            row: cython.pointer[int16_t] = row_of(self, key)
            memcpy(row - 4, cython.address(key), 8)
            memcpy(row, cython.address(numbers[index * width]), 2 * width)


def key_of(name: str, value: uint64_t) -> int:
    """The key of a feature with this value."""
    encoded: bytes = name.encode()[:32]
    return feature_key(encoded, value)
