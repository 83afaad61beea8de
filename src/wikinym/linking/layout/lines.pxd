cimport cython
from libc.stdint cimport int32_t, uint32_t
from wikinym.linking.layout.vocabulary cimport Vocabulary
from wikinym.text.memory cimport Buffer

# A line that is not blank.
cdef struct Line:
    int32_t start  # after its indent and its marks of quoting
    int32_t end  # before its trailing spaces
    int32_t width  # with the indent and the marks
    int32_t depth  # of quoting
    int32_t blanks  # lines before it
    bint has_gaps  # a tab or two spaces in a row
    bint has_wide_gaps  # a tab or three
    bint is_untidy  # marks of quoting or a lone carriage return stand between it and the line before
    # These tell of the break after it.
    bint is_closed  # by the end of a sentence
    bint runs_on  # the words on either side show that the sentence goes on
    bint is_full  # the next word would not have fitted
    bint is_soft

@cython.final
cdef class Lines:
    cdef Vocabulary vocabulary
    cdef str text
    cdef Line* items
    cdef int count
    cdef Buffer memory

    cdef int cut(self, str text) except -1
    cdef int _add(self, Py_ssize_t start, Py_ssize_t end, Line* line) except -1
    cdef bint _ends_sentence(self, const Line* line) except -1
    cdef Py_ssize_t word_end(self, Py_ssize_t start) except -1
    cdef Py_ssize_t word_start(self, Py_ssize_t end) except -1
    cdef bint starts_in_lower_case(self, const Line* line) except -1
    cdef bint ends_in_dash(self, const Line* line) except -1
    cdef bint ends_in_function_word(self, const Line* line) except -1
    cdef bint is_prose(self, const Line* line) except -1
    cdef bint is_row(self, const Line* line) except -1
    cdef uint32_t kinds(self, Py_ssize_t start, Py_ssize_t end) except? 0
    cdef int name_across(self, const Line* left, Py_ssize_t end, const Line* right, Py_ssize_t start) except -1

cdef Py_ssize_t next_break_or_gap(str text, Py_ssize_t start) noexcept
