cimport cython
from libc.stdint cimport uint16_t, uint32_t, uint64_t
from wikinym.kb.entities cimport EntityTable
from wikinym.kb.lookup cimport Groups, StringTable
from wikinym.linking.ranking.vectors cimport Vectors
from wikinym.linking.tagging.survey cimport CARELESS, IS_FIRST_WORD, LOWER, OPENS_SENTENCE, Survey, TokenFacts
from wikinym.linking.taught.table cimport Features
from wikinym.text.tokens cimport Tokens

@cython.final
cdef class Evidence:
    cdef Tokens tokens
    cdef Survey survey
    cdef EntityTable entities
    cdef const uint16_t[::1] class_map
    cdef const uint32_t[::1] head_noun, infobox
    cdef StringTable head_nouns, infoboxes
    cdef const uint64_t[::1] head_words  # for each head noun, or for none
    cdef Groups title_words
    cdef Vectors vectors  # or None

    cdef uint64_t ending(self, int index, int length) noexcept nogil
    cdef uint64_t pattern(self, int first, int end) noexcept nogil
    cdef void expect_entity(self, int entity) noexcept nogil
    cdef void outline_entity(self, int entity, Features* out) noexcept nogil
    cdef void describe_entity(self, int entity, Features* out) noexcept nogil

# Beyond its sentence, a token has a blank for a neighbour. These have no branch, since a processor would often guess wrong.

cdef inline const TokenFacts* before(Evidence evidence, const TokenFacts* token) noexcept nogil:
    return evidence.survey.facts - 1 if token.roles & OPENS_SENTENCE else token - 1

cdef inline const TokenFacts* after(Evidence evidence, const TokenFacts* token) noexcept nogil:
    return evidence.survey.facts - 1 if token[1].roles & OPENS_SENTENCE else token + 1

cdef inline uint16_t class_as(Evidence evidence, const TokenFacts* token, bint has_capital) noexcept nogil:
    return evidence.class_map[token.classes[has_capital]]

cdef inline bint capital_says_nothing(const TokenFacts* token) noexcept nogil:
    return (token.roles & IS_FIRST_WORD != 0) | (token.casing > CARELESS)

cdef inline uint16_t word_class(Evidence evidence, const TokenFacts* token) noexcept nogil:
    """Of the word as it is spelt, or as it usually is where its capital says nothing."""
    cdef bint says_nothing = capital_says_nothing(token)
    return class_as(evidence, token, says_nothing & (token.share > 4) | (not says_nothing) & (token.shape != LOWER))
