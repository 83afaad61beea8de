cimport cython

@cython.final
cdef class Buffer:
    cdef void* data
    cdef size_t capacity
    cdef void* reserve(self, size_t size) except NULL nogil
    cdef void* zeroed(self, size_t size) except NULL nogil
