cimport cython
from libc.stdint cimport int8_t, uint16_t, uint32_t, uint64_t
from wikinym.kb.entities cimport EntityTable
from wikinym.kb.lookup cimport Groups, StringTable
from wikinym.linking.tagging.survey cimport CARELESS, EDGE, IS_FIRST_WORD, LOWER, NUMBER, OPENS_SENTENCE
from wikinym.linking.tagging.survey cimport SPOKEN, YEAR, Survey
from wikinym.linking.taught.table cimport Features
from wikinym.text.tokens cimport Tokens

# A token as the features see it.
cdef struct Look:
    uint64_t word
    uint16_t shape
    int index  # -1 beyond the sentence, where the rest is 0

@cython.final
cdef class Evidence:
    cdef Tokens tokens
    cdef Survey survey
    cdef EntityTable entities
    cdef const uint16_t[::1] class_map, word_profiles
    cdef const uint32_t[::1] head_noun, infobox
    cdef StringTable head_nouns, infoboxes
    cdef const uint64_t[::1] head_words  # for each head noun, or for none
    cdef Groups title_words
    cdef const int8_t[::1] vectors
    cdef int dimensions

    cdef uint32_t word_profile(self, int index, int place) noexcept nogil
    cdef uint64_t ending(self, int index, int length) noexcept nogil
    cdef uint64_t pattern(self, int first, int end) noexcept nogil
    cdef void outline_entity(self, int entity, Features* out) noexcept nogil
    cdef void describe_entity(self, int entity, Features* out) noexcept nogil

cdef inline Look look(Evidence evidence, int index) noexcept nogil:
    cdef uint16_t shape = evidence.survey.facts[index].shape
    cdef bint is_number = (shape == <int>YEAR) | (shape == <int>NUMBER)
    return Look(shape if is_number else evidence.tokens.items[index].folded, shape, index)

cdef inline Look before(Evidence evidence, int index) noexcept nogil:
    if index <= 0 or evidence.survey.facts[index].roles & OPENS_SENTENCE:
        return Look(0, EDGE, -1)
    return look(evidence, index - 1)

cdef inline Look after(Evidence evidence, int index) noexcept nogil:
    if index < 0 or evidence.survey.facts[index + 1].roles & OPENS_SENTENCE:
        return Look(0, EDGE, -1)
    return look(evidence, index + 1)

cdef inline uint16_t class_as(Evidence evidence, int index, bint has_capital) noexcept nogil:
    cdef Py_ssize_t slot = evidence.tokens.items[index].word if index >= 0 else -1
    if slot < 0 or not evidence.survey.classes:
        return 0
    return evidence.class_map[evidence.survey.classes[2 * slot + has_capital] & <int>SPOKEN - 1 | has_capital << 15]

cdef inline bint capital_says_nothing(Evidence evidence, int index) noexcept nogil:
    return evidence.survey.facts[index].roles & IS_FIRST_WORD or evidence.survey.facts[index].casing > CARELESS

cdef inline uint16_t word_class(Evidence evidence, int index) noexcept nogil:
    """Of the word as it is spelt, or as it usually is where its capital says nothing."""
    if capital_says_nothing(evidence, index):
        return class_as(evidence, index, evidence.survey.facts[index].share > 4)
    return class_as(evidence, index, evidence.survey.facts[index].shape != LOWER)
