from wikinym.wikitext.buffer cimport Buffer


cdef Py_ssize_t skip_spaces(Buffer source, Py_ssize_t position, Py_ssize_t end) except -1
cdef bint has_construct(Buffer source, Py_ssize_t position, Py_ssize_t end) except -1
cdef bint is_table_row(Buffer source, Py_ssize_t start, Py_ssize_t end) except -1
cdef Py_ssize_t term_end(Buffer source, Py_ssize_t position, Py_ssize_t end) except -1
cdef bint is_in_italics(Buffer source, Py_ssize_t position, Py_ssize_t end) except -1
cdef bint ends_paragraph(Buffer source, Py_ssize_t position, Py_ssize_t end) except -1
cdef bint is_framed(Buffer source, Py_ssize_t pipe, Py_ssize_t end) except -1
