cimport cython


@cython.final
@cython.freelist(8)
cdef class Target:
    cdef int namespace
    cdef str title
    cdef str language
    cdef bint is_escaped


@cython.final
cdef class Titles:
    cdef dict namespaces
    cdef tuple own_prefixes
    cdef tuple file_endings
    cdef bint first_letter
    cdef bint dotted_i

    cdef Target resolve(self, str raw)
    cdef int _split_prefix(self, Target target, str title) except -1
