cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t
from wikinym.kb.entities cimport EntityTable
from wikinym.kb.lookup cimport Groups
from wikinym.linking.ranking.candidates cimport MOST_MENTION_WORDS, CandidateEntity, CandidateFinder
from wikinym.linking.ranking.clues cimport Clues
from wikinym.linking.ranking.contexts cimport DIMENSIONS
from wikinym.linking.ranking.vectors cimport Sum, Vectors
from wikinym.linking.spans cimport Span
from wikinym.linking.steering cimport Steering
from wikinym.text.key_table cimport KeyTable
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

# All mentions of a passage with one spelling share their candidates.
cdef struct Query:
    int32_t span  # the first of them
    int32_t first_candidate
    int32_t candidates
    int32_t set_aside  # so many hopeless ones follow them
    bint is_obvious
    int32_t name
    uint32_t links
    int32_t likeliest  # entity, by links and vectors alone; -1 unless it is a fair bet
    int32_t qualified  # the entity that it names together with what follows its comma, or -1
    int32_t word_count
    uint32_t word_ids[MOST_MENTION_WORDS]
    int32_t mentions
    Sum beside  # the mean context of the first `summed` of them
    int32_t summed
    bint beyond_doubt  # set by the ranker, if its decision for the first mention will do for the others

@cython.final
cdef class Passage:
    cdef Tokens tokens
    cdef EntityTable entities
    cdef CandidateFinder finder
    cdef Steering steering
    cdef Groups neighbours
    cdef Vectors vectors
    cdef bint has_vectors

    cdef const Span* spans
    cdef Query* queries
    cdef int32_t* query_of_span
    cdef CandidateEntity* candidates
    cdef int query_count, candidate_count, first_token, end_token

    cdef int32_t entity_topics[DIMENSIONS]  # summed over the likeliest entities
    cdef int topic_count

    cdef Clues name_word_clues
    cdef Buffer query_memory, span_memory, candidate_memory
    cdef KeyTable query_numbers  # plus one

    cdef int read(self, const Span* spans, int count, int first_token, int end_token) except -1 nogil

    cdef int _add_query(self, int span, uint64_t longer_name) except -1 nogil
    cdef uint64_t _with_next_name(self, const Span* span, bint has_next) noexcept nogil
    cdef int _read_vectors(self, int count, int first_token, int end_token) except -1 nogil
    cdef void _prune(self, Query* query) noexcept nogil
    cdef int _add_document_candidates(self) except -1 nogil
    cdef void _add_document_candidate(self, Query* query) noexcept nogil
