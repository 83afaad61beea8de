from wikinym.wikitext.buffer cimport Buffer


cdef (Py_ssize_t, bint) write_raised(Buffer source, Py_ssize_t start, Py_ssize_t end, Buffer draft) except *
