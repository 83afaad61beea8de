cimport cython
from libc.stdint cimport uint32_t, uint64_t
from wikinym.text.hashing cimport home_slot, prefetch, slot_by_check

cpdef enum Source:
    # Where a name of an entity was found.
    TITLE = 1
    REDIRECT = 2
    ANCHOR = 4
    DISAMBIGUATION = 8
    BOLD = 16
    INFOBOX = 32
    VARIANT = 64  # made from another name by a mapper of the language file

cpdef enum Spelling:
    WITHOUT_CAPITAL = 1
    ACRONYM = 2
    WITH_DIACRITICS = 4
    LAST_OF_GROUP = 8

cdef enum:
    MAX_NAME_TOKENS = 32
    # A slot holds the upper half of a folded key, this flag, and the first row of the key's group plus one.
    STARTS_LONGER_NAME = 1 << 30

# Names with one folded key form a group: adjacent rows, the most linked first.
cdef struct Name:
    uint32_t check  # the upper half of the exact key
    uint32_t first_sense  # its senses end where the next name's begin
    uint32_t links
    uint32_t sources  # of all its senses; 0 where the name is withheld
    uint32_t spelling

cdef struct Usage:
    uint32_t mentions
    uint32_t documents
    uint32_t linked_documents

cdef struct Sense:
    uint32_t entity
    uint32_t count  # links
    uint32_t articles  # that have such a link in their prose
    uint32_t sources  # 0 where the sense is withheld

# What is to go into a slot.
cdef struct Entry:
    uint64_t key
    uint32_t value

@cython.final
cdef class NameIndex:
    cdef const uint64_t* slots
    cdef uint64_t size
    cdef const Name* names
    cdef const Usage* usage
    cdef const Sense* senses
    cdef object arrays

    cdef int group(self, uint64_t folded_key) noexcept nogil
    cdef int variant(self, int group, uint64_t exact_key) noexcept nogil
    cdef int commonest(self, int group) noexcept nogil
    cdef float link_probability(self, int name) noexcept nogil

cdef inline void prefetch_name(NameIndex index, uint64_t folded_key) noexcept nogil:
    cdef const uint64_t* home = index.slots + home_slot(folded_key, index.size)
    prefetch(home)
    prefetch(home + 4)  # a search often runs into the next cache line

cdef inline uint32_t probe(NameIndex index, uint64_t folded_key) noexcept nogil:
    """The lower half of the key's slot: 0 if no name is, or starts with, this sequence."""
    return <uint32_t>index.slots[slot_by_check(home_slot(folded_key, index.size), index.slots, index.size, folded_key)]
