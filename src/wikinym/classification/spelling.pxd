cimport cython
from cpython.unicode cimport Py_UNICODE_TOLOWER

cdef enum:
    FEATURE_BITS = 20
    MOST_WORDS = 48
    # The kind of feature of a word that may say what the entity is. All views share it, and so learn it from each other.
    NOUN = 30
    NOUN_STEM = 29

# The shapes of words. A punctuation mark is its own shape.
cdef enum:
    LOWER = 1
    CAPITALISED
    UPPER
    INITIAL
    NUMBER
    YEAR
    MIXED
    ATTACHED
    CASELESS

cdef inline unsigned int mix(unsigned int first, unsigned int second) noexcept:
    cdef unsigned int mixed = (first * 0x01000193U + second + 1) * 0x2C1B3C6DU
    return mixed ^ (mixed >> 15)

cdef inline unsigned int folded(unsigned int code) noexcept:
    """In lower case, and with all digits alike."""
    if code >= 0x80:
        return Py_UNICODE_TOLOWER(code)
    return 0x30 if code - 0x30 < 10 else code | (code - 0x41 < 26) << 5

cdef unsigned int hash_text(str text, Py_ssize_t start, Py_ssize_t end) noexcept
cdef unsigned int shape_of(str text, Py_ssize_t start, Py_ssize_t end) except? 0
cdef Py_ssize_t token_end(str text, Py_ssize_t start, Py_ssize_t limit) noexcept
cdef Py_ssize_t token_start(str text, Py_ssize_t end) noexcept
cdef Py_ssize_t qualifier_start(str title)

@cython.final
cdef class Words:
    cdef int count
    cdef Py_ssize_t[MOST_WORDS] ends
    cdef unsigned int[MOST_WORDS] words
    cdef unsigned int[MOST_WORDS] shapes

    cdef void read(self, str text, Py_ssize_t start, Py_ssize_t limit)

@cython.final
cdef class FeatureRows:
    cdef int[::1] offsets
    cdef int[::1] values
    cdef Py_ssize_t rows
    cdef Py_ssize_t size

    cdef int add(self, unsigned int kind, unsigned int value) except -1
    cdef int add_noun(self, str text, Py_ssize_t start, Py_ssize_t end) except -1
    cdef void end_row(self)
