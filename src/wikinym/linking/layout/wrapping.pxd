cimport cython
from wikinym.linking.layout.edits cimport Edits
from wikinym.linking.layout.lines cimport Line, Lines

@cython.final
cdef class Unwrapper:
    cdef Lines lines
    cdef str text, markup
    # Blank lines that stand between all lines of a paragraph: 1 in a double-spaced text.
    cdef int spacing
    # The width at which the text is wrapped, or 0, and the share of it that a full line reaches with the next word.
    cdef int column
    cdef float fill

    cdef Edits edits(self, str text, str markup)
    cdef int _read_breaks(self) except -1
    cdef int _measure(self) except -1
    cdef int _with_next_word(self, const Line* line) except -1
    cdef bint _is_full(self, int index) except -1
    cdef bint _fills(self, const Line* line, int width) except -1
    cdef bint _is_adjacent(self, const Line* line) noexcept
    cdef bint _may_be_wrapped(self, const Line* line) except -1
    cdef bint _starts_item(self, const Line* line) except -1
    cdef bint _is_paragraph(self, int first, int last) except -1
    cdef bint _is_soft(self, int index, bint in_paragraph) except -1
    cdef bint _opens_sentence(self, const Line* line, bint in_doubt) except -1
    cdef bint _splits_name(self, int index) except -1
    cdef int _edit_gaps(self, int index, Edits edits) except -1
    cdef int _edit_break(self, const Line* line, Edits edits) except -1
