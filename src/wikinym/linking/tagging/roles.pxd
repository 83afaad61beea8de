cimport cython
from libc.stdint cimport uint16_t
from wikinym.linking.tagging.facts cimport TokenFacts
from wikinym.text.tokens cimport Tokens
from wikinym.text.word_set cimport WordSet

@cython.final
cdef class Roles:
    cdef Tokens tokens
    cdef TokenFacts* facts  # the survey's
    cdef const uint16_t[::1] word_profiles
    cdef WordSet particles, possessives
    cdef bint title_case
    # Whether a name may end in several words in lower case, or in letters after an apostrophe. Not in format 1.
    cdef bint has_long_tails

    cdef void mark_address(self, int index) noexcept nogil
    cdef void assign(self, bint careless) noexcept nogil

    cdef inline uint16_t _profile(self, int index, int place) noexcept nogil
    cdef inline bint _is_common_opening(self, int index) noexcept nogil
    cdef void _add_tail(self, int first) noexcept nogil
    cdef bint _is_inner_apostrophe(self, int index) noexcept nogil
    cdef bint _only_ends_names(self, int index) noexcept nogil
    cdef inline bint _is_in_date(self, int index) noexcept nogil
    cdef void _join(self, int left, int right) noexcept nogil
    cdef bint _quotes_nickname(self, int index) noexcept nogil
