cimport cython

from wikinym.wikitext.patterns cimport Pattern
from wikinym.wikitext.titles cimport Titles


@cython.final
cdef class Template:
    cdef str title
    cdef int role
    cdef str stem
    cdef Pattern pattern
    cdef str body
    cdef list nodes
    cdef str magic_word
    cdef bint is_function
    cdef bint is_module


@cython.final
cdef class Rules:
    cdef dict by_name
    cdef list wildcard_rules
    cdef object wildcards

    cdef bint apply(self, Template template, str name) except -1


@cython.final
cdef class Rulebook:
    cdef Titles titles
    cdef Rules own
    cdef Rules english
    cdef object pages
    cdef dict magic_words
    cdef tuple disambiguation_switches
    cdef dict seen

    cdef Template named(self, str written)
    cdef Template _classified(self, str written, int hops)
    cdef Template _function(self, str name)
    cdef Template _module(self, str module, str function)
    cdef int _look_up(self, Template template, str title, int hops) except -1
