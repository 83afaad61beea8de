# What the labeller notes on each token.

from libc.stdint cimport int32_t, uint8_t
from wikinym.text.traits cimport LINE_START, Token

cdef enum State:
    OUTSIDE = 0  # no part of a name
    LABELLED = 1  # part of a mention whose bounds are sure
    DOUBTFUL = 2  # may be anything
    SOME_NAME = 3  # part of a name whose bounds are unknown
    CONCEPT_WORDS = 4  # a concept in capitals, such as "Internet": MISC or no name

cdef enum Origin:
    LINK = 0
    OWN_NAME = 1
    REPEAT = 2
    PARTIAL_NAME = 3
    ACRONYM = 4
    ONLY_SENSE = 5

# All but `state` describe the mention that starts at the token.
cdef struct Mark:
    int32_t end  # one past its last token; 0 if none starts here
    int32_t entity
    uint8_t type  # 0 if unknown
    uint8_t confidence  # in the type, times 255
    uint8_t origin
    uint8_t state
    uint8_t is_open  # it may as well be of another entity

cdef inline void set_state(Mark* marks, int first, int end, int state) noexcept:
    cdef int index
    for index in range(first, end):
        marks[index].state = state

cdef inline void claim(Mark* marks, int first, Mark mark, int origin) noexcept:
    mark.origin = origin
    marks[first] = mark
    set_state(marks, first, mark.end, LABELLED)

cdef inline bint is_free(const Mark* marks, const Token* tokens, int first, int end) noexcept:
    """Whether these tokens are on one line and in no mention."""
    cdef int index
    for index in range(first, end):
        if marks[index].state != OUTSIDE or (index > first and tokens[index].flags & LINE_START):
            return False
    return True
