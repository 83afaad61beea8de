cimport cython
from wikinym.linking.references.phrases cimport Phrase, Phrases
from wikinym.linking.references.referents cimport Referents
from wikinym.linking.references.words cimport Words
from wikinym.linking.spans cimport SpanList
from wikinym.text.memory cimport Buffer

cdef enum:
    # How many phrases back a pronoun and a description look.
    PRONOUN_REACH = 48
    DESCRIPTION_REACH = 160

cdef struct Vote:
    int referent
    float weight
    float fit

@cython.final
cdef class Resolver:
    cdef SpanList spans, found, merged
    cdef Words words
    cdef Phrases phrases
    cdef Referents referents
    cdef bint takes_last
    cdef float slope, intercept
    cdef Buffer memory
    cdef Vote* votes
    cdef int vote_count

    cdef int resolve(self, bint given) except -1 nogil

    cdef int _pronoun(self, int index) except -1 nogil
    cdef float _calibrated(self, Vote winner) noexcept nogil
    cdef int _description(self, int index) except -1 nogil
    cdef int _subject_ahead(self, int index) noexcept nogil
    cdef bint _is_bound(self, const Phrase* phrase, int referent) noexcept nogil
    cdef float _weigh(self, int index, int candidate) noexcept nogil
    cdef void _vote(self, int referent, float weight, float fit) noexcept nogil
    cdef Vote _winner(self, float abstention) noexcept nogil
    cdef int _refer(self, Phrase* phrase, int referent, int kind, float confidence) except -1 nogil
    cdef int _insert(self) except -1 nogil
    cdef void _apply_to_given(self) noexcept nogil
