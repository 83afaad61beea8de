cimport cython
from libc.stdint cimport int32_t, uint64_t
from wikinym.linking.spans cimport Span, SpanList
from wikinym.spotting.name_forms cimport NameForms
from wikinym.text.key_table cimport KeyTable
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

cdef enum:
    MOST_FULLER_NAMES = 4

cdef enum Form:
    NO_FORM, PART, WITHOUT_MIDDLE, INITIALS

# A name of several words, however often the document has it.
cdef struct FullName:
    int32_t span  # its last mention so far, or else its first
    int32_t mentions
    int32_t likeliest  # entity, by links alone, once its passage has been read

# The full names that have some word, or some initials. The last one mentioned is the first.
cdef struct Bearers:
    int32_t count
    int32_t names[MOST_FULLER_NAMES]
    int32_t first_meant  # the one that led the list when the word first stood alone

# A full name that a mention may be short for.
cdef struct Match:
    FullName* name
    int32_t span
    int32_t form
    int32_t first  # the token of the full name at which the mention's words start
    bint had_it_first

@cython.final
cdef class FullerNames:
    cdef Tokens tokens
    cdef NameForms forms
    cdef Span* spans
    cdef FullName* names
    cdef int32_t* name_of_span  # or NONE
    cdef Bearers* bearers
    cdef int name_count, bearer_count
    cdef KeyTable name_numbers, bearer_numbers  # plus one
    cdef Buffer name_memory, span_memory, bearer_memory

    cdef int read(self, SpanList spans) except -1 nogil
    cdef int find(self, int first, int end, Match* matches) noexcept nogil
    cdef void pass_by(self, int index) noexcept nogil

    cdef void _enter(self, int name, bint in_front) noexcept nogil
    cdef void _enter_under(self, uint64_t folded, int name, bint in_front) noexcept nogil
    cdef bint _match(self, int first, int end, Match* match) noexcept nogil
