cimport cython
from libc.stdint cimport int32_t
from wikinym.text.memory cimport Buffer

cdef enum:
    STRING
    NUMBER
    BOOLEAN
    LIST

@cython.final
cdef class Column:
    cdef object type
    cdef int kind
    cdef Column members
    cdef Py_ssize_t count, nulls, size
    cdef Buffer valid, values, content

    cdef int add(self, object value) except -1
    cdef int add_string(self, str value) except -1
    cdef int add_number(self, long long value) except -1
    cdef int add_boolean(self, bint value) except -1
    cdef int _add_null(self) except -1
    cdef int _end_row(self, int32_t word) except -1
    cdef object take(self)

cdef class Rows:
    cdef readonly object schema
    cdef list columns
