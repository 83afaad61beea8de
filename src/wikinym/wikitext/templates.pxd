cimport cython

from wikinym.wikitext.buffer cimport Buffer
from wikinym.wikitext.patterns cimport Pattern
from wikinym.wikitext.structure cimport Structure
from wikinym.wikitext.titles cimport Titles


@cython.final
cdef class Template:
    cdef str title
    cdef int role
    cdef str stem
    cdef Pattern pattern
    cdef bint is_function


@cython.final
cdef class Templates:
    cdef Buffer source
    cdef Structure structure
    cdef Titles titles
    cdef dict rules
    cdef list wildcard_rules
    cdef object wildcards
    cdef dict seen
    cdef Py_ssize_t allowance
    cdef tuple title_span

    cdef int start_page(self, str title) except -1
    cdef Template identify(self, Py_ssize_t start, Py_ssize_t end)
    cdef dict arguments(self, Template template, Py_ssize_t start, Py_ssize_t end)
    cdef list expand(self, Template template, Py_ssize_t start, Py_ssize_t end)
    cdef Template _named(self, str written)
    cdef Template _classified(self, str written)
