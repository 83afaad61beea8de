cimport cython
from libc.stdint cimport int32_t
from wikinym.text.memory cimport Buffer

cdef enum:
    # The sides of a pass.
    BEFORE = 0
    AFTER = 1

# Where a replacement stands, on each side of the pass.
cdef struct Edit:
    int32_t start[2]
    int32_t end[2]

@cython.final
cdef class Edits:
    cdef str text
    cdef list pieces
    cdef Py_ssize_t done, growth
    cdef Edit* items
    cdef Py_ssize_t count
    cdef Buffer memory

    cpdef int replace(self, Py_ssize_t start, Py_ssize_t end, str replacement) except -1
    cdef str apply(self)
    cdef Py_ssize_t moved(self, Py_ssize_t offset, bint is_end, int side) noexcept
