from libc.stdint cimport uint32_t

# A blend says in 16 bits how some uses divide among the classes: the four types, and CONCEPT_CLASS.
cdef enum:
    CONCEPT_CLASS = 5
    SHARE_BITS = 2  # the share of each class, from the lowest bits up
    COUNT_SHIFT = 10  # how many uses there are
    TOP_SHIFT = 13  # the commonest class; 0 if there is no use
    BLEND_MASK = 0xFFFF

# A name's profile is the blend of its senses, and above that:
cdef enum:
    LINKED_SHIFT = 16  # 3 bits: its link probability
    SURE_SHIFT = 19  # 2 bits: the confidence in its main sense's type
    IS_TITLE = 1 << 21
    IS_LOWER_CASE = 1 << 22
    IS_ACRONYM = 1 << 23

# A word's profile is four numbers of 16 bits: the blends of the names that have it in three places, and flags.
cdef enum:
    AS_FIRST = 0
    AS_LAST = 1
    ANYWHERE = 2
    IN_LOWER_CASE = 3
    WORD_PROFILE_WIDTH = 4

cdef enum:
    JOINS_NAMES = 1
    ENDS_NAMES = 2
    DESCRIBES_SHIFT = 2  # 3 bits: the class of the pages whose first sentence calls them this, as "band" or "river"

cdef inline uint32_t top_class(uint32_t blend) noexcept nogil:
    return blend >> TOP_SHIFT & 7

cdef inline uint32_t outline(uint32_t blend) noexcept nogil:
    """The commonest class, its share and the count: a coarse form that few examples suffice to learn."""
    cdef uint32_t top = top_class(blend)
    return (blend >> COUNT_SHIFT & 63) << 2 | (blend << SHARE_BITS >> SHARE_BITS * top & 3)
