cimport cython

from wikinym.wikitext.buffer cimport Buffer
from wikinym.wikitext.rulebook cimport Rulebook, Template
from wikinym.wikitext.structure cimport Structure
from wikinym.wikitext.titles cimport Titles
from wikinym.wikitext.transclusion cimport Transcluder


@cython.final
cdef class Templates:
    cdef Buffer source
    cdef Structure structure
    cdef Titles titles
    cdef Rulebook rulebook
    cdef Transcluder transcluder
    cdef Py_ssize_t allowance
    cdef Py_ssize_t work_allowance
    cdef str title
    cdef tuple title_span
    cdef tuple base_title_span

    cdef int start_page(self, str title) except -1
    cdef Template identify(self, Py_ssize_t start, Py_ssize_t end)
    cdef dict arguments(self, Template template, Py_ssize_t start, Py_ssize_t end)
    cdef list expand(self, Template template, Py_ssize_t start, Py_ssize_t end)
    cdef bint transclude(self, Template template, Py_ssize_t start, Py_ssize_t end) except -1
