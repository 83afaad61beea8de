cimport cython
from wikinym.linking.layout.page cimport Page

@cython.final
cdef class HtmlReader:
    cdef Page page
    cdef object tokenize
    # The element whose content is being left out, and how many of its kind are open.
    cdef str hidden_by
    cdef int depth
    # Where the last link or span ended, and whether the block has had words outside of links.
    cdef Py_ssize_t link_end, span_end
    cdef bint in_link, has_prose, keeps_lines

    cdef int read(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int end_block(self) except -1
    cdef int _text(self, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int _open(self, object token, str tag, Py_ssize_t at) except -1
    cdef int _close(self, str tag) except -1
