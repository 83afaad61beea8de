cimport cython
from libc.stdint cimport uint64_t
from wikinym.text.memory cimport Buffer

@cython.final
cdef class WordSet:
    cdef uint64_t* slots
    cdef uint64_t size
    cdef Buffer memory

    cdef bint has(self, uint64_t word) noexcept nogil
