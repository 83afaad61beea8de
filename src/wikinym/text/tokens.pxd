cimport cython
from libc.stdint cimport uint32_t, uint64_t
from wikinym.text.traits cimport PUNCTUATION, SPACE, SYLLABLE, UNSPACED, Character, Token
from wikinym.text.memory cimport Buffer
from wikinym.text.word_set cimport WordSet

cdef enum:
    STANDS_ALONE = SPACE | PUNCTUATION | UNSPACED | SYLLABLE
    # Memory for tokens is made sure of once for this many characters.
    STRETCH = 4096

@cython.final
cdef class Tokens:
    # `items[-1]` and `items[count]` exist too: blank tokens that start a paragraph, so that loops may peek.
    cdef Token* items
    cdef readonly int count
    cdef const uint32_t* text
    cdef int length
    cdef Character* characters
    cdef WordSet abbreviations, sentence_starters
    cdef bint dotted_ordinals, case_sensitive
    cdef Buffer item_memory, text_memory

    cpdef int load(self, str text) except -1
    cdef int split(self, const uint32_t* text, int length) except -1 nogil
    cdef uint64_t folded_hash(self, int start, int end) noexcept nogil
    cdef uint32_t flags_of(self, int first, int end) noexcept nogil
    cdef bint has_diacritics(self) noexcept nogil
    cdef bint is_starter(self, int index) noexcept nogil
    cdef uint64_t initials(self, int first, int end) noexcept nogil
    cdef int first_ending_after(self, int offset) noexcept nogil
    cdef uint64_t exact_key(self, int first, int end) noexcept nogil
    cdef uint64_t folded_key(self, int first, int end) noexcept nogil

    cdef inline uint32_t _code(self, int at) noexcept nogil
    cdef inline uint32_t _kind(self, int at) noexcept nogil
    cdef int _cut(self) except -1 nogil
    cdef bint _is_inside_number(self, int at) except -1 nogil
    cdef void _assemble(self, int pieces) noexcept nogil
    cdef inline void _note_capitals(self, Token* token) noexcept nogil
    cdef int _count(self, Token* token, uint32_t kind) noexcept nogil
    cdef Token* _read_dots(self, Token* token, Token* piece) noexcept nogil
    cdef void _append_letter(self, Token* token, Token* piece) noexcept nogil
    cdef void _mark_sentences(self) noexcept nogil
    cdef bint _ends_sentence(self, int terminal, int following) noexcept nogil

cdef int copy_text(str text, Buffer memory, Py_ssize_t offset) except -1
