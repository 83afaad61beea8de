cimport cython
from wikinym.linking.references.phrases cimport Phrase

cdef enum:
    MOST_FEATURES = 24

@cython.final
cdef class Salience:
    cdef const float[::1] weights
    # Those of the last pair that was weighed.
    cdef int[MOST_FEATURES] features
    cdef int count

    cdef float weigh(self, const Phrase* phrases, int reference, int candidate, int mentions) noexcept nogil
    cdef inline void _note(self, bint holds, int feature) noexcept nogil
