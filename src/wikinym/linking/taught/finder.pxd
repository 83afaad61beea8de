cimport cython
from libc.math cimport expf
from libc.stdint cimport int32_t, uint8_t, uint64_t
from wikinym.linking.spans cimport Span, SpanList
from wikinym.linking.tagging.lattice cimport Lattice, Segment
from wikinym.linking.tagging.survey cimport Survey
from wikinym.linking.taught.evidence cimport Evidence
from wikinym.linking.taught.table cimport Features, Table
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

cpdef enum:
    # What a token may be in a mention.
    MAY_START = 1
    MAY_END = 2
    MAY_FOLLOW = 4
    # Beside a word's roles: the examples have it so often that it has no others.
    IS_FAMILIAR = 8
    LONGEST_MENTION = 20

cpdef enum:
    # The weights of a token's feature. A span's feature has only the first.
    INSIDE, FIRST, LAST, ALONE, PLACES

cdef enum:
    KINDS = 1 << 11

cdef struct Prospect:
    uint8_t roles
    uint8_t taught_roles  # that the user's examples give its word
    uint8_t tag  # of the built-in span over it, from the lowest bit: is first, is last, there is one, and its type
    uint8_t linked  # how often the likeliest known name over it is linked, from 1 to 8; 0 if there is none
    int32_t span  # the built-in span over it, plus one

@cython.final
cdef class Finder:
    cdef Tokens tokens
    cdef Survey survey
    cdef Evidence evidence
    cdef Lattice lattice
    cdef Table lexicon, weights
    cdef bint lower_case
    cdef uint8_t[KINDS] roles_of_kinds
    cdef SpanList built_in
    cdef Prospect* prospects
    cdef Buffer memory
    cdef Features features

    cdef void set_lexicon(self, Table lexicon) noexcept nogil
    cdef int find(self, SpanList spans) except -1 nogil
    cdef int read(self, SpanList spans) except -1 nogil
    cdef uint64_t word_key(self, int index) noexcept nogil
    cdef uint64_t kind_key(self, int index) noexcept nogil
    cdef int open_region(self, int first) noexcept nogil
    cdef void describe_token(self, int index) noexcept nogil
    cdef void describe_span(self, int first, int end) noexcept nogil
    cdef Span* add(self, SpanList spans, int first, int end) except NULL nogil

cdef inline void set_weight(Lattice lattice, Segment* segment, float score) noexcept nogil:
    """From the segment's own score and its tokens'. The limits keep the product over a region within a double."""
    cdef int index, length = segment.end - segment.first
    score += lattice.positions[segment.first].scores[<int>FIRST]
    score += lattice.positions[segment.end - 1].scores[<int>LAST]
    score += lattice.positions[segment.first].scores[<int>ALONE] * (length == 1)
    for index in range(segment.first, segment.end):
        score += lattice.positions[index].scores[<int>INSIDE]
    segment.weight = expf(max(-80, min(score, 80, 20 * length)))
