cimport cython
from libc.stdint cimport uint64_t
from wikinym.text.key_table cimport KeyTable
from wikinym.text.tokens cimport Tokens

cpdef enum:
    SHORTEST_STEM = 3
    SHORTEST_REST = 2  # after a prefix
    LONGEST_ENDING = 4
    LONGEST_PREFIX = 4
    MAX_BASES = 8
    MOST_ENDINGS = 3  # in a row, after a name

cdef enum:
    ENDING, PREFIX

@cython.final
cdef class Endings:
    cdef const uint64_t[::1] rules
    cdef KeyTable first_rules  # of each ending and prefix, plus one
    cdef bint has_prefixes, is_empty

    cdef int bases(self, Tokens tokens, int index, uint64_t* found) noexcept nogil
    cdef int add_unprefixed(self, Tokens tokens, int index, uint64_t* found, int count) noexcept nogil
    cdef int next_cut(self, Tokens tokens, int index, int after) noexcept nogil
    cdef bint ends_word(self, Tokens tokens, int index, int depth) noexcept nogil
