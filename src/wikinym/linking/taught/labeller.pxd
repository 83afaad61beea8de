cimport cython
from libc.stdint cimport int16_t, int32_t, uint64_t
from wikinym.linking.ranking.vectors cimport Sum
from wikinym.linking.spans cimport Span, SpanList
from wikinym.linking.taught.evidence cimport Evidence
from wikinym.linking.taught.table cimport Features, Table
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

cpdef enum:
    # A span's type is this for the model's first label. The built-in types lie below it.
    FIRST_LABEL = 5
    MOST_LABELS = 50

cpdef enum:
    # The vectors that a label is told from. Those of the entity are like those of the contexts in which it is linked.
    BESIDE, TOPIC, ENTITY_BESIDE, ENTITY_TOPIC, VECTORS

cdef enum:
    # After the weights of the labels comes that for being no mention.
    MOST_WIDTH = MOST_LABELS + 2
    CACHED_ENTITIES = 8192

@cython.final
cdef class Labeller:
    cdef Tokens tokens
    cdef Evidence evidence
    cdef Table lexicon, weights
    cdef int count
    cdef Features features
    cdef int16_t* vector_weights  # by vector, then by label, then by dimension
    cdef int32_t* cached_entities  # plus one
    cdef float* cached_scores
    cdef Buffer entity_memory, score_memory, belief_memory, vector_memory

    cdef int label(self, SpanList spans, bint given) except -1 nogil
    cdef int read(self, SpanList spans) except -1 nogil
    cdef void describe(self, const Span* span) noexcept nogil
    cdef void vector(self, int which, const Span* span, int number, Sum* out) noexcept nogil
    cdef int entity_of(self, const Span* span) noexcept nogil
    cdef uint64_t gap_key(self, const Span* left, const Span* right) noexcept nogil
