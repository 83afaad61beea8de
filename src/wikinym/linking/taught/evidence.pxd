cimport cython
from libc.stdint cimport int8_t, uint16_t, uint32_t, uint64_t
from wikinym.kb.entities cimport EntityTable
from wikinym.kb.lookup cimport Groups, StringTable
from wikinym.linking.tagging.survey cimport Survey
from wikinym.linking.taught.table cimport Features
from wikinym.text.tokens cimport Tokens

cdef enum:
    NO_WORD = 0  # beyond the sentence

# A token as the features see it.
cdef struct Look:
    uint64_t word
    uint32_t kind  # its shape, how often the wiki capitalises it, and whether its capital proves anything
    uint16_t shape
    uint16_t word_class

@cython.final
cdef class Evidence:
    cdef Tokens tokens
    cdef Survey survey
    cdef EntityTable entities
    cdef const uint16_t[::1] class_map, word_profiles
    cdef const uint32_t[::1] head_noun, infobox
    cdef StringTable head_nouns, infoboxes
    cdef Groups title_words, context_words
    cdef const int8_t[::1] vectors
    cdef int dimensions

    cdef Look look(self, int index) noexcept nogil
    cdef Look beside(self, int index, int step) noexcept nogil
    cdef uint16_t word_class(self, int index, bint has_capital) noexcept nogil
    cdef uint32_t word_profile(self, int index, int place) noexcept nogil
    cdef uint64_t ending(self, int index, int length) noexcept nogil
    cdef uint64_t pattern(self, int first, int end) noexcept nogil
    cdef void outline_entity(self, int entity, Features* out) noexcept nogil
    cdef void describe_entity(self, int entity, Features* out) noexcept nogil
