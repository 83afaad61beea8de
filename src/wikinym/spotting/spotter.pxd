cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t
from wikinym.kb.names cimport NameIndex
from wikinym.spotting.endings cimport Endings
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

cdef enum Match:
    EXACT = 0
    FOLDED = 1  # but for case, diacritics or dashes
    INFLECTED = 2  # after taking an ending off

cdef struct Spot:
    int32_t first  # token
    int32_t end  # one past its last token
    int32_t group
    int32_t name  # the exact spelling, else the group's most linked
    int32_t match

@cython.final
cdef class Spotter:
    cdef Tokens tokens
    cdef readonly NameIndex names
    cdef readonly Endings endings
    cdef Spot* spots
    cdef int count
    cdef int fewest_tokens  # shorter names are passed over

    cdef Buffer memory
    cdef int first, only_end
    cdef bint lower_case, exact_only
    cdef uint32_t never_first

    cdef int scan(self, bint lower_case, bint exact_only) except -1 nogil
    cdef int match(self, int first, int end) except -1 nogil
    cdef bint cuts_word(self, const Spot* spot) noexcept nogil

    cdef int _extend(self, int index, uint64_t folded, uint64_t exact, bint inflected) except -1 nogil
    cdef inline bint _may_start(self, int index) noexcept nogil
    cdef inline void _announce(self, int first) noexcept nogil
    cdef inline int _add(self, int end, int group, uint64_t exact, int worst_match) except -1 nogil
    cdef void _resolve(self) noexcept nogil
    cdef inline void _insert(self, Spot spot) noexcept nogil
