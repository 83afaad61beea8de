cimport cython
from libc.stdint cimport uint64_t
from wikinym.spotting.endings cimport MAX_BASES, Endings
from wikinym.text.tokens cimport Tokens

cdef enum:
    MAX_FORMS = MAX_BASES + 1  # of a word: its bases and itself

@cython.final
cdef class NameForms:
    cdef Tokens tokens
    cdef Endings endings
    cdef bint inflect, surname_first

    cdef int of(self, int index, uint64_t* found) noexcept nogil
    cdef bint are_alike(self, int index, int other) noexcept nogil
