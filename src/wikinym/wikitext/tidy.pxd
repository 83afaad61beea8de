cimport cython

from wikinym.wikitext.buffer cimport Buffer


@cython.final
cdef class Prose:
    cdef str text
    cdef list heading_starts
    cdef list item_starts
    cdef list gaps
    cdef list link_starts
    cdef list link_ends
    cdef list empty_links
    cdef list bold_spans
    cdef Py_ssize_t opening

    cdef Buffer draft
    cdef Py_ssize_t length
    cdef Py_ssize_t line_start
    cdef Py_ssize_t source_line_start
    cdef Py_ssize_t floor
    cdef Py_ssize_t link_start
    cdef Py_ssize_t bold_start
    cdef unsigned int line_kind
    cdef bint in_link
    cdef bint after_hole
    cdef bint after_unknown
    cdef bint has_lost_words
    cdef bint wants_bold
    cdef bint in_quotation

    cdef int tidy(self) except -1
    cdef int _mark(self, unsigned int mark) except -1
    cdef int _after_hole(self, Py_ssize_t position) except -1
    cdef Py_UCS4 _last(self) except? 0
    cdef int _drop_space(self) except -1
    cdef int _drop_last(self) except -1
    cdef bint _drop_empty_pair(self, Py_UCS4 closer, Py_UCS4 following) except -1
    cdef int _drop_separators(self) except -1
    cdef int _add_space(self) except -1
    cdef int _add_gap(self, Py_ssize_t position) except -1
    cdef int _end_link(self) except -1
    cdef int _end_bold(self) except -1
    cdef int _end_source_line(self) except -1
    cdef int _end_line(self) except -1
