cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

cdef enum:
    # What a word can agree with, in the order of `Agreement`. A mask has the bit `1 << class` for each.
    MAN = 0
    WOMAN = 1
    MASCULINE = 2
    FEMININE = 3
    NEUTER = 4
    PLURAL = 5
    CLASSES = 6
    PEOPLE = 3  # the mask of MAN and WOMAN

cdef enum:
    PRONOUN = 1 << 0
    DUMMY = 1 << 1
    IMPERSONAL = 1 << 2
    IMPERSONAL_BEFORE_CLAUSE = 1 << 3
    DEFINITE = 1 << 4
    DETERMINER = 1 << 5
    PREPOSITION = 1 << 6
    CONJUNCTION = 1 << 7
    SUBORDINATOR = 1 << 8
    RELATIVE = 1 << 9
    INFINITIVE = 1 << 10
    POSSESSIVE_MARKER = 1 << 11
    COPULA = 1 << 12
    AUXILIARY = 1 << 13
    ADVERB = 1 << 14
    SPEAKER = 1 << 15
    VERB = 1 << 16
    PARTICIPLE = 1 << 17
    PLURAL_NOUN = 1 << 18
    PLURAL_VERB = 1 << 19
    NOUN = 1 << 20
    RESTRICTS = 1 << 21
    FUNCTION_WORD = (
        PRONOUN | DETERMINER | PREPOSITION | CONJUNCTION | SUBORDINATOR | RELATIVE | COPULA | AUXILIARY | ADVERB | SPEAKER
    )

cdef struct Entry:
    uint64_t key
    uint64_t describes  # a bit for each line of `descriptions` that has it as a noun
    uint64_t marks  # and for each that has it as a mark
    uint32_t flags
    # What it agrees with, in each use that it has.
    uint8_t subject
    uint8_t object
    uint8_t possessive
    uint8_t reflexive
    uint8_t subject_article
    uint8_t other_article
    uint8_t noun

@cython.final
cdef class Lexicon:
    cdef Entry* entries
    cdef uint64_t size
    cdef Buffer memory
    cdef Tokens tokens
    cdef int longest_ending
    cdef uint64_t last_letters  # of the endings: a bit for each, by its code modulo 64
    cdef uint64_t[::1] marks_of_type
    cdef int bare_names, unknown_nouns
    cdef bint plural_organisations, head_first, verb_second, capitalises_nouns, has_possessive_marker

    cdef Entry* find(self, uint64_t key) noexcept nogil
    cdef uint32_t flags_by_ending(self, Tokens tokens, int index) noexcept nogil
    cdef Entry* _claim(self, uint64_t key)
