cimport cython
from libc.stdint cimport uint32_t, uint64_t
from wikinym.text.hashing cimport mix
from wikinym.text.tokens cimport Tokens

# An item of a profile is a 24-bit id of a word or an entity, above an 8-bit count. 0 is an empty place.

cdef inline uint32_t word_id(uint64_t value) noexcept nogil:
    return <uint32_t>(mix(0, value) >> 40) or 1

# An entity's id is its row, scrambled reversibly. Rows are in order of popularity, so an id tells how rare it is.

cdef inline uint32_t entity_id(uint32_t row) noexcept nogil:
    return ((row + 1) * 0x9E3779U) & 0xFFFFFFU

cdef inline uint32_t popularity_rank(uint32_t id) noexcept nogil:
    return (id * 0xB382C9U) & 0xFFFFFFU

cdef enum:
    # In place of a count, the word of a title says where it stands.
    IN_NAME = 1
    IN_QUALIFIER = 2

cdef enum Handle:
    # What of a title a key of the title index is.
    WORD_OF_TITLE = 0
    TITLE_RUN_TOGETHER = 1
    INITIALS_OF_TITLE = 2

cdef enum:
    MOST_TITLES_FOR_KEY = 12

@cython.final
cdef class TitleIndex:
    cdef const uint64_t[::1] slots
    cdef void prefetch_word(self, int handle, uint64_t folded) noexcept nogil
    cdef int find(self, int handle, uint64_t folded, int* entities) noexcept nogil

cdef uint64_t run_together(Tokens tokens, int first, int end) noexcept nogil
