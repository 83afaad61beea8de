cimport cython
from libc.stdint cimport int32_t, uint64_t
from wikinym.text.memory cimport Buffer

cdef struct Slot:
    uint64_t key  # odd
    int32_t value

@cython.final
cdef class KeyTable:
    cdef Slot* slots
    cdef uint64_t size
    cdef Buffer memory

    cdef int clear(self, Py_ssize_t keys) except -1 nogil
    cdef int32_t get(self, uint64_t key) noexcept nogil
    cdef int32_t* at(self, uint64_t key) noexcept nogil
    cdef inline Slot* _slot(self, uint64_t key) noexcept nogil
