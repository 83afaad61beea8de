cimport cython
from libc.stdint cimport uint64_t
from wikinym.kb.words cimport WordIndex
from wikinym.text.tokens cimport Tokens

@cython.final
cdef class Vocabulary:
    cdef Tokens tokens
    cdef WordIndex words
    cdef list spotters

    cdef uint64_t folded(self, str text, Py_ssize_t start, Py_ssize_t end) except? 0
    cdef bint is_function_word(self, str text, Py_ssize_t start, Py_ssize_t end) except -1
    cpdef int articles_with(self, str word) except -1
    cpdef bint is_frequent(self, str word) except -1
    cpdef float capital_share(self, str word) except -1
    cpdef int links(self, str name, bint exactly=*) except -1
    cpdef int name_across(self, str left, str right) except -1
    cpdef list words_of_name(self, str letters)
    cdef list _cut(self, str letters, int start, uint64_t key, int words)
