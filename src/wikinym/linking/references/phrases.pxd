cimport cython
from libc.stdint cimport int32_t, uint32_t
from wikinym.linking.references.lexicon cimport Lexicon
from wikinym.linking.references.words cimport Words
from wikinym.text.memory cimport Buffer

cdef enum Role:
    SUBJECT = 0
    OBJECT = 1
    OBLIQUE = 2  # after a preposition
    POSSESSOR = 3
    MODIFIER = 4  # the "Chicago" of "a Chicago school"

cdef enum:
    IS_PRONOUN = 1 << 0
    IS_REFLEXIVE = 1 << 1
    MAY_DESCRIBE = 1 << 2  # a definite article and a noun, and no more
    HAS_ARTICLE = 1 << 3
    IS_APPOSED = 1 << 4  # it only says more of another phrase
    IN_LIST = 1 << 5
    IS_JOINED = 1 << 6  # "and" joins it to the phrase before
    IN_BRACKETS = 1 << 7
    IN_QUOTATION = 1 << 8
    IN_SUBCLAUSE = 1 << 9
    BEFORE_VERB = 1 << 10
    BEFORE_PLURAL_VERB = 1 << 11
    HAS_TITLE = 1 << 12  # a noun stands before the name
    IS_FRONTED = 1 << 13  # it stands before the subject of its sentence

# A name, a concept, a pronoun or a common noun, with its place in the sentence. Phrases point to others by number.
cdef struct Phrase:
    int32_t first  # token
    int32_t end
    int32_t span
    int32_t noun  # the token of its head noun. For a name, that of the title or noun before it
    int32_t role
    uint32_t flags
    int32_t agreement  # the mask that a pronoun or an article allows, or 0
    int32_t paragraph
    int32_t sentence
    int32_t clause
    int32_t governor  # the subject of its clause; for a subject, that of the clause before
    int32_t previous  # the last phrase before it in the sentence, possessors and modifiers aside
    int32_t describes  # the phrase to which it is an apposition or a predicate
    int32_t referent  # set by the resolver

@cython.final
cdef class Phrases:
    cdef Words words
    cdef Lexicon lexicon
    cdef Phrase* items
    cdef int count
    cdef Buffer memory
    cdef bint compounds

    cdef int paragraph, sentence, clause, clauses, main_clause
    cdef int subject, main_subject, outer_subject, last
    cdef int brackets
    cdef bint in_quotation, in_subclause

    cdef int read(self) except -1 nogil

    cdef int _step(self, int index) except -1 nogil
    cdef void _start_sentence(self) noexcept nogil
    cdef void _start_clause(self, int subject, bint is_subclause) noexcept nogil
    cdef void _punctuation(self, int index) noexcept nogil
    cdef bint _is_clitic(self, int index) noexcept nogil
    cdef int _pronoun(self, int index) except -1 nogil
    cdef bint _is_noun(self, int index) noexcept nogil
    cdef int _noun_phrase(self, int lead, int article, int start) except -1 nogil
    cdef bint _has_head(self, int head, int index) noexcept nogil
    cdef Phrase* _add(self, int first, int end, int span, int role) except NULL nogil
    cdef void _note_article(self, Phrase* phrase, int article) noexcept nogil
    cdef void _place(self, Phrase* phrase, int lead, bint may_be_subject) noexcept nogil
    cdef bint _attach(self, Phrase* phrase, int lead) noexcept nogil
    cdef void _make_subject(self, Phrase* phrase, int before) noexcept nogil
