from libc.stdint cimport uint32_t
from wikinym.linking.tagger_survey cimport Survey

cdef void describe_token(Survey survey, int index, uint32_t* rows) noexcept nogil
cdef void describe_span(Survey survey, int first, int end, uint32_t* rows) noexcept nogil
cdef int spot_of(Survey survey, int first, int end) noexcept nogil
