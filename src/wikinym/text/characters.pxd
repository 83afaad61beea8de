from libc.stdint cimport uint32_t
from wikinym.text.traits cimport Character

cdef Character* character_table() noexcept nogil
cdef int describe(uint32_t code) except -1 nogil
