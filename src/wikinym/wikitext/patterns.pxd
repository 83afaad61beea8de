cimport cython

from wikinym.wikitext.buffer cimport Buffer


@cython.final
cdef class Pattern:
    cdef list alternatives
    cdef bint makes_links

    cdef bint write(self, Buffer source, str name, dict[object, object] arguments, set[object] used) except -1
