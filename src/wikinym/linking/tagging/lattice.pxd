cimport cython
from libc.stdint cimport int32_t, uint32_t
from wikinym.linking.tagging.features cimport MAX_FEATURES, Features
from wikinym.linking.tagging.survey cimport MAX_REGION, Survey
from wikinym.text.tokens cimport Tokens

cdef enum:
    TYPES = 4
    # A feature is a row of weights. For a token they are, for each type: in a name, first, last, and alone.
    # For a span they are, for each type: of one token, two, three, and more.
    WIDTH = 16
    LONGEST_UNKNOWN = 9
    MAX_SEGMENTS = 512

cdef struct Position:
    uint32_t[MAX_FEATURES] rows
    float[WIDTH] scores
    double outside  # 1 where the token may lie outside any name, else 0

# A span that may be a name. Its tokens count from the start of the region.
cdef struct Segment:
    int32_t first
    int32_t end
    uint32_t[MAX_FEATURES] rows
    float[TYPES] scores
    double[TYPES] weights
    double weight
    # Times a type's weight, this is the probability that the span is a name of that type.
    double surroundings

@cython.final
cdef class Lattice:
    cdef Survey survey
    cdef readonly Features features
    cdef Tokens tokens
    cdef int first, length, count
    cdef Position[MAX_REGION] positions
    cdef Segment[MAX_SEGMENTS] segments

    cdef void open(self, int first, int end) noexcept nogil
    cdef void add_segments(self) noexcept nogil
    cdef void add(self, int first, int end) noexcept nogil
    cdef void weigh(self) noexcept nogil
    cdef bint forward_backward(self) noexcept nogil

cdef inline int length_column(const Segment* segment) noexcept nogil:
    return TYPES * min(segment.end - segment.first - 1, 3)
