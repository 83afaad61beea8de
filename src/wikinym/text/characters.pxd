from libc.stdint cimport uint32_t
from wikinym.text.traits cimport Character

cdef Character* character_table() noexcept nogil
cdef Character* table_of(object folding) except NULL
cdef int describe_in(Character* table, uint32_t code) except -1 nogil
cdef int describe(uint32_t code) except -1 nogil
