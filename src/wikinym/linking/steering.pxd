cimport cython
from libc.stdint cimport int32_t
from wikinym.kb.entities cimport EntityTable
from wikinym.linking.spans cimport Span, SpanList

@cython.final
cdef class Steering:
    cdef EntityTable entities
    cdef const int32_t[::1] allowed  # sorted rows
    # Whether the caller has restricted the entities, has given types, or either.
    cdef bint restricts, has_types, is_active

    cdef int set(self, object allowed, bint has_types) except -1
    cdef bint allows(self, int entity) noexcept nogil
    cdef void give_type(self, Span* span, int type) noexcept nogil
    cdef int given_type(self, const Span* span) noexcept nogil
    cdef float type_fit(self, const Span* span, int type) noexcept nogil
    cdef float weight(self, const Span* span, int entity) noexcept nogil
    cdef void part_from_other_types(self, SpanList spans) noexcept nogil
    cdef void unlink_others(self, SpanList spans) noexcept nogil
