cimport cython
from libc.stdint cimport uint16_t, uint32_t, uint64_t
from wikinym.kb.words cimport WordIndex
from wikinym.text.hashing cimport mix
from wikinym.text.tokens cimport Tokens

cpdef enum:
    DIMENSIONS = 32
    MOST_PATTERNS = 24
    TOPIC_REACH = 25

cdef enum:
    REACH = 4  # tokens on either side of a mention that a pattern may look at
    KINDS = 3
    VIEWS = KINDS * (2 * REACH + 1) + 1
    CLASS_MASK = 0x7FFF

cdef struct Pattern:
    uint64_t salt
    int views[3]

@cython.final
cdef class Contexts:
    cdef Tokens tokens
    cdef WordIndex words
    cdef const uint16_t[::1] classes  # the tagger's: two for each word, without and with a capital
    cdef bint has_classes
    cdef Pattern patterns[MOST_PATTERNS]
    cdef readonly int count
    cdef uint64_t beside_rows, topic_rows

    cdef void beside(self, int first, int end, uint32_t* rows) noexcept nogil
    cdef inline void _view(self, int index, uint64_t* views) noexcept nogil

cdef inline uint32_t row_of(uint64_t key, uint64_t rows) noexcept nogil:
    return <uint32_t>(((key >> 32) * rows) >> 32)

cdef inline uint32_t topic_row(Contexts contexts, int index) noexcept nogil:
    return row_of(mix(1, contexts.tokens.items[index].folded), contexts.topic_rows)
