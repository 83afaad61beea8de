cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from wikinym.kb.entities cimport EntityTable, Identity
from wikinym.kb.names cimport NameIndex
from wikinym.text.tokens cimport Tokens

@cython.final
cdef class OwnEntities:
    cdef readonly NameIndex names
    cdef readonly list spellings
    # Whether a name may stand in lower case in a text that has capitals.
    cdef bint has_lower_case
    cdef EntityTable wiki
    cdef Tokens tokens
    cdef str file
    cdef list rows
    cdef dict numbers, number_of_wiki_entity

    # By an entity's number in the list.
    cdef int32_t[::1] entity
    cdef uint8_t[::1] type, gender
    cdef uint64_t[::1] noun
    cdef uint32_t[::1] clue_starts
    cdef uint64_t[::1] clues

    cpdef Identity identity(self, int entity)
