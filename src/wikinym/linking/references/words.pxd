cimport cython
from libc.stdint cimport int32_t, uint32_t
from wikinym.linking.references.lexicon cimport Entry, Lexicon
from wikinym.linking.spans cimport SpanList
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

cdef enum:
    # Further flags of a word, beside those of the lexicon.
    CONTENT = 1 << 28  # it can be part of a noun phrase
    IS_COMMA = 1 << 29
    STARTS_SENTENCE = 1 << 30
    # Blank words before and after the text, so that rules may peek this far.
    MARGIN = 8

cdef struct Word:
    const Entry* entry
    uint32_t flags
    int32_t span  # that covers it

@cython.final
cdef class Words:
    cdef Tokens tokens
    cdef Lexicon lexicon
    cdef SpanList spans
    cdef Word* items
    cdef Buffer memory

    cdef int read(self) except -1 nogil
    cdef bint has(self, int index, uint32_t flags) noexcept nogil
    cdef bint is_marked(self, int index, uint32_t flags) noexcept nogil
    cdef bint is_name(self, int index) noexcept nogil
    cdef int before(self, int index) noexcept nogil
    cdef int after(self, int index) noexcept nogil
    cdef int past_brackets(self, int index) noexcept nogil
    cdef int past(self, int index, uint32_t flags) noexcept nogil
    cdef int past_possessive(self, int index) noexcept nogil
    cdef bint is_impersonal(self, int index) noexcept nogil
    cdef bint starts_noun_phrase(self, int index) noexcept nogil

    cdef void _cover(self, int number) noexcept nogil
    cdef uint32_t _guess(self, int index) noexcept nogil
