# cython: language_level=3
"""Memory for compiled loops that run without the interpreter lock."""

import os
from typing import Any

import cython
from cython.cimports.libc.stdint import uint8_t
from cython.cimports.libc.stdlib import free, realloc
from cython.cimports.libc.string import memset

from wikinym.text.allowance import claim

# A claim takes the interpreter lock, which a smaller step is not worth.
_CLAIMED_GROWTH = cython.declare(cython.size_t, 1 << 17)
# Spare room would hide an overrun or a stale pointer from AddressSanitizer, so under it small buffers get none.
_EXACT_BELOW = cython.declare(cython.size_t, 1 << 14 if os.environ.get("WIKINYM_BUILD") == "sanitized" else 0)


def address_of(array: Any) -> cython.p_void:
    """The start of an array's memory, valid while the array lives. NULL if it is empty."""
    content = cython.declare(cython.const[uint8_t][::1], memoryview(array).cast("B"))
    return cython.address(content[0]) if content.shape[0] else cython.NULL


class Buffer:
    """Working memory that can grow."""

    def __cinit__(self) -> None:
        self.data = cython.NULL
        self.capacity = 0

    def __dealloc__(self) -> None:
        free(self.data)

    def reserve(self, size: cython.size_t) -> cython.p_void:
        """At least `size` bytes that keep their content. Earlier pointers into them are void afterwards."""
        if size >= self.capacity:
            capacity: cython.size_t = size + (1 if size < _EXACT_BELOW else size // 2 + 64)
            if capacity - self.capacity >= _CLAIMED_GROWTH:
                with cython.gil:
                    claim(capacity - self.capacity)
            grown: cython.p_void = realloc(self.data, capacity)
            if grown == cython.NULL:
                with cython.gil:
                    raise MemoryError
            self.data = grown
            self.capacity = capacity
        return self.data

    def zeroed(self, size: cython.size_t) -> cython.p_void:
        return memset(self.reserve(size), 0, size)
