cimport cython
from libc.stdint cimport uint8_t
from wikinym.corpus.conventions cimport Conventions
from wikinym.corpus.doubts cimport Doubts
from wikinym.corpus.marks cimport Mark
from wikinym.kb.entities cimport EntityTable
from wikinym.kb.names cimport NameIndex
from wikinym.kb.words cimport WordIndex
from wikinym.spotting.short_forms cimport ShortForms
from wikinym.spotting.spotter cimport Spot, Spotter
from wikinym.text.key_table cimport KeyTable
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

cdef enum Flaw:
    UNACCOUNTED = 1  # a likely name has no label, or no sure type
    LOST_WORDS = 2
    HEADING = 4

cdef struct Sentence:
    int first
    int end
    int flaws

@cython.final
cdef class Labeller:
    cdef Tokens tokens
    cdef Mark* marks
    cdef Sentence* sentence_items
    cdef int sentence_count

    cdef WordIndex words
    cdef Spotter spotter
    cdef NameIndex names
    cdef EntityTable entities
    cdef Conventions conventions
    cdef Doubts doubts
    cdef ShortForms forms
    cdef KeyTable known
    cdef Buffer mark_memory, sentence_memory
    cdef int own_entity, least_confidence
    cdef bint links_only, fine_types

    cpdef int label(self, object article) except -1

    cdef int _mark_links(self, object article) except -1
    cdef bint _has_only_fine_type(self, int entity) noexcept
    cdef bint _recover_fine_type(self, const Spot* spot) noexcept
    cdef int _copy_links(self, object article) except -1
    cdef int _recover(self, bint has_forms) except -1
    cdef bint _recover_known(self, const Spot* spot) except -1
    cdef bint _recover_only_sense(self, const Spot* spot) except -1
    cdef bint _recover_short_form(self, int first, int longer_than) noexcept
    cdef bint _claim_name(self, const Spot* spot, int entity, int origin, bint is_linked) except -1
    cdef void _claim(self, int first, Mark mark, int origin) noexcept
    cdef bint _is_free(self, int first, int end) noexcept
    cdef int _collect_forms(self) except -1
    cdef int _split_sentences(self, object article) except -1
