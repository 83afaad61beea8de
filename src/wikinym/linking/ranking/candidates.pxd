cimport cython
from libc.math cimport sqrtf
from libc.stdint cimport int32_t, uint32_t, uint64_t
from wikinym.kb.entities cimport EntityTable
from wikinym.kb.lookup cimport Groups
from wikinym.kb.names cimport REDIRECT, TITLE, NameIndex
from wikinym.kb.profiles cimport TitleIndex
from wikinym.kb.words cimport WordIndex
from wikinym.spotting.spotter cimport Spotter
from wikinym.text.tokens cimport Tokens

cdef enum:
    MOST_CANDIDATES = 24
    MOST_MENTION_WORDS = 12

cdef enum Route:
    # How a candidate was found, the closest way first.
    AS_SPELT = 0
    OTHER_SPELLING = 1
    OTHER_ENDING = 2
    WITHOUT_MIDDLE = 3
    RUN_TOGETHER = 4
    WITHOUT_START = 5
    WITHOUT_END = 6
    IN_DOCUMENT = 7
    IN_TITLE = 8
    AS_INITIALS = 9
    WITH_NEXT_NAME = 10
    BEFORE_QUALIFIER = 11
    INNER_NAME = 12
    STEM = 13

cdef struct CandidateEntity:
    int32_t entity
    int32_t route
    uint32_t count  # links with any name that led to it
    uint32_t articles  # the same, counting prose alone and each article once
    uint32_t exact_articles  # those with the mention's very spelling
    uint32_t sources

cdef inline float prior_of(const CandidateEntity* candidate, uint32_t entity_links) noexcept nogil:
    # About how many articles have the mention's very spelling for it. Links in prose and with that spelling count most.
    cdef float links = candidate.exact_articles + 0.15 * candidate.articles + 0.1 * candidate.count
    links += 0.3 * (candidate.sources & (TITLE | REDIRECT) != 0)
    # Editors link a full name, so a surname's own links understate how often it stands for someone famous.
    return links * (candidate.route <= RUN_TOGETHER) + 0.06 * sqrtf(entity_links + 1)

@cython.final
cdef class CandidateFinder:
    cdef Tokens tokens
    cdef Spotter spotter
    cdef NameIndex names
    cdef WordIndex words
    cdef EntityTable entities
    cdef TitleIndex titles
    cdef Groups title_words
    cdef bint is_format_1
    cdef const int32_t[::1] canonical  # for each entity, or for none

    # Of the last mention.
    cdef CandidateEntity* items
    cdef int count
    cdef int name  # the row of its very spelling, or -1
    cdef uint32_t links  # with any of its spellings
    cdef uint32_t word_ids[MOST_MENTION_WORDS]
    cdef int word_count

    cdef int find(self, const uint32_t* text, int length, CandidateEntity* items) except -1 nogil
    cdef int add_qualified(self, uint64_t key) noexcept nogil
    cdef void add_namesakes(self, int type) noexcept nogil
    cdef int closest_name(self, const uint32_t* text, int length) except -2 nogil

    cdef bint _is_plainly(self, int entity) noexcept nogil
    cdef void _join_redirects(self) noexcept nogil
    cdef int _add_names(self, int first, int end, int route) except -1 nogil
    cdef void _add_group(self, int group, int exact_name, int route, int most) noexcept nogil
    cdef int _add_shorter_names(self, int first, int end) except -1 nogil
    cdef int _add_last_resorts(self, const uint32_t* text, int first, int end) except -1 nogil
    cdef void _add_titles(self, int first, int end) noexcept nogil
    cdef int _rarest_word(self, int first, int end) noexcept nogil
    cdef CandidateEntity* _candidate(self, int entity, int route) noexcept nogil
    cdef int _words_in_title(self, int entity) noexcept nogil
