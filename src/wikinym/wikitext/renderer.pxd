cimport cython

from wikinym.wikitext.buffer cimport Buffer
from wikinym.wikitext.links cimport Links
from wikinym.wikitext.rulebook cimport Template
from wikinym.wikitext.templates cimport Templates


@cython.final
cdef class Renderer:
    cdef Buffer source
    cdef Buffer draft
    cdef Templates templates
    cdef Links links
    cdef list targets
    cdef list italics
    cdef dict first_calls
    cdef Py_ssize_t lead_end
    cdef bint has_disambiguation_switch

    cdef int depth
    cdef Py_ssize_t open_tables
    cdef Py_ssize_t line_start
    cdef bint in_paragraph
    cdef bint in_link
    cdef bint in_external_link
    cdef bint is_italic
    cdef bint is_bold

    cdef int render(self, Py_ssize_t start, Py_ssize_t end, bint is_page) except -1
    cdef int _lines(self, Py_ssize_t position, Py_ssize_t end, bint at_line_start) except -1
    cdef int _nested(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef Py_ssize_t _line(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef Py_ssize_t _heading(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef Py_ssize_t _table_line(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int _start_block(self, unsigned int kind) except -1
    cdef int _end_line(self) except -1
    cdef Py_ssize_t _inline(self, Py_ssize_t position, Py_ssize_t end) except -1
    cdef Py_ssize_t _tag(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef Py_ssize_t _apostrophes(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef Py_ssize_t _external_link(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef Py_ssize_t _construct(self, Py_ssize_t start, Py_ssize_t limit) except -1
    cdef Py_ssize_t _link(self, Py_ssize_t start, Py_ssize_t end, Py_ssize_t limit) except -1
    cdef int _start_anchor(self, Py_ssize_t link) except -1
    cdef Template _called(self, Py_ssize_t start, Py_ssize_t end)
    cdef bint _stands_alone(self, Py_ssize_t end, Py_ssize_t limit) except -1
    cdef int _template(self, Py_ssize_t start, Py_ssize_t end, Py_ssize_t limit) except -1
