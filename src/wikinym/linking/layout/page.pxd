cimport cython
from wikinym.linking.layout.edits cimport Edits

cdef enum Gap:
    # What stands between two pieces of text. Of several, the last in this order counts.
    NOTHING = 0
    SPACE = 1
    LINE = 2
    BLOCK = 3

@cython.final
cdef class Page:
    cdef str source
    cdef Edits edits
    # The source is dealt with up to here.
    cdef Py_ssize_t done
    cdef int gap
    cdef Py_UCS4 last

    cdef void part(self, int gap) noexcept
    cdef int show(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int show_as(self, Py_ssize_t start, Py_ssize_t end, str text) except -1
    cdef int _close_gap(self, Py_ssize_t start) except -1
    cdef Edits finish(self)
