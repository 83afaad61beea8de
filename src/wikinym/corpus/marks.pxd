# What the labeller notes on each token.

from libc.stdint cimport int32_t, uint8_t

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

cdef inline void set_state(Mark* marks, int first, int end, int state) noexcept:
    cdef int index
    for index in range(first, end):
        marks[index].state = state
