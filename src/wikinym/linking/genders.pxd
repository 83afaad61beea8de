cimport cython
from libc.stdint cimport uint8_t
from wikinym.kb.entities cimport EntityTable
from wikinym.linking.own_entities.index cimport OwnEntities
from wikinym.linking.spans cimport SpanList
from wikinym.text.key_table cimport KeyTable
from wikinym.text.tokens cimport Tokens
from wikinym.text.word_set cimport WordSet

cdef enum Gender:
    # As in the array `entity_gender`.
    UNKNOWN = 0
    MALE = 1
    FEMALE = 2

@cython.final
cdef class Genders:
    cdef Tokens tokens
    cdef EntityTable entities
    cdef OwnEntities own
    cdef WordSet male_titles, female_titles
    cdef bint surname_first
    cdef const uint8_t[::1] stored, female_share

    cdef KeyTable first_titles  # the gender of the first title that each name had

    cdef int keep_apart(self, SpanList spans) except -1 nogil
    cdef int by_title(self, SpanList spans, int index) noexcept nogil
    cdef int of_title(self, int index) noexcept nogil
    cdef int of_entity(self, int entity) noexcept nogil
    cdef int of_full_name(self, SpanList spans, int index) noexcept nogil

cdef inline bint are_opposite(int one, int other) noexcept nogil:
    return one * other == MALE * FEMALE
