cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from wikinym.kb.lookup cimport Groups
from wikinym.linking.spans cimport Span, SpanList
from wikinym.spotting.name_forms cimport NameForms
from wikinym.spotting.spotter cimport Spotter
from wikinym.text.key_table cimport KeyTable
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

cdef enum Script:
    NOT_YET_SEEN, NO_SCRIPT, OF_THE_WIKI, FOREIGN

@cython.final
cdef class WordForms:
    cdef Tokens tokens
    cdef Spotter spotter
    cdef NameForms name_forms
    cdef Groups title_words
    cdef KeyTable last_words  # the first span that ends in each form, plus one
    cdef object scripts
    cdef uint8_t* script_of  # a Script for each code point
    cdef Buffer script_memory

    cdef int finish(self, SpanList spans, bint given) except -1 nogil
    cdef bint _is_foreign(self, const Span* span) except -1 nogil
    cdef int _script(self, uint32_t code) except -1
    cdef void _cut_prefix(self, Span* span) noexcept nogil
    cdef bint _is_word_of_title(self, uint64_t folded, int entity) noexcept nogil
    cdef bint _is_name_of(self, uint64_t key, int entity) noexcept nogil
    cdef int _join_inflections(self, SpanList spans) except -1 nogil
    cdef bint _are_alike(self, const Span* span, const Span* other) noexcept nogil
