cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from wikinym.kb.entities cimport EntityTable
from wikinym.linking.genders cimport Genders
from wikinym.linking.own_entities.index cimport OwnEntities
from wikinym.linking.references.lexicon cimport CLASSES, Lexicon
from wikinym.linking.references.phrases cimport Phrase
from wikinym.linking.references.words cimport Words
from wikinym.linking.spans cimport Span
from wikinym.text.key_table cimport KeyTable
from wikinym.text.memory cimport Buffer

cdef enum:
    MOST_NOUNS = 8
    NOUN_SLOTS = 2039

# Someone or something that the text has mentioned, and what is known of it so far.
cdef struct Referent:
    float agrees[CLASSES]  # the probability that a pronoun for it is of each class
    uint64_t nouns[MOST_NOUNS]  # folded hashes
    uint64_t marks
    int32_t noun_count
    int32_t span  # its latest name, or NONE for a common noun
    int32_t type
    int32_t mentions
    bint is_name

@cython.final
cdef class Referents:
    cdef Words words
    cdef Lexicon lexicon
    cdef EntityTable entities
    cdef OwnEntities own
    cdef Genders genders
    cdef const uint8_t[::1] female_share, given_share
    cdef const uint32_t[::1] infobox, head_noun
    cdef const uint64_t[::1] infobox_words, head_noun_words, fine_type_words
    cdef Referent* items
    cdef int count
    cdef Buffer memory
    cdef KeyTable numbers
    # The nouns and marks of all names so far. Nouns may share a slot.
    cdef uint8_t[::1] named_nouns
    cdef uint64_t named_marks

    cdef int clear(self, int phrases) except -1 nogil
    cdef int of(self, const Phrase* phrase) noexcept nogil
    cdef void describe(self, int number, int token) noexcept nogil
    cdef void observe(self, int number, int agreement, float certainty) noexcept nogil
    cdef float agreement(self, int number, int mask) noexcept nogil
    cdef bint may_fit(self, int token) noexcept nogil
    cdef float fit(self, int number, int token) noexcept nogil

    cdef Referent* _new(self, int span) noexcept nogil
    cdef void _common(self, Referent* referent, const Phrase* phrase) noexcept nogil
    cdef void _named(self, Referent* referent, const Phrase* phrase, const Span* name) noexcept nogil
    cdef float _female_share(self, const Span* name) noexcept nogil
    cdef int _add_known_nouns(self, Referent* referent, int entity) noexcept nogil
    cdef int _add_head_of_name(self, Referent* referent, const Span* name) noexcept nogil
    cdef void _add_marks(self, Referent* referent, uint64_t marks) noexcept nogil
    cdef int _add_noun(self, Referent* referent, uint64_t noun) noexcept nogil
