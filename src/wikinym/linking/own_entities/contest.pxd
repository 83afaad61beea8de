cimport cython
from libc.stdint cimport uint32_t
from wikinym.kb.entities cimport EntityTable
from wikinym.kb.names cimport NameIndex, Sense
from wikinym.linking.choices cimport ChoiceList
from wikinym.linking.own_entities.index cimport OwnEntities
from wikinym.linking.spans cimport Span, SpanList
from wikinym.linking.steering cimport Steering
from wikinym.text.key_table cimport KeyTable
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

cdef enum:
    # Of the entities that share a name, only this many are weighed.
    MOST_SENSES = 32

# A place where the text has one of the user's names.
cdef struct Claim:
    int first, end
    int name  # its row among the user's names
    int wiki_name  # and among the wiki's, or NONE if nothing there contests it
    int title  # the gender of a title such as "Mrs" before it

@cython.final
cdef class Contest:
    cdef OwnEntities own
    cdef Tokens tokens
    cdef EntityTable entities
    cdef NameIndex wiki_names
    cdef ChoiceList choices
    cdef Steering steering
    cdef Claim* claims
    cdef int count
    cdef Buffer memory
    cdef KeyTable named, words
    cdef int window  # the first token of the stretch that `words` holds, or NONE

    cdef int clear(self) except -1 nogil
    cdef Claim* add(self, const Span* span, int name) except NULL nogil
    cdef bint is_forced(self, int name) noexcept nogil
    cdef int settle(self, SpanList spans) except -1 nogil
    cdef int decide(self, SpanList spans) except -1 nogil

    cdef int _go_through(self, SpanList spans, int stage) except -1 nogil
    cdef int _stage(self, const Span* span, const Claim* claim) noexcept nogil
    cdef int _choose(self, SpanList spans, Span* span, const Claim* claim, bint is_open) except -1 nogil
    cdef float _support(self, const Span* span, const Claim* claim, uint32_t number) except -1 nogil
    cdef float _clues(self, const Span* span, uint32_t number) except -1 nogil
    cdef float _rival(self, SpanList spans, const Span* span, const Claim* claim, Sense sense) noexcept nogil
    cdef bint _may_be_the_same(self, const Claim* claim, Sense sense, int entity) noexcept nogil
    cdef int _links(self, int wiki_name, int entity) noexcept nogil
    cdef int _list_choices(self, Span* span, const Span* before, const Claim* claim, float* odds, float rival) except -1 nogil
    cdef void _link(self, Span* span, uint32_t number, float score) noexcept nogil
