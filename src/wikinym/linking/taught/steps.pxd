from wikinym.linking.spans cimport SpanList

# The engine knows a model only as this, so that training can put its own steps in the same places.
cdef class Steps:
    # The spotter must look for known names without a capital too.
    cdef bint lower_case

    cdef int find(self, SpanList spans) except -1 nogil
    cdef int label(self, SpanList spans, bint given) except -1 nogil
