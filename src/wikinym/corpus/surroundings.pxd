cimport cython
from libc.stdint cimport uint64_t
from wikinym.corpus.marks cimport Mark
from wikinym.text.key_table cimport KeyTable
from wikinym.text.tokens cimport Tokens

cdef enum:
    MOST_MENTIONS = 40000

@cython.final
cdef class Surroundings:
    cdef KeyTable counts
    # By type. The first is the sum of all.
    cdef int mentions[5]

    cdef void learn(self, Tokens tokens, const Mark* marks) noexcept
    cdef float fit(self, Tokens tokens, int first, int end, int type) noexcept

    cdef uint64_t _key(self, Tokens tokens, int index, bint is_after) noexcept
