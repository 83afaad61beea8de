cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from wikinym.text.hashing cimport prefetch

@cython.final
cdef class StringTable:
    cdef const int64_t[::1] offsets
    cdef const uint8_t[::1] content
    cpdef str get(self, Py_ssize_t row)

@cython.final
cdef class Groups:
    cdef const int64_t[::1] offsets
    cdef const uint32_t[::1] members
    cdef object view

cdef inline void prefetch_members(Groups groups, Py_ssize_t row) noexcept nogil:
    cdef int64_t place = groups.offsets[row], end = groups.offsets[row + 1]
    cdef const uint32_t* members = &groups.members[0]
    while place < end:
        prefetch(members + place)
        place += 16
    prefetch(members + end - 1)

@cython.final
cdef class Lookup:
    cdef const uint32_t[::1] slots
    cdef inline int find(self, uint64_t key) noexcept nogil

cdef uint64_t hash_bytes(const uint8_t* content, Py_ssize_t length) noexcept nogil
cdef Py_ssize_t _position(const uint32_t* slots, uint64_t size, uint64_t key) noexcept nogil
