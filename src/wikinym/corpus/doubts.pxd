cimport cython
from wikinym.corpus.conventions cimport Conventions
from wikinym.corpus.marks cimport Mark
from wikinym.kb.names cimport NameIndex
from wikinym.spotting.spotter cimport Spot, Spotter
from wikinym.text.tokens cimport Tokens

@cython.final
cdef class Doubts:
    cdef Tokens tokens
    cdef Spotter spotter
    cdef NameIndex names
    cdef Conventions conventions
    cdef Mark* marks

    cdef void mark(self, Mark* marks) noexcept

    cdef void _doubt_first_words(self) noexcept
    cdef void _doubt_words(self) noexcept
    cdef bint _is_symbol(self, int index, int name) noexcept
    cdef void _doubt_spots(self) noexcept
    cdef bint _is_capitalised_concept(self, const Spot* spot) noexcept
    cdef void _doubt_neighbours(self) noexcept
    cdef int _neighbour(self, int index, int step) noexcept
