cimport cython
from wikinym.corpus.conventions cimport Conventions
from wikinym.corpus.marks cimport Mark
from wikinym.corpus.surroundings cimport Surroundings
from wikinym.text.tokens cimport Tokens

cdef enum:
    MOST_READINGS = 16
    UNKNOWN = -2  # in place of an entity: there may be an article, unlike with -1

cdef struct Reading:
    Mark mark
    int first
    float weight
    bint is_name

@cython.final
cdef class Readings:
    cdef Reading items[MOST_READINGS]
    cdef int count
    cdef Tokens tokens, title
    cdef Conventions conventions
    cdef Surroundings surroundings

    cdef void add(self, int entity, int origin, float weight) noexcept
    cdef Reading* choose(self, int first, int end) except NULL

    cdef bint _is_described(self, int first, int end, int entity) except -1
