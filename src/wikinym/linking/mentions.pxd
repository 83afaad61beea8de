cimport cython
from libc.stdint cimport int32_t, uint64_t
from wikinym.kb.entities cimport EntityTable, Identity
from wikinym.linking.choices cimport ChoiceList
from wikinym.linking.own_entities.index cimport OwnEntities
from wikinym.linking.spans cimport Span
from wikinym.linking.steering cimport Steering
from wikinym.text.key_table cimport KeyTable

@cython.final
cdef class MentionMaker:
    cdef EntityTable entities
    cdef OwnEntities own
    cdef ChoiceList choices
    cdef Steering steering
    cdef int candidates
    cdef double threshold
    # The built-in types, and then the labels of a user's model.
    cdef tuple type_names
    cdef list identities
    cdef int32_t[::1] identity_rows
    cdef KeyTable clusters  # their numbers plus one
    cdef int cluster_count

    cdef list make(self, str text, const Span* spans, int count)
    cdef Identity identity(self, int entity)
    cdef int _add_choices(self, object mention, const Span* root, float certainty) except -1
    cdef int _cluster(self, uint64_t key) noexcept
