cimport cython
from libc.stdint cimport int8_t
from wikinym.linking.spans cimport SpanList
from wikinym.linking.tagging.lattice cimport TYPES, Lattice, Segment
from wikinym.linking.tagging.revision cimport Belief, Reviser
from wikinym.linking.tagging.survey cimport Survey
from wikinym.text.tokens cimport Tokens

@cython.final
cdef class Tagger:
    cdef Tokens tokens
    cdef Survey survey
    cdef Lattice lattice
    cdef readonly Reviser reviser
    cdef const int8_t[::1] weights
    cdef float unit, least_confidence, least_in_letters
    # How much commoner each type is taken to be in short or personal texts than in the wiki.
    cdef float[TYPES] type_odds

    cdef int read(self) except -1 nogil
    cdef int tag(self, SpanList out) except -1 nogil
    cdef int assign_types(self, SpanList spans) except -1 nogil

    cdef int _propose(self, SpanList out) except -1 nogil
    cdef void _score(self) noexcept nogil
    cdef int _choose(self, SpanList out) except -1 nogil
    cdef double _coverage(self, const Segment* segment) noexcept nogil
    cdef Belief* _believe(self, int index, const Segment* segment) except NULL nogil
    cdef void _drop_unlikely(self, SpanList spans) noexcept nogil
