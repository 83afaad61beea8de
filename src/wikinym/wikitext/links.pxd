cimport cython

from wikinym.wikitext.buffer cimport Buffer
from wikinym.wikitext.rulebook cimport Template
from wikinym.wikitext.templates cimport Templates
from wikinym.wikitext.titles cimport Target, Titles


@cython.final
cdef class Letters:
    cdef object pattern
    cdef unsigned char[::1] answers

    cdef bint has(self, Py_UCS4 char) except -1


@cython.final
cdef class Links:
    cdef Buffer source
    cdef Titles titles
    cdef Templates templates
    cdef Letters trail
    cdef Letters prefix
    cdef str page_title
    cdef bint is_collecting
    cdef Py_ssize_t last_link
    cdef Target last_target
    cdef list anchors
    cdef list targets
    cdef list fields
    cdef list marked_up_labels
    cdef Py_ssize_t field_start
    cdef Py_ssize_t field_end
    cdef dict categories
    cdef dict languages

    cdef int start_page(self, str title) except -1
    cdef Target target(self, Py_ssize_t start, Py_ssize_t pipe, Py_ssize_t end)
    cdef Target _target(self, Py_ssize_t start, Py_ssize_t pipe, Py_ssize_t end)
    cdef bint is_article(self, Target target) except -1
    cdef bint is_shown(self, Target target) except -1
    cdef (Py_ssize_t, Py_ssize_t) label(self, Py_ssize_t start, Py_ssize_t pipe, Py_ssize_t end) except *
    cdef bint holds_link(self, Py_ssize_t pipe, Py_ssize_t end) except -1
    cdef Py_ssize_t trail_end(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int collect(self, Py_ssize_t start, Py_ssize_t end, int depth) except -1
    cdef Py_ssize_t _collect_construct(self, Py_ssize_t start, Py_ssize_t limit, int depth) except -1
    cdef int _collect_link(self, Py_ssize_t start, Py_ssize_t end, Py_ssize_t limit) except -1
    cdef int _collect_template(self, Py_ssize_t start, Py_ssize_t end, int depth) except -1
    cdef int _collect_arguments(self, Py_ssize_t position, Py_ssize_t end, int depth) except -1
    cdef str _field(self)
    cdef int _add(self, str anchor, str target, str field) except -1


cdef bint starts_italics(Buffer source, Py_ssize_t start, Py_ssize_t end) except -1
