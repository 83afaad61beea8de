cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from wikinym.kb.gazetteer cimport WORD_PROFILE_WIDTH
from wikinym.kb.words cimport WordIndex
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

cdef enum Shape:
    EDGE, LOWER, CAPITAL, SHORT_CAPITALS, LONG_CAPITALS, MIXED, INITIAL, ABBREVIATION, TITLE_WORD, PLAIN_WORD
    YEAR, NUMBER, CODE, CASELESS, INNER_SYLLABLE, HIRAGANA, KATAKANA
    QUOTE_MARK, COMMA_MARK, HYPHEN, SPACED_DASH, OPENING, CLOSING, STOP, APOSTROPHE_MARK, OTHER_MARK

cdef enum Casing:
    # How a sentence uses capitals.
    USUAL, CARELESS, NO_CAPITALS, HEADLINE, ONLY_CAPITALS

cdef enum Register:
    # Who speaks in a text. Where it is "I" to "you", capitals say less and a lone name is more often a person's.
    IMPERSONAL, TOO_SHORT_TO_TELL, PERSONAL

cdef enum Role:
    STARTS = 1  # a name may start here
    ENDS = 2
    JOINS = 4  # a name may run over it
    IN_SPOT = 8  # a known name runs over it
    OPENS_SENTENCE = 16
    IS_FIRST_WORD = 32
    IN_ADDRESS = 64  # part of a URL, an e-mail address or a file name
    IS_CONTENT_WORD = 128  # a common word, and too long to be a function word

cdef struct TokenFacts:
    uint64_t word  # its folded hash, with all years alike and all other numbers alike
    uint16_t[2] classes  # of its word without a capital, and with one
    uint16_t kind  # its shape and share, and whether it is a first word
    uint8_t before, after  # how many tokens its sentence has on each side
    int32_t earlier, later  # the nearest content words of its sentence, or -1
    uint8_t shape
    uint8_t share  # how often its word is capitalised, from 1 to 7; 0 if the word is unknown
    uint8_t casing
    uint8_t roles
    int32_t first_spot  # of those that start here
    int32_t cover  # the longest spot of a name over it, plus one

@cython.final
cdef class Survey:
    cdef Tokens tokens
    cdef WordIndex words
    cdef Spotter spotter
    cdef const uint32_t[::1] name_profiles
    cdef const uint16_t* word_profiles
    cdef const uint16_t* classes  # two for each slot of the table of words
    cdef object arrays  # that those point into
    cdef WordSet titles, plain_words, particles
    cdef bint title_case
    cdef uint16_t[4] no_profile

    # One for each token, with a blank before and after.
    cdef TokenFacts* facts
    # One for each spot; 0 for a spot to pass over.
    cdef uint32_t* profiles
    cdef bint careless, is_quoted
    cdef int register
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
    cdef void _mark_address(self, int index) noexcept nogil
    cdef bint _quotes_nickname(self, int index) noexcept nogil
    cdef void _set_casing(self, int first, int end) noexcept nogil
    cdef void _set_roles(self) noexcept nogil
    cdef bint _only_ends_names(self, int index) noexcept nogil
    cdef inline bint _is_in_date(self, int index) noexcept nogil
    cdef void _join(self, int left, int right) noexcept nogil
    cdef void _cover(self, int number) noexcept nogil
    cdef int _note_words(self) except -1 nogil

cdef inline const uint16_t* slot_profile(Survey survey, Py_ssize_t slot) noexcept nogil:
    return survey.word_profiles + slot * WORD_PROFILE_WIDTH if slot >= 0 else <const uint16_t*>survey.no_profile

cdef inline const uint16_t* word_profile(Survey survey, int index) noexcept nogil:
    return slot_profile(survey, survey.tokens.items[index].word)

cdef inline bint in_quotes(const Token* token, bint was_in_quotes) noexcept nogil:
    """Whether a quotation is open after this token. None is taken to run over the end of a line."""
    return (was_in_quotes & (token.flags & LINE_START == 0)) ^ (token.flags & QUOTE != 0)
