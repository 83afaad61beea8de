cimport cython

from wikinym.wikitext.buffer cimport Buffer


@cython.final
cdef class Structure:
    cdef Buffer source
    cdef bint has_converter
    cdef Buffer open_starts
    cdef Buffer open_states
    cdef Py_ssize_t last_node_end
    cdef Py_ssize_t last_tag_end
    cdef Py_ssize_t unclosed_tables_end
    cdef unsigned long long unclosed_tags

    cdef int mark(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef Py_ssize_t _open(self, Py_ssize_t position, Py_ssize_t end, Py_ssize_t floor) except -1
    cdef Py_ssize_t _close(self, Py_ssize_t position, Py_ssize_t end) except -1
    cdef int _push(self, Py_ssize_t start, unsigned int state) except -1
    cdef int _pop(self) except -1
    cdef Py_ssize_t _node(self, unsigned int kind, Py_ssize_t start, Py_ssize_t end) except -1
    cdef Py_ssize_t _comment(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef Py_ssize_t _tag(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef Py_ssize_t _closing_tag(self, str name, Py_ssize_t start, Py_ssize_t end) except -1


cdef str tag_name(Buffer source, Py_ssize_t start, Py_ssize_t end)
cdef (Py_ssize_t, Py_ssize_t) tag_body(Buffer source, Py_ssize_t start, Py_ssize_t end) except *
