cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from wikinym.kb.entities cimport EntityTable, Identity
from wikinym.kb.names cimport NameIndex
from wikinym.text.tokens cimport Tokens

cdef enum:
    # In the `count` of a sense: the row has `always`, and the name is the entity's title of several words.
    ALWAYS = 1
    IS_FULL_NAME = 2
    # There too: the name is the title without a part such as "of Ruritania".
    IS_GENERIC = 4
    # In `traits`: the title sets the entity apart from a namesake, after a comma or in brackets.
    QUALIFIED = 1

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
    cdef uint8_t[::1] type, gender, traits
    cdef uint64_t[::1] noun, title_key
    cdef uint32_t[::1] clue_starts
    cdef uint64_t[::1] clues
    cdef float[::1] clue_weights
    cdef uint64_t[::1] name_key  # by a name's row; folded, as `title_key` is

    # Whether `wiki` has other types than the knowledge base.
    cdef bint corrects_types
    cdef const uint8_t[::1] stored_type

    cpdef Identity identity(self, int entity)
    cdef int corrected(self, int entity, int type) noexcept nogil
