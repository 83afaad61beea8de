# cython: language_level=3
"""Finds the few places where a pass has work to do. On clean prose, this is all that a pass costs."""

import re
from typing import Any

import cython
from cython.cimports.libc.stdint import uint8_t, uint32_t
from cython.cimports.wikinym.linking.layout.scanner import CHARACTERS
from cython.cimports.wikinym.linking.layout.signs import PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ, code_at

ANY = "\0-\U00010000"
_RANGE = re.compile(r"(.)(?:-(.))?", re.DOTALL)


class Scanner:
    def __init__(self, pairs: list[tuple[str, str]]) -> None:
        """Up to eight kinds of pairs of characters. Each side is written as between the brackets of a pattern."""
        self.starts: Any
        self.ends: Any
        bit: cython.int
        for bit, (first, second) in enumerate(pairs):
            _mark(self.starts, first, 1 << bit)
            _mark(self.ends, second, 1 << bit)

    def next(self, text: str, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The second character of the next pair, or else the end of the text. Before the text stands a space."""
        data: cython.p_void = PyUnicode_DATA(text)
        width: cython.int = PyUnicode_KIND(text)
        starts: cython.pointer[uint8_t] = self.starts
        ends: cython.pointer[uint8_t] = self.ends
        code: uint32_t = code_at(text, start - 1)
        started: uint8_t = starts[min(code, CHARACTERS - 1)]
        at: cython.Py_ssize_t
        for at in range(start, len(text)):
            code = PyUnicode_READ(width, data, at)
            code = min(code, CHARACTERS - 1)
            if started & ends[code]:
                return at
            started = starts[code]
        return len(text)


@cython.cfunc
def _mark(table: cython.pointer[uint8_t], characters: str, bit: uint8_t) -> cython.int:
    code: cython.int
    for first, last in _RANGE.findall(characters):
        for code in range(ord(first), ord(last or first) + 1):
            table[code] |= bit
    return 0
