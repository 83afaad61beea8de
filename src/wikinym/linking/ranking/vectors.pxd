cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint32_t
from wikinym.linking.ranking.contexts cimport DIMENSIONS, Contexts
from wikinym.linking.spans cimport Span
from wikinym.text.memory cimport Buffer

# A sum of stored vectors. Times `scale`, its product with an entity's vector is a log-likelihood ratio.
cdef struct Sum:
    int16_t values[DIMENSIONS]
    float scale

@cython.final
cdef class Vectors:
    cdef Contexts contexts
    cdef object arrays
    cdef const int8_t* beside_vectors
    cdef const int8_t* topic_vectors
    # For each entity, what stands beside its mentions and then its topic. For each type, only the first.
    cdef const int8_t* entity_vectors
    cdef const int8_t* type_vectors
    # In a pruned linker only the first entities have vectors of their own. The others share a few.
    cdef Py_ssize_t with_own_vectors
    cdef const int8_t* shared_vectors
    cdef const uint8_t* nearest
    cdef float beside_unit, topic_unit

    # Of the passage. `beside` has one for each span.
    cdef Sum* beside
    cdef Sum topic
    cdef int first_token, end_token
    cdef int32_t* words_before  # for each token, how many telling words lie before it
    cdef int16_t* running  # for each of those, the sum of the vectors before it, which may wrap around
    cdef Buffer beside_memory, row_memory, word_memory, running_memory

    cdef int read(self, const Span* spans, int count, int first_token, int end_token) except -1 nogil
    cdef void near_topic(self, const Span* span, Sum* out) noexcept nogil
    cdef int _read_topic(self) except -1 nogil

cdef inline const int8_t* beside_vector(Vectors vectors, Py_ssize_t entity) noexcept nogil:
    if entity >= vectors.with_own_vectors:
        return vectors.shared_vectors + 2 * DIMENSIONS * vectors.nearest[entity]
    return vectors.entity_vectors + 2 * DIMENSIONS * entity

cdef inline const int8_t* topic_vector(Vectors vectors, Py_ssize_t entity) noexcept nogil:
    return beside_vector(vectors, entity) + <int>DIMENSIONS

cdef inline float fit(const Sum* context, const int8_t* entity) noexcept nogil:
    cdef int32_t total = 0
    cdef int index
    for index in range(<int>DIMENSIONS):
        total += context.values[index] * <int16_t>entity[index]
    return total * context.scale

cdef inline void add_vector(int16_t* total, const int8_t* vector) noexcept nogil:
    # The copy tells the compiler that the two do not overlap, so that it adds many values at once.
    cdef int16_t widened[DIMENSIONS]
    cdef int index
    for index in range(<int>DIMENSIONS):
        widened[index] = vector[index]
    for index in range(<int>DIMENSIONS):
        total[index] += widened[index]
