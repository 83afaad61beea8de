cimport cython
from libc.stdint cimport uint32_t, uint64_t
from wikinym.text.traits cimport Token
from wikinym.text.tokens cimport Tokens

cdef struct Word:
    uint32_t check  # the upper half of its key, never 0
    uint32_t lower  # times without a capital
    uint32_t capitalised  # times with one, where the position does not call for it
    uint32_t documents

@cython.final
cdef class WordIndex:
    cdef const Word* words
    cdef uint64_t size
    cdef object array
    cdef float articles
    cdef uint32_t most_documents

    cdef int find(self, uint64_t folded) noexcept nogil
    cdef void look_up(self, Tokens tokens) noexcept nogil
    cdef float weight(self, int word) noexcept nogil
    cdef float capital_share(self, const Token* token) noexcept nogil
