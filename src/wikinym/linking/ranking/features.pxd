cimport cython
from libc.stdint cimport int32_t, uint32_t
from wikinym.kb.entities cimport EntityTable
from wikinym.kb.lookup cimport Groups
from wikinym.kb.words cimport WordIndex
from wikinym.linking.ranking.candidates cimport MOST_MENTION_WORDS, Candidate, CandidateFinder
from wikinym.linking.ranking.clues cimport Clues
from wikinym.linking.spans cimport Span
from wikinym.text.key_table cimport KeyTable
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

# A stored model refers to these by number. Each run of them up to a comment is one reason in an explanation.
cpdef enum:
    # commonness
    COMMONNESS
    PROSE_COMMONNESS
    EXACT_COMMONNESS
    COUNT
    NAME_LINKS
    SHARE_OF_ENTITY_LINKS
    CANDIDATES
    # spelling
    ROUTE
    IS_TITLE
    OTHER_SOURCES
    LINK_PROBABILITY
    NAME_DOCUMENTS
    MENTION_WORDS
    MENTION_CASE
    WORDS_NOT_IN_TITLE
    TITLE_LENGTH_GAP
    TITLE_WORDS_UNSEEN
    # popularity
    ENTITY_LINKS
    POPULARITY_SHARE
    HAS_PAGE_OR_ID
    # type
    MENTION_TYPE
    ENTITY_TYPE
    TYPE_FIT
    # title_words
    TITLE_WORDS_SEEN
    QUALIFIER_SEEN
    # context_words
    CONTEXT
    CONTEXT_LEAD
    NEAR_CONTEXT
    NEAR_CONTEXT_LEAD
    PASSAGE_WORDS
    # related_entities
    NEIGHBOURS
    NEIGHBOURS_LEAD
    SHARED_NEIGHBOURS
    SHARED_NEIGHBOURS_LEAD
    NEIGHBOUR_OF
    NEIGHBOUR_OF_LEAD
    PASSAGE_NAMES
    # other_mentions
    NAMED_ELSEWHERE
    NAMED_ELSEWHERE_LEAD

    FEATURE_COUNT

# All mentions of a passage with one spelling and type are ranked once.
cdef struct Query:
    int32_t span  # the first of them
    int32_t first_candidate
    int32_t candidates
    int32_t name
    uint32_t links
    int32_t likeliest  # entity, by links alone; -1 unless it is a fair bet
    int32_t word_count
    uint32_t word_ids[MOST_MENTION_WORDS]

@cython.final
cdef class Passage:
    cdef Tokens tokens
    cdef WordIndex words
    cdef EntityTable entities
    cdef CandidateFinder finder
    cdef Groups context_words, neighbours, title_words

    cdef const Span* spans
    cdef Query* queries
    cdef int query_count
    cdef int32_t* query_of_span
    cdef Candidate* candidates
    cdef int candidate_count
    cdef int first_token, end_token, cursor, word_count, likely_count, prefetched

    cdef Clues word_clues, entity_clues, neighbour_clues, name_word_clues
    cdef Buffer query_memory, span_memory, candidate_memory
    cdef KeyTable query_numbers  # plus one

    cdef int read(self, const Span* spans, int count, int first_token, int end_token) except -1 nogil
    cdef void describe(self, int number, float* rows) noexcept nogil

    cdef int _add_query(self, int span) except -1 nogil
    cdef int _gather_entities(self) except -1 nogil
    cdef void _add_document_candidate(self, Query* query) noexcept nogil
    cdef void _note_words(self, int first, int end) noexcept nogil
    cdef void _prefetch_candidates(self, int end) noexcept nogil
    cdef void _describe_title(self, const Query* query, int entity, float* row) noexcept nogil
    cdef void _describe_context(self, const Query* query, int entity, float* row) noexcept nogil
    cdef void _describe_links(self, int number, int entity, float* row) noexcept nogil
