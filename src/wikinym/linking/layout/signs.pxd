# What the passes ask about single characters. Declarations only.

from libc.stdint cimport uint32_t
from wikinym.text.characters cimport character_table, describe

cdef extern from "Python.h":
    int PyUnicode_KIND(object text)
    void* PyUnicode_DATA(object text)
    uint32_t PyUnicode_READ(int width, const void* data, Py_ssize_t at)

cdef inline Py_UCS4 code_at(str text, Py_ssize_t at) noexcept:
    """Before and after the text there are spaces."""
    return PyUnicode_READ(PyUnicode_KIND(text), PyUnicode_DATA(text), at) if 0 <= at < len(text) else 32

cdef inline uint32_t kind_at(str text, Py_ssize_t at) except 0:
    """The character's flags, as in `traits`."""
    cdef uint32_t code = code_at(text, at)
    if not character_table()[code].flags:
        describe(code)
    return character_table()[code].flags

cdef inline bint is_hyphen(Py_UCS4 code) noexcept:
    """Also the soft hyphen, the Armenian one, and the sign that OCR programs put for a hyphen at a line's end."""
    return code in "-\u2010\u00ad\u058a¬"
