cimport cython
from wikinym.kb.names cimport NameIndex
from wikinym.kb.words cimport WordIndex
from wikinym.linking.choices cimport ChoiceList
from wikinym.linking.own_entities.index cimport OwnEntities
from wikinym.linking.spans cimport Span, SpanList
from wikinym.spotting.spotter cimport Spot, Spotter
from wikinym.text.key_table cimport KeyTable
from wikinym.text.tokens cimport Tokens

cdef enum:
    # Of the entities that share a name, only this many are weighed.
    MOST_SENSES = 32

@cython.final
cdef class OwnNames:
    cdef OwnEntities own
    cdef Spotter spotter
    cdef Tokens tokens
    cdef NameIndex wiki_names
    cdef WordIndex words
    cdef ChoiceList choices
    cdef SpanList found, merged
    cdef KeyTable named, nearby

    cdef int find(self, SpanList spans, bint uncased) except -1 nogil
    cdef int link_given(self, SpanList spans) except -1 nogil

    cdef bint _is_inside_longer_name(self, const Spot* spot, const Span* span) noexcept nogil
    cdef bint _continues_code(self, const Spot* spot) noexcept nogil
    cdef bint _fits(self, const Spot* spot, bint uncased) noexcept nogil
    cdef int _settle(self, SpanList spans) except -1 nogil
    cdef int _choose(self, Span* span, int name) except -1 nogil
    cdef void _link(self, Span* span, int number, float score) noexcept nogil
