from wikinym.wikitext.buffer cimport Buffer


cdef dict split_arguments(Buffer source, Py_ssize_t start, Py_ssize_t end)
