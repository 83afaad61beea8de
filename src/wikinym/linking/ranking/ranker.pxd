cimport cython
from wikinym.linking.choices cimport Choice, ChoiceList
from wikinym.linking.ranking.features cimport Passage
from wikinym.linking.ranking.forest cimport Forest
from wikinym.linking.spans cimport Span, SpanList
from wikinym.text.memory cimport Buffer
from wikinym.text.tokens cimport Tokens

@cython.final
cdef class Ranker:
    cdef Tokens tokens
    cdef Passage passage
    cdef Forest forest
    cdef ChoiceList choices
    cdef Buffer row_memory
    cdef float* rows
    cdef int next_token

    cdef int rank(self, SpanList spans) except -1 nogil
    cdef list examples(self, SpanList spans)

    cdef int _read_passage(self, SpanList spans, int first) except -1 nogil
    cdef int _decide(self, int number, Span* span) except -1 nogil
    cdef void _explain(self, Choice* choice, int winner, int rival) noexcept nogil
