# cython: language_level=3
"""Working memory that compiled loops can grow without holding the interpreter lock."""

import cython
from cython.cimports.libc.stdlib import free, realloc
from cython.cimports.libc.string import memset


class Buffer:
    def __cinit__(self) -> None:
        self.data = cython.NULL
        self.capacity = 0

    def __dealloc__(self) -> None:
        free(self.data)

    def reserve(self, size: cython.size_t) -> cython.p_void:
        """At least `size` bytes that keep their content. Earlier pointers into them are void afterwards."""
        if size >= self.capacity:
            grown: cython.p_void = realloc(self.data, size + size // 2 + 64)
            if grown == cython.NULL:
                with cython.gil:
                    raise MemoryError
            self.data = grown
            self.capacity = size + size // 2 + 64
        return self.data

    def zeroed(self, size: cython.size_t) -> cython.p_void:
        return memset(self.reserve(size), 0, size)
