cimport cython
from libc.stdint cimport int32_t, uint64_t
from wikinym.kb.names cimport NameIndex
from wikinym.spotting.endings cimport Endings
from wikinym.spotting.name_forms cimport NameForms
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens
from wikinym.text.traits cimport Token

cdef enum Match:
    EXACT = 0
    FOLDED = 1  # but for case, diacritics or dashes
    INFLECTED = 2  # after taking an ending or a prefix off

cdef struct Spot:
    int32_t first  # token
    int32_t end  # one past its last token
    int32_t group
    int32_t name  # the exact spelling, else the group's most linked
    int32_t match

# Some tokens that may be a name, or the start of one.
cdef struct Path:
    uint64_t folded  # key
    uint64_t exact
    int32_t first
    int32_t end
    int32_t match  # the worst that a spot on it may be
    bint inflects

cdef enum:
    # The paths from this many tokens are followed together.
    BLOCK = 256

@cython.final
cdef class Spotter:
    cdef Tokens tokens
    cdef readonly NameIndex names
    cdef readonly Endings endings
    cdef NameForms name_forms  # None in the spotter of a user's names
    cdef Spot* spots
    cdef int count

    cdef Buffer memory, path_memory, step_memory, noted_memory
    cdef Path* paths
    cdef Spot* noted
    cdef int noted_count, only_end

    cdef int scan(self, bint lower_case, bint exact_only) except -1 nogil
    cdef int scan_exact(self, const int* firsts, int count) except -1 nogil
    cdef int match(self, int first, int end) except -1 nogil
    cdef bint cuts_word(self, const Spot* spot) noexcept nogil

    cdef int _make_room(self, int paths) except -1 nogil
    cdef inline bint _may_start(self, const Token* token) noexcept nogil
    cdef int _start(self, int first, int end, bint lower_case, int match) noexcept nogil
    cdef int _follow(self, int count) except -1 nogil
    cdef inline int _advance(self, const Path* path, Path* steps) noexcept nogil
    cdef inline bint _may_end(self, int end) noexcept nogil
    cdef int _resolve(self, int first, int end) except -1 nogil
    cdef inline void _insert(self, Spot spot) noexcept nogil
