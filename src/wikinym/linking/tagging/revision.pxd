cimport cython
from wikinym.linking.spans cimport SpanList
from wikinym.linking.tagging.lattice cimport TYPES
from wikinym.linking.tagging.survey cimport Survey
from wikinym.spotting.short_forms cimport ShortForms
from wikinym.text.key_table cimport KeyTable
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

cdef enum:
    MAX_EVIDENCE = 32

# What the CRF makes of a span, from its own sentence.
cdef struct Belief:
    float[TYPES] shares  # the probability of each type, if it is a name
    float[TYPES] logs  # of the shares, smoothed
    float probability  # that it is a name
    float inside  # the probability that its last token is in some name
    # The first span with the same words, which keeps the rest for all of them.
    int first_alike
    int repeats
    float[TYPES] summed_logs
    float highest  # of their probabilities

@cython.final
cdef class Reviser:
    cdef Tokens tokens
    cdef Survey survey
    cdef ShortForms forms
    cdef KeyTable alike
    cdef Belief* beliefs
    cdef Buffer belief_memory
    cdef float[TYPES] text_shares
    cdef readonly list names
    cdef readonly int first_of_confidence
    cdef const char* evidence_names[MAX_EVIDENCE]
    cdef float[MAX_EVIDENCE] weights
    # The evidence on one span. That on its type has a value for each type, and the rest has only the first.
    cdef float[MAX_EVIDENCE][TYPES] evidence
    cdef int count

    cdef Belief* believe(self, int index) except NULL nogil
    cdef int revise(self, SpanList spans, bint found) except -1 nogil
    cdef int pool(self, SpanList spans) except -1 nogil
    cdef void gather(self, SpanList spans, int index) noexcept nogil

    cdef inline void _for_types(self, const char* name, const float* values, float factor) noexcept nogil
    cdef inline void _for_name(self, const char* name, float value) noexcept nogil
    cdef inline bint _is_listed(self, SpanList spans, int left) noexcept nogil
