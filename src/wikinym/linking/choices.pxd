cimport cython
from libc.stdint cimport int32_t
from wikinym.linking.spans cimport Span
from wikinym.text.memory cimport Buffer

cdef enum:
    REASON_COUNT = 8

cdef struct Choice:
    int32_t entity
    float score
    float reasons[REASON_COUNT]  # of a span's first choice, in the order of REASONS

@cython.final
cdef class ChoiceList:
    cdef Choice* items
    cdef int count
    cdef Buffer memory
    # What the caller asked for.
    cdef int wanted
    cdef bint explain

    cdef Choice* add(self, Span* span, int entity, float score) except NULL nogil

cdef int take_best(float* odds, int count) noexcept nogil
