cimport cython
from wikinym.kb.entities cimport EntityTable
from wikinym.linking.genders cimport Genders
from wikinym.linking.spans cimport Span, SpanList
from wikinym.spotting.short_forms cimport ShortForms
from wikinym.text.tokens cimport Tokens

@cython.final
cdef class PartialNames:
    cdef Tokens tokens
    cdef ShortForms forms
    cdef EntityTable entities
    cdef Genders genders
    cdef bint tagged

    cdef int resolve(self, SpanList spans) except -1 nogil
    cdef int find_unspotted(self, SpanList spans, SpanList found) except -1 nogil

    cdef int _collect(self, SpanList spans) except -1 nogil
    cdef void _enter(self, SpanList spans, int index, bint replace) noexcept nogil
    cdef int _full_name(self, int first, int end) noexcept nogil
    cdef int _heed_title(self, SpanList spans, int index, int title, int full) noexcept nogil
    cdef bint _has_surname(self, const Span* full, const Span* surname) noexcept nogil
    cdef bint _yields(self, const Span* span, const Span* full) noexcept nogil
    cdef bint _is_person(self, const Span* span) noexcept nogil
