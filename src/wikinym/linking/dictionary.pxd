cimport cython
from wikinym.kb.entities cimport EntityTable
from wikinym.kb.names cimport NameIndex, Sense
from wikinym.kb.words cimport WordIndex
from wikinym.linking.choices cimport ChoiceList
from wikinym.linking.spans cimport Span, SpanList
from wikinym.linking.steering cimport Steering
from wikinym.spotting.spotter cimport Spot, Spotter
from wikinym.text.tokens cimport Tokens

@cython.final
cdef class Dictionary:
    cdef Spotter spotter
    cdef Tokens tokens
    cdef NameIndex names
    cdef WordIndex words
    cdef EntityTable entities
    cdef ChoiceList choices
    cdef Steering steering  # set by the engine
    cdef bint capitalises_nouns

    cdef int find(self, SpanList spans, bint names, bint concepts, bint uncased) except -1 nogil
    cdef float as_name(self, const Spot* spot, bint uncased) noexcept nogil
    cdef int link(self, Span* span, int name) except -1 nogil

    cdef bint _link_as_steered(self, Span* span, int name) except -1 nogil
    cdef float _commonness(self, int name, const Sense* sense) noexcept nogil
    cdef const Sense* _commonest_sense(self, int name) noexcept nogil
    cdef float _as_concept(self, const Spot* spot) noexcept nogil
