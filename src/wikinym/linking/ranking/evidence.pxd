cimport cython
from wikinym.kb.entities cimport EntityTable
from wikinym.kb.lookup cimport Groups
from wikinym.kb.names cimport NameIndex
from wikinym.kb.words cimport WordIndex
from wikinym.linking.ranking.clues cimport Clue, Clues
from wikinym.linking.ranking.features cimport Features
from wikinym.linking.ranking.passage cimport Passage, Query
from wikinym.linking.ranking.vectors cimport Sum, Vectors
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

@cython.final
cdef class Evidence:
    cdef Passage passage
    cdef Tokens tokens
    cdef WordIndex words
    cdef NameIndex names
    cdef EntityTable entities
    cdef Groups context_words, neighbours, title_words
    cdef Vectors vectors
    cdef bint has_vectors, reads_profile_words

    cdef Features* rows  # one for each of the passage's candidates
    cdef int described_count, prefetched, cursor, word_count, likely_count
    cdef Clues word_clues, entity_clues, neighbour_clues
    cdef Buffer row_memory

    cdef int read(self) except -1 nogil
    cdef Query* described(self, int number) noexcept nogil

    cdef void _note_words(self, int first, int end) noexcept nogil
    cdef inline float _weight(self, Clue* clue) noexcept nogil
    cdef int _gather_entities(self) except -1 nogil
    cdef void _prefetch_candidates(self, int end) noexcept nogil
    cdef void _describe(self, int number) noexcept nogil
    cdef void _other_topics(self, const Query* query, Sum* out) noexcept nogil
    cdef void _describe_title(self, const Query* query, int entity, Features* row) noexcept nogil
    cdef void _describe_context(self, const Query* query, int entity, Features* row) noexcept nogil
    cdef void _describe_links(self, int number, int entity, Features* row) noexcept nogil
