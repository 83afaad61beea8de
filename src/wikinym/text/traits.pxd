# The records and flags that compiled modules share about text. Declarations only.

from libc.stdint cimport int32_t, uint32_t, uint64_t

cdef enum:
    BLANK = 32
    COMMA = 44
    DOT = 46
    COLON = 58

cdef enum:
    # What a character is. A token has the flags of all its characters.
    LETTER = 1 << 0
    DIGIT = 1 << 1
    PUNCTUATION = 1 << 2
    DASH = 1 << 3
    APOSTROPHE = 1 << 4
    QUOTE = 1 << 5
    OPENER = 1 << 6
    CLOSER = 1 << 7
    TERMINAL = 1 << 8  # ends a sentence, as "." and "。" do
    UNSPACED = 1 << 9  # a letter of a script without spaces: a token by itself
    SYLLABLE = 1 << 10  # a Hangul syllable: a token by itself, so that a name can end before a particle
    HAS_UPPER = 1 << 11
    HAS_LOWER = 1 << 12
    MARK = 1 << 13  # combining or invisible: belongs to the token before it
    SPACE = 1 << 14
    NEWLINE = 1 << 15

    # What a token is.
    CAPITALISED = 1 << 16  # its first letter is a capital
    ALL_CAPITALS = 1 << 17  # two or more letters, all capitals
    DOTTED = 1 << 18  # an initial or abbreviation with its dots, which its hashes ignore
    GLUED = 1 << 19  # no space before it
    INSIDE_WORD = 1 << 20  # a syllable that follows another without a space
    SENTENCE_START = 1 << 21
    FIRST_WORD = 1 << 22  # first word of a sentence, quotation or clause after a colon: its capital proves nothing
    LINE_START = 1 << 23
    PARAGRAPH_START = 1 << 24  # starts the text or follows a blank line
    TELLING = 1 << 25  # its word tells of a text's topic; set with `word`

# A string's hash is a polynomial over its decomposed code points. So composed and decomposed spellings agree,
# and a character is appended with one multiplication and one addition.
cdef struct Character:
    uint64_t exact_factor
    uint64_t exact_term
    uint64_t folded_factor
    uint64_t folded_term
    uint32_t flags
    bint has_diacritics  # or differs in another way than case from its folded form

cdef struct Token:
    uint64_t exact  # hash of the spelling, with all dashes alike and all quotes alike
    uint64_t folded  # the same without case and diacritics
    int32_t start
    int32_t end
    uint32_t flags
    int32_t word  # slot in the knowledge base's word table, or -1; set by whoever looks it up
