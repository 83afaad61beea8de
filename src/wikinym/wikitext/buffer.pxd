cimport cython


@cython.final
cdef class Buffer:
    cdef Py_UCS4[::1] chars
    cdef Py_ssize_t length

    cdef int reserve(self, Py_ssize_t extra) except -1
    cdef int _grow(self, Py_ssize_t capacity) except -1
    cdef int add(self, Py_UCS4 char) except -1
    cdef int add_text(self, str text) except -1
    cdef int add_copy(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef str text(self, Py_ssize_t start, Py_ssize_t end)
    cdef str plain_text(self, Py_ssize_t start, Py_ssize_t end)
    cdef Py_ssize_t find(self, Py_UCS4 wanted, Py_ssize_t start, Py_ssize_t end) except -1
    cdef Py_ssize_t skip_blanks(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef Py_ssize_t trim_blanks(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef bint has(self, str text, Py_ssize_t start, Py_ssize_t end) except -1
