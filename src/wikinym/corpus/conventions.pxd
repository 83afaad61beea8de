cimport cython
from libc.stdint cimport uint64_t
from wikinym.corpus.marks cimport Mark
from wikinym.kb.entities cimport EntityTable
from wikinym.kb.names cimport NameIndex, Sense
from wikinym.kb.words cimport WordIndex
from wikinym.spotting.spotter cimport Spot
from wikinym.text.key_table cimport KeyTable
from wikinym.text.tokens cimport Tokens
from wikinym.text.word_set cimport WordSet

@cython.final
cdef class Conventions:
    cdef Tokens tokens
    cdef NameIndex names
    cdef WordIndex words
    cdef EntityTable entities
    cdef WordSet titles, plain_words, derived_endings, particles
    cdef tuple possessives
    cdef object name_rules
    cdef bint title_case, capitalises_nouns
    cdef str text
    # The subject, and what is linked in italics as ships and works are: these may bear the name of a place.
    cdef KeyTable named_after
    # By ending: how many demonyms have it. Those words are entered too.
    cdef KeyTable learnt_endings
    cdef int learnt_words

    cdef int read(self, object article) except -1
    cdef bint narrow(self, int* first, int* end, int entity) except -1
    cdef bint classify(self, Mark* mark, int first, int end, int entity) except -1
    cdef int usual_place(self, int name) noexcept
    cdef bint looks_like_name(self, const Spot* spot) noexcept
    cdef bint is_derived(self, int index) noexcept
    cdef void learn_ending(self, int index) noexcept
    cdef bint is_attribute(self, int index, int entity) noexcept
    cdef bint has_telling_capital(self, int index) noexcept
    cdef bint is_in_currency_sign(self, int index) noexcept
    cdef bint is_plain(self, int index) noexcept
    cdef bint is_title(self, int index) noexcept
    cdef bint is_name(self, int entity) noexcept
    cdef bint has_only_fine_type(self, int entity) noexcept
    cdef float capital_share(self, int index) noexcept
    cdef float type_share(self, int name) noexcept
    cdef int name_of(self, int first, int end) noexcept
    cdef const Sense* main_sense(self, int name) noexcept
    cdef str spelling(self, int first, int end)

    cdef uint64_t _ending(self, int index) noexcept
    cdef int _signs_of_derivation(self, int index) noexcept
    cdef bint _is_called(self, int first, int end, int entity) except -1
    cdef bint _names_in_passing(self, int first, int end, int entity) except -1
