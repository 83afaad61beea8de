cimport cython
from wikinym.kb.entities cimport EntityTable
from wikinym.linking.choices cimport Choice, ChoiceList
from wikinym.linking.ranking.forest cimport Forest
from wikinym.linking.ranking.passage cimport Passage
from wikinym.linking.ranking.rivals cimport Rivals
from wikinym.linking.spans cimport Span, SpanList
from wikinym.text.tokens cimport Tokens

@cython.final
cdef class Ranker:
    cdef Tokens tokens
    cdef EntityTable entities
    cdef Passage passage
    cdef Rivals rivals
    cdef Forest forest
    cdef ChoiceList choices
    cdef bint is_trained, weighs_fuller_names, sets_types
    cdef float identified_factor
    cdef const float[::1] type_odds
    cdef const unsigned char[::1] reasons  # of each feature
    cdef int next_token

    cdef int rank(self, SpanList spans, bint given) except -1 nogil
    cdef list examples(self, SpanList spans, object wanted)

    cdef int _read_passage(self, SpanList spans, int first) except -1 nogil
    cdef int _decide(self, SpanList spans, Span* span, bint given) except -1 nogil
    cdef float _weigh(self, float* probabilities, bint given) noexcept nogil
    cdef float _steer(self, SpanList spans, const Span* span, float* probabilities, float none) noexcept nogil
    cdef int _likeliest_type(self, SpanList spans, const Span* span, const float* probabilities, float none) noexcept nogil
    cdef int _type_as(self, const Span* span, int entity, float* shares) noexcept nogil
    cdef bint _is_untyped_name(self, int entity) noexcept nogil
    cdef bint _agrees(self, int type, int entity) noexcept nogil
    cdef int _note_choices(self, Span* span, float* probabilities, int winner) except -1 nogil
    cdef void _follow_fuller_names(self, SpanList spans) noexcept nogil
    cdef void _explain(self, Choice* choice, int winner, int rival) noexcept nogil
