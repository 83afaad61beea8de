# cython: language_level=3
"""A growing array of characters, which may also hold the values of `codes.pxd`."""

from array import array

import cython
from cython.cimports.cpython.unicode import PyUnicode_4BYTE_KIND, PyUnicode_AsUCS4, PyUnicode_FromKindAndData
from cython.cimports.wikinym.wikitext.codes import COMMENT, FIRST_NODE, KIND_SHIFT, LENGTH_MASK


@cython.final
@cython.cclass
class Buffer:
    def __init__(self) -> None:
        self.chars: cython.Py_UCS4[::1] = array("I", [0]) * 1024
        self.length: cython.Py_ssize_t = 0

    def reserve(self, extra: cython.Py_ssize_t) -> cython.int:
        return self._grow(2 * (self.length + extra)) if self.length + extra >= self.chars.shape[0] else 0

    def _grow(self, capacity: cython.Py_ssize_t) -> cython.int:
        larger: cython.Py_UCS4[::1] = array("I", [0]) * capacity
        larger[: self.length] = self.chars[: self.length]
        self.chars = larger
        return 0

    def add(self, char: cython.Py_UCS4) -> cython.int:
        self.reserve(1)
        self.chars[self.length] = char
        self.length += 1
        return 0

    def add_text(self, text: str) -> cython.int:
        self.reserve(len(text))
        PyUnicode_AsUCS4(text, cython.address(self.chars[self.length]), len(text), 0)
        self.length += len(text)
        return 0

    def add_copy(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.int:
        self.reserve(end - start)
        position: cython.Py_ssize_t
        for position in range(start, end):
            self.chars[self.length + position - start] = self.chars[position]
        self.length += end - start
        return 0

    def text(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> str:
        """A stretch that is known to hold only characters."""
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, cython.address(self.chars[start]), end - start)

    def plain_text(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> str | None:
        """A stretch without its comments, or None if it holds any other construct."""
        pieces: list[str] | None = None
        position: cython.Py_ssize_t = start
        while position < end:
            code: cython.uint = self.chars[position]
            if code < FIRST_NODE:
                position += 1
                continue
            if code >> KIND_SHIFT != COMMENT:
                return None
            pieces = pieces or []
            pieces.append(self.text(start, position))
            start = position = min(end, position + (code & LENGTH_MASK))
        return self.text(start, end) if pieces is None else "".join(pieces) + self.text(start, end)

    def find(self, wanted: cython.Py_UCS4, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Where a character first stands outside every construct, or `end`."""
        while start < end:
            code: cython.uint = self.chars[start]
            if code == wanted:
                return start
            if code < FIRST_NODE:
                start += 1
            else:
                start += code & LENGTH_MASK
        return end

    def skip_blanks(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Where the white space and comments at the start of a stretch end."""
        while start < end:
            code: cython.uint = self.chars[start]
            if code >> KIND_SHIFT == COMMENT:
                start += code & LENGTH_MASK
            elif self.chars[start] in " \t\r\n":
                start += 1
            else:
                return start
        return end

    def trim_blanks(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Where the white space and comments at the end of a stretch start."""
        last: cython.Py_ssize_t = start
        while start < end:
            code: cython.uint = self.chars[start]
            blank: cython.bint = code >> KIND_SHIFT == COMMENT or self.chars[start] in " \t\r\n"
            start += 1 if code < FIRST_NODE else code & LENGTH_MASK
            if not blank:
                last = start
        return min(last, end)

    def has(self, text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
        """Whether a stretch starts with `text`."""
        if end - start < len(text):
            return False
        offset: cython.Py_ssize_t
        for offset in range(len(text)):  # noqa: SIM110 (a generator would not compile to a plain loop)
            if self.chars[start + offset] != text[offset]:
                return False
        return True
