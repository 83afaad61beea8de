# What the tagger notes on each token. Declarations only.

from libc.stdint cimport int32_t, uint8_t, uint16_t, uint64_t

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
    IN_ADDRESS = 64  # part of a URL, an e-mail address, a file name or a currency sign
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
