cimport cython

from wikinym.wikitext.buffer cimport Buffer
from wikinym.wikitext.calls cimport Call, Parameter
from wikinym.wikitext.rulebook cimport Rulebook, Template
from wikinym.wikitext.structure cimport Structure


@cython.final
cdef class Frame:
    cdef Frame caller
    cdef dict arguments
    cdef dict values
    cdef int depth


@cython.final
cdef class Transcluder:
    cdef Rulebook rulebook
    cdef Buffer source
    cdef Structure structure
    cdef dict remembered
    cdef str title
    cdef bint needs_title
    cdef Py_ssize_t work
    cdef int depth

    cdef str expand(self, Template template, str call, str title)
    cdef str _words(self, Template template, str call)
    cdef bint _is_notice(self, str words) except -1
    cdef list _parsed(self, str wikitext)
    cdef str _body(self, Template template, Frame frame)
    cdef Frame _frame(self, Call call, Frame caller)
    cdef str _argument(self, Frame frame, str name)
    cdef str _text(self, list[object] nodes, Frame frame)
    cdef str _parameter(self, Parameter parameter, Frame frame)
    cdef str _call(self, Call call, Frame frame)
    cdef str _module(self, str head, Call call, Frame frame)
    cdef str _written(self, Frame called)
    cdef str _part(self, Call call, Py_ssize_t place, Frame frame)
    cdef str _function(self, str name, str first, Call call, Frame frame)
    cdef str _switch(self, str wanted, Call call, Frame frame)
