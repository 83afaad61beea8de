cimport cython
from libc.stdint cimport uint8_t

cdef enum:
    # All later characters count as the last of these.
    CHARACTERS = 0x10001

@cython.final
cdef class Scanner:
    # A bit for each kind of pair that a character may start, and for each that it may end.
    cdef uint8_t starts[CHARACTERS]
    cdef uint8_t ends[CHARACTERS]

    cdef Py_ssize_t next(self, str text, Py_ssize_t start) noexcept
