cimport cython
from libc.stdint cimport int32_t, uint64_t
from wikinym.spotting.name_forms cimport NameForms
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

cdef enum Form:
    NO_FORM = 0
    LAST_PART = 1  # "Obama", "bin Laden"
    FIRST_PART = 2  # "Barack", "Mary Jo"
    INITIALS = 3  # "WHO"

cdef struct ShortForm:
    uint64_t key
    int32_t owner  # the caller's number for the full name
    int32_t form
    int32_t used_until  # the token up to which no other name can take it over

@cython.final
cdef class ShortForms:
    cdef Tokens tokens
    cdef NameForms name_forms
    cdef bint inflect, surname_first
    cdef ShortForm* slots
    cdef uint64_t size
    cdef Buffer memory

    cdef int clear(self, int full_names) except -1 nogil
    cdef void add(self, int first, int end, int owner, bint is_person, bint replace) noexcept nogil
    cdef ShortForm find(self, int first, int end) noexcept nogil
    cdef ShortForm* _slot(self, uint64_t key) noexcept nogil
    cdef ShortForm* _inflected_slot(self, int index, ShortForm* free) noexcept nogil
    cdef void _put_word(self, int first, int end, int owner, int form, int replace_at) noexcept nogil
    cdef void _put(self, uint64_t key, int owner, int form, int replace_at) noexcept nogil
