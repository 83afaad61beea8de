cimport cython
from libc.stdint cimport uint32_t
from wikinym.kb.entities cimport EntityTable
from wikinym.kb.words cimport WordIndex
from wikinym.linking.choices cimport ChoiceList
from wikinym.linking.dictionary cimport Dictionary
from wikinym.linking.genders cimport Genders
from wikinym.linking.mentions cimport MentionMaker
from wikinym.linking.own_entities.index cimport OwnEntities
from wikinym.linking.own_entities.matching cimport OwnNames
from wikinym.linking.partial_names cimport PartialNames
from wikinym.linking.ranking.ranker cimport Ranker
from wikinym.linking.references.resolver cimport Resolver
from wikinym.linking.spans cimport SpanList
from wikinym.linking.steering cimport Steering
from wikinym.linking.tagging.survey cimport Survey
from wikinym.linking.tagging.tagger cimport Tagger
from wikinym.linking.taught.steps cimport Steps
from wikinym.linking.word_forms cimport WordForms
from wikinym.spotting.spotter cimport Spotter
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

@cython.final
cdef class Engine:
    cdef Tokens tokens
    cdef WordIndex words
    cdef Spotter spotter
    cdef EntityTable entities
    cdef Dictionary dictionary
    cdef Genders genders
    cdef PartialNames partial_names
    cdef WordForms word_forms
    cdef Tagger tagger
    cdef Ranker ranker
    # The steps of a user's model, and the survey that they read. Both are None without one.
    cdef Steps taught
    cdef Survey survey
    cdef object kb
    cdef OwnEntities own
    cdef OwnNames own_names
    # Made when references are first asked for.
    cdef Resolver resolver
    cdef ChoiceList choices
    cdef Steering steering
    cdef MentionMaker maker
    cdef bint dictionary_only, tags, ranks

    # The options of the current call.
    cdef bint concepts, references

    cdef SpanList certain, spans, extra, spare, results
    cdef Buffer text_memory, bounds_memory

    cdef int _read(self, const uint32_t* text, int length) except -1 nogil
    cdef int _find(self) except -1 nogil
    cdef int _find_taught(self) except -1 nogil
    cdef int _add_from_dictionary(self, bint uncased) except -1 nogil
    cdef bint _missed_a_plain_name(self) noexcept nogil
    cdef int _link_given(self, const unsigned char* types) except -1 nogil
    cdef int _link_by_dictionary(self) except -1 nogil
    cdef int _finish(self, bint given) except -1 nogil
    cdef int _rank_among_others(self) except -1 nogil
    cdef int _fill_gaps(self) except -1 nogil
    cdef int _set_options(self, object options, double default_threshold) except -1
