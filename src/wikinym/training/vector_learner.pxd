cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from wikinym.linking.ranking.contexts cimport DIMENSIONS

cdef enum:
    BATCH = 8  # and no name has more senses in an example
    MOST_ROWS = 48

# Some rows of a table, their scaled sum, and the gradient of the loss by that sum.
cdef struct Bag:
    float vector[DIMENSIONS]
    float gradient[DIMENSIONS]
    uint32_t rows[MOST_ROWS]
    int32_t count

ctypedef Bag* BagPointer
ctypedef const uint32_t* Example

@cython.final
cdef class Table:
    cdef readonly object values, squares
    cdef float[:, ::1] value_view
    cdef float[::1] square_view
    cdef float rate

    cdef void fetch(self, const Bag* bag) noexcept nogil
    cdef void add_up(self, Bag* bag) noexcept nogil
    cdef void descend(self, Bag* bag) noexcept nogil

@cython.final
cdef class Learner:
    cdef Table contexts, traits
    cdef bint learns_topics
    cdef const uint32_t[::1] words, trait_rows
    cdef const int64_t[::1] trait_offsets
    cdef const int32_t[::1] places
    cdef uint64_t chance
    cdef double loss, prior_loss, contested
    cdef Bag context_bags[BATCH]
    cdef Bag entity_bags[BATCH]

    cdef void _learn_batch(self, Example* batch, int patterns) noexcept nogil
    cdef void _learn_senses(self, const uint32_t* senses, int index) noexcept nogil
    cdef void _take_entity(self, uint32_t sense, Bag* bag) noexcept nogil
    cdef void _take_context(self, const uint32_t* example, int patterns, Bag* bag) noexcept nogil
