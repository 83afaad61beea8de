cimport cython
from wikinym.corpus.conventions cimport Conventions
from wikinym.corpus.doubts cimport Doubts
from wikinym.corpus.marks cimport Mark
from wikinym.corpus.recovery cimport Recovery
from wikinym.corpus.surroundings cimport Surroundings
from wikinym.kb.entities cimport EntityTable
from wikinym.kb.names cimport NameIndex
from wikinym.kb.words cimport WordIndex
from wikinym.spotting.spotter cimport Spotter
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
    cdef Surroundings surroundings
    cdef Recovery recovery
    cdef Buffer mark_memory, sentence_memory
    cdef int least_confidence
    cdef bint links_only, fine_types

    cpdef int label(self, object article) except -1

    cdef int _mark_links(self, object article) except -1
    cdef int _copy_links(self, object article) except -1
    cdef int _split_sentences(self, object article) except -1
