cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t
from wikinym.kb.lookup cimport StringTable

cdef enum EntityType:
    NO_TYPE = 0
    PER = 1
    ORG = 2
    LOC = 3
    MISC = 4

# An entity is a name, and no concept, if its grade in `is_name` (0 to 255) is at least this.
cpdef enum:
    NAME_GRADE = 128

cdef class Identity:
    cdef readonly object id, title, type, fine_type, wikidata, url

@cython.final
cdef class EntityTable:
    cdef readonly int count
    cdef const uint32_t[::1] links, page_id, wikidata
    cdef const int32_t[::1] article
    cdef const uint8_t[::1] type, type_confidence, is_name
    cdef const uint16_t[::1] fine_type
    cdef StringTable titles, fine_types
    cdef str wiki, article_url

    cpdef Identity identity(self, int entity)
