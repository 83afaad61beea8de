cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from wikinym.kb.gazetteer cimport WORD_PROFILE_WIDTH
from wikinym.kb.words cimport WordIndex
from wikinym.linking.tagging.facts cimport *
from wikinym.linking.tagging.roles cimport Roles
from wikinym.spotting.spotter cimport Spotter
from wikinym.text.key_table cimport KeyTable
from wikinym.text.traits cimport LINE_START, QUOTE, Token
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens
from wikinym.text.word_set cimport WordSet

cdef enum:
    MAX_REGION = 32
    REGION_EDGES = MAX_REGION + 1

cpdef enum:
    # The class of a word is its broad class, from 1 on, above this many bits of its fine one. 0 stands for none.
    FINE_BITS = 9
    # Beside the class of a word in lower case: the wiki has it mostly in quotations, as it has "you".
    SPOKEN = 1 << 15

@cython.final
cdef class Survey:
    cdef Tokens tokens
    cdef WordIndex words
    cdef Spotter spotter
    cdef const uint32_t[::1] name_profiles
    cdef const uint16_t* word_profiles
    cdef const uint16_t* classes  # two for each slot of the table of words
    cdef object arrays  # that those point into
    cdef WordSet titles, plain_words
    cdef Roles roles
    cdef uint16_t[4] no_profile

    # One for each token, with a blank before and after.
    cdef TokenFacts* facts
    # One for each spot; 0 for a spot to pass over.
    cdef uint32_t* profiles
    cdef bint careless, is_quoted
    cdef int register
    cdef bint is_letter  # personal and not short, as mail, blogs and reviews are
    cdef int capitals
    cdef KeyTable elsewhere
    cdef Buffer fact_memory, profile_memory

    cdef int look_at(self, str text) except -1
    cdef int read(self) except -1 nogil
    cdef int read_spots(self) except -1 nogil
    cdef int finish(self) except -1 nogil
    cdef int spot_of(self, int first, int end) noexcept nogil
    cdef bint is_one_name(self, int first, int end) noexcept nogil
    cdef int region_end(self, int first) noexcept nogil

    cdef inline uint8_t _shape(self, const Token* token) noexcept nogil
    cdef inline uint8_t _share(self, const Token* token) noexcept nogil
    cdef int _read_sentence(self, int first, int end) noexcept nogil
    cdef void _set_casing(self, int first, int end) noexcept nogil
    cdef void _cover(self, int number) noexcept nogil
    cdef int _note_words(self) except -1 nogil

cdef inline const uint16_t* slot_profile(Survey survey, Py_ssize_t slot) noexcept nogil:
    return survey.word_profiles + slot * WORD_PROFILE_WIDTH if slot >= 0 else <const uint16_t*>survey.no_profile

cdef inline const uint16_t* word_profile(Survey survey, int index) noexcept nogil:
    return slot_profile(survey, survey.tokens.items[index].word)

cdef inline bint in_quotes(const Token* token, bint was_in_quotes) noexcept nogil:
    """Whether a quotation is open after this token. None is taken to run over the end of a line."""
    return (was_in_quotes & (token.flags & LINE_START == 0)) ^ (token.flags & QUOTE != 0)
