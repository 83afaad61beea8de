cimport cython
from libc.stdint cimport uint64_t
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

@cython.final
cdef class Openings:
    cdef const uint64_t[::1] words
    cdef int* found
    cdef Buffer memory

    cdef int find(self, Tokens tokens) except -1
