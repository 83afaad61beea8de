cimport cython
from libc.stdint cimport uint32_t, uint64_t
from wikinym.linking.tagging.survey cimport Survey

cdef enum:
    MAX_FEATURES = 96  # of a token, and of a span

# A token as its neighbours see it. Beyond the sentence, its index is -1 and the rest is 0.
cdef struct View:
    uint64_t word
    uint64_t shape
    uint64_t kind
    int index

# The features of a token or of a span, in the order in which they are computed.
cdef struct Menu:
    bint[MAX_FEATURES] chosen
    uint64_t[MAX_FEATURES] salts
    const char* names[MAX_FEATURES]

# How far a description has come: the next feature of the menu, and where the next row goes.
cdef struct Cursor:
    Menu* menu
    int place
    uint32_t* row
    int shift  # that turns a hash into a row
    # Each row is fetched from here ahead of its use.
    const char* weights
    size_t row_bytes

@cython.final
cdef class Features:
    cdef Survey survey
    cdef Menu token_menu, span_menu
    # How many rows each description has.
    cdef int token_count, span_count
    cdef readonly list names
    cdef int first_of_span
    cdef Cursor start

    cdef void prefetch_from(self, const void* weights, size_t row_bytes) noexcept
    cdef int describe_token(self, int index, uint32_t* rows) noexcept nogil
    cdef int describe_span(self, int first, int end, uint32_t* rows) noexcept nogil
