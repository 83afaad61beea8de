cimport cython


@cython.final
@cython.freelist(8)
cdef class Target:
    cdef readonly int namespace
    cdef readonly str title
    cdef readonly str language
    cdef readonly bint is_escaped


@cython.final
cdef class Titles:
    cdef dict namespaces
    cdef str own_code
    cdef tuple file_endings
    cdef bint first_letter
    cdef bint dotted_i

    cpdef Target resolve(self, str raw)
    cdef Target _with_prefix(self, Target target, str title)
