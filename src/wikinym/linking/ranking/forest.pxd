cimport cython
from libc.stdint cimport uint32_t

cpdef enum:
    DEPTH = 5
    TREES_AT_ONCE = 8  # a forest has a multiple of this many
    MOST_LOG_ODDS = 30

cdef enum:
    MOST_FEATURES = 128

# Every tree is complete, so the children of node i are 2i + 1 and 2i + 2, and a walk has no branches to mispredict.
cdef struct Split:
    uint32_t feature
    uint32_t threshold  # a float in the stored model, and its `_rank` here

@cython.final
cdef class Forest:
    cdef const Split* splits
    cdef const float* values
    cdef int trees, width, settled_blocks
    cdef object arrays

    cdef float predict(self, const float* features, float hopeless, float sure) noexcept nogil
    cdef void attribute(self, const float* features, float sign, float* shares) noexcept nogil
