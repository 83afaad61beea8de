cimport cython
from libc.stdint cimport int8_t
from wikinym.linking.spans cimport SpanList
from wikinym.linking.tagging.lattice cimport TYPES, Segment, Lattice
from wikinym.linking.tagging.survey cimport Survey
from wikinym.spotting.short_forms cimport ShortForms
from wikinym.text.key_table cimport KeyTable
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

cdef struct Belief:
    float[TYPES] own  # the log probability of each type, from the span and its sentence
    float[TYPES] pooled  # the sum of `own` over the spans with these words; kept at the first of them
    float inside  # the probability that its last token is in some name
    int repeats
    float confidences  # the highest of theirs
    int first_alike

@cython.final
cdef class Tagger:
    cdef Tokens tokens
    cdef Survey survey
    cdef Lattice lattice
    cdef const int8_t[::1] weights
    cdef float unit, slope, intercept
    cdef ShortForms forms
    cdef KeyTable alike
    cdef Belief* beliefs
    cdef Buffer belief_memory

    cdef int read(self) except -1 nogil
    cdef int tag(self, SpanList out) except -1 nogil
    cdef int assign_types(self, SpanList spans) except -1 nogil

    cdef void _score(self) noexcept nogil
    cdef int _choose(self, SpanList out) except -1 nogil
    cdef double _coverage(self, const Segment* segment) noexcept nogil
    cdef int _believe(self, int index, const Segment* segment) except -1 nogil
    cdef int _pool(self, SpanList spans) except -1 nogil
    cdef void _settle_confidences(self, SpanList spans) noexcept nogil
    cdef int _settle_types(self, SpanList spans) except -1 nogil
