cimport cython
from wikinym.kb.names cimport NameIndex
from wikinym.kb.words cimport WordIndex
from wikinym.linking.genders cimport Genders
from wikinym.linking.own_entities.contest cimport Contest
from wikinym.linking.own_entities.index cimport OwnEntities
from wikinym.linking.spans cimport Span, SpanList
from wikinym.spotting.spotter cimport Spot, Spotter
from wikinym.text.key_table cimport KeyTable
from wikinym.text.tokens cimport Tokens

@cython.final
cdef class OwnNames:
    cdef OwnEntities own
    cdef Spotter spotter, wiki_spotter
    cdef Tokens tokens
    cdef NameIndex wiki_names
    cdef WordIndex words
    cdef Genders genders
    cdef Contest contest
    cdef SpanList found, placed, merged
    cdef KeyTable titled  # the names that stand after a title somewhere

    cdef int find(self, SpanList spans, bint uncased, bint tagged) except -1 nogil
    cdef int link_given(self, SpanList spans) except -1 nogil

    cdef bint _is_inside_longer_name(self, const Spot* spot, const Span* span) noexcept nogil
    cdef bint _continues_code(self, const Spot* spot) noexcept nogil
    cdef bint _fits(self, const Spot* spot, bint uncased) noexcept nogil
    cdef int _place(self, SpanList spans, bint tagged) except -1 nogil
    cdef int _first_entity(self, int name) noexcept nogil
    cdef int _title(self, SpanList spans, int index) noexcept nogil
    cdef int _wiki_name(self, int first, int end) except -2 nogil
    cdef bint _follows_given_name(self, const Span* match) noexcept nogil
