from libc.stdint cimport uint32_t, uint64_t
from wikinym.linking.tagging.survey cimport Survey

# A token as its neighbours see it. Beyond the sentence, its index is -1 and the rest is 0.
cdef struct View:
    uint64_t word
    uint64_t shape
    uint64_t kind
    int index

cdef void describe_token(Survey survey, int index, uint32_t* rows) noexcept nogil
cdef void describe_span(Survey survey, int first, int end, uint32_t* rows) noexcept nogil
cdef int spot_of(Survey survey, int first, int end) noexcept nogil
