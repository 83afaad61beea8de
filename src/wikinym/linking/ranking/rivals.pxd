cimport cython
from wikinym.kb.entities cimport EntityTable
from wikinym.linking.genders cimport Genders
from wikinym.linking.ranking.candidates cimport MOST_CANDIDATES
from wikinym.linking.ranking.evidence cimport Evidence
from wikinym.linking.ranking.features cimport Features
from wikinym.linking.ranking.fuller_names cimport MOST_FULLER_NAMES, FullerNames, Match
from wikinym.linking.ranking.passage cimport Passage, Query
from wikinym.linking.ranking.vectors cimport Vectors
from wikinym.linking.spans cimport Span, SpanList
from wikinym.text.tokens cimport Tokens

cdef enum:
    MOST_RIVALS = MOST_CANDIDATES + MOST_FULLER_NAMES

@cython.final
cdef class Rivals:
    cdef Tokens tokens
    cdef EntityTable entities
    cdef Genders genders
    cdef Passage passage
    cdef Evidence evidence
    cdef Vectors vectors
    cdef FullerNames fuller_names
    cdef bint has_vectors, with_fuller_names, with_leads

    # Of the last mention. A rival is an entity, or the span of a fuller name, or both. The other is then NONE.
    cdef int count, fuller_count
    cdef int entity[MOST_RIVALS]
    cdef int fuller[MOST_RIVALS]
    cdef Features rows[MOST_RIVALS]
    cdef Match matches[MOST_FULLER_NAMES]
    cdef Query* query
    cdef int title  # the gender of a title such as "Mrs" before it

    cdef int find_fuller_names(self, SpanList spans, int index) noexcept nogil
    cdef void describe(self, SpanList spans, int index, int in_passage) noexcept nogil

    cdef void _add_fuller_name(self, SpanList spans, const Span* span, int number) noexcept nogil
    cdef bint _may_bear_title(self, int entity) noexcept nogil
    cdef int _length(self, const Span* span) noexcept nogil
    cdef int _kind(self, int token) noexcept nogil
    cdef float _title_beside(self, const Span* span, const Query* query, int entity) noexcept nogil
    cdef void _describe_types(self, const Span* span) noexcept nogil
    cdef void _describe_context(self, const Span* span, int in_passage) noexcept nogil
