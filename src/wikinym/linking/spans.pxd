cimport cython
from libc.stdint cimport int32_t, uint64_t
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

cdef enum Kind:
    NAME = 0
    CONCEPT = 1
    PRONOUN = 2
    DESCRIPTION = 3

cdef enum:
    NONE = -1

# A mention in the making. Each step of the pipeline fills in more of it.
cdef struct Span:
    uint64_t key  # of its folded tokens, which tells unknown entities apart
    int32_t first  # token
    int32_t end  # one past its last token
    int32_t start  # character
    int32_t stop
    int32_t kind
    int32_t type  # an EntityType, as the context suggests it
    float type_probabilities[4]  # from PER to MISC, as the tagger sees them; all 0 without a tagger
    float confidence  # that it is a mention at all
    bint may_be_unknown  # it stays a mention when it gets no link
    bint settled  # a user's own name decides its entity
    int32_t entity
    float score
    int32_t antecedent  # the span whose entity it takes
    float certainty  # that the antecedent is the right one
    int32_t first_choice  # its ranked candidates, where they were asked for
    int32_t choices

@cython.final
cdef class SpanList:
    cdef Span* items
    cdef int count
    cdef Buffer memory

    cdef Span* add(self, Tokens tokens, int first, int end) except NULL nogil
    cdef int append(self, const Span* span) except -1 nogil
    cdef int extend(self, SpanList other) except -1 nogil
    cdef int become(self, SpanList other) except -1 nogil
    cdef int merge(self, SpanList preferred, SpanList others) except -1 nogil
