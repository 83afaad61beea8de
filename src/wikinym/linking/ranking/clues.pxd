cimport cython
from libc.stdint cimport int32_t, uint32_t
from wikinym.text.memory cimport Buffer

cdef enum:
    SEVERAL = -1

cdef struct Clue:
    uint32_t id
    float weight
    int32_t source  # what gave the clue, so that nothing counts as a clue to itself

@cython.final
cdef class Clues:
    cdef Clue* slots
    cdef uint32_t mask
    cdef Buffer memory

    cdef int clear(self, int expected) except -1 nogil

# A clue has one place only, and a later one pushes it out. With a table this sparse few are lost, and none is invented.

cdef inline Clue* place_of(Clues clues, uint32_t id) noexcept nogil:
    return clues.slots + (id & clues.mask)

cdef inline void add_clue(Clues clues, uint32_t id, float weight, int32_t source) noexcept nogil:
    cdef Clue* clue = place_of(clues, id)
    if clue.id != id:
        clue.id, clue.weight, clue.source = id, weight, source
    elif clue.source != source:
        clue.weight, clue.source = clue.weight + weight, SEVERAL

cdef inline float clue_weight(Clues clues, uint32_t id, int32_t asker) noexcept nogil:
    cdef Clue* clue = place_of(clues, id)
    return clue.weight * <int>((clue.id == id) & (clue.source != asker))
