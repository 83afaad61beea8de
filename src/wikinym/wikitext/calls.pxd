cimport cython

from wikinym.wikitext.buffer cimport Buffer


@cython.final
cdef class Parameter:
    cdef list name
    cdef list default


@cython.final
cdef class Call:
    cdef list head
    cdef list names
    cdef list values


cdef list read_nodes(Buffer source, Py_ssize_t start, Py_ssize_t end, int depth)
cdef str wikitext_of(Buffer source, Py_ssize_t start, Py_ssize_t end)
