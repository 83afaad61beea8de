from wikinym.wikitext.buffer cimport Buffer


cdef Py_ssize_t write_text(Buffer source, Py_ssize_t start, Py_ssize_t end, Buffer draft) except -1
cdef int write_literal(Buffer source, Py_ssize_t start, Py_ssize_t end, Buffer draft) except -1
cdef Py_ssize_t write_character(Buffer source, Py_ssize_t start, Py_ssize_t end, Buffer draft) except -1
cdef Py_ssize_t write_html_tag(Buffer source, Py_ssize_t start, Py_ssize_t end, Buffer draft) except -1
cdef Py_ssize_t address_end(Buffer source, Py_ssize_t start, Py_ssize_t end) except -1
cdef Py_ssize_t switch_end(Buffer source, Py_ssize_t start, Py_ssize_t end) except -1
cdef int restore_apostrophe(Buffer draft, Py_ssize_t start) except -1
cdef (Py_ssize_t, Py_ssize_t) shown_variant(Buffer source, Py_ssize_t start, Py_ssize_t end) except *
