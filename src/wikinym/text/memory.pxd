cimport cython

cdef const void* address_of(object array) except? NULL

@cython.final
cdef class Buffer:
    cdef void* data
    cdef size_t capacity
    cdef void* reserve(self, size_t size) except NULL nogil
    cdef void* zeroed(self, size_t size) except NULL nogil
