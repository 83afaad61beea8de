# cython: language_level=3
"""What features are made of: the hashes and shapes of the few words that each one looks at."""

from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.unicode import PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from cython.cimports.wikinym.classification import spelling as declared


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _stands_alone(character: cython.Py_UCS4) -> cython.bint:
    """Whether it is of a script that has no spaces between words: Thai to Myanmar, Khmer, kana or Han."""
    code: cython.uint = ord(character)
    return 0x0E00 <= code < 0x10A0 or 0x1780 <= code < 0x1800 or 0x2E80 <= code < 0xA000


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _joins(character: cython.Py_UCS4) -> cython.bint:
    """Whether it is part of a word. Accents and Indic vowel signs are, though they are not letters."""
    code: cython.uint = ord(character)
    if code < 0x80:
        return 0x61 <= code | 0x20 <= 0x7A or 0x30 <= code <= 0x39
    return 0x0300 <= code < 0x0370 or 0x0900 <= code < 0x0E00 or (character.isalnum() and not _stands_alone(character))


def hash_text(text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.uint:
    value: cython.uint = 0
    position: cython.Py_ssize_t
    width, content = PyUnicode_KIND(text), PyUnicode_DATA(text)
    for position in range(max(start, 0), min(end, len(text))):
        value = value * 1000003 + declared.folded(PyUnicode_READ(width, content, position))
    return declared.mix(value, 0)


def shape_of(text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.uint:
    first: cython.Py_UCS4 = text[start]
    last: cython.Py_UCS4 = text[end - 1]
    if first.isdigit():
        return declared.MIXED if not last.isdigit() else declared.YEAR if end - start == 4 else declared.NUMBER
    if first.isupper():
        if end - start == 1:
            return declared.INITIAL
        return declared.UPPER if last.isupper() else declared.MIXED if last.isdigit() else declared.CAPITALISED
    if first.islower():
        # The "il" of "Kim Jong-il" and the "com" of "Amazon.com" are no words in lower case.
        return declared.ATTACHED if start and text[start - 1] in "-.'" else declared.LOWER
    return declared.CASELESS if first.isalpha() else ord(first)


def token_end(text: str, start: cython.Py_ssize_t, limit: cython.Py_ssize_t) -> cython.Py_ssize_t:
    width, content = PyUnicode_KIND(text), PyUnicode_DATA(text)
    end: cython.Py_ssize_t = start
    while end < limit and _joins(PyUnicode_READ(width, content, end)):
        end += 1
    return max(end, start + 1)


def token_start(text: str, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
    width, content = PyUnicode_KIND(text), PyUnicode_DATA(text)
    start: cython.Py_ssize_t = end
    while start > 0 and _joins(PyUnicode_READ(width, content, start - 1)):
        start -= 1
    return min(start, end - 1)


def qualifier_start(title: str) -> cython.Py_ssize_t:
    """Where " (film)" starts in a title that ends so, or else the title's length."""
    position: cython.Py_ssize_t = len(title) - 1
    if position > 0 and title[position] == ")":
        while position > 1:
            position -= 1
            if title[position] == "(" and title[position - 1] == " ":
                return position - 1
    return len(title)


class Words:
    """The first tokens of a stretch of text."""

    def read(self, text: str, start: cython.Py_ssize_t, limit: cython.Py_ssize_t) -> cython.void:
        end: cython.Py_ssize_t
        self.count = 0
        while start < limit and self.count < declared.MOST_WORDS:
            if text[start] == " ":
                start += 1
                continue
            end = token_end(text, start, limit)
            self.ends[self.count] = end  # type: ignore[attr-defined]
            self.words[self.count] = hash_text(text, start, end)  # type: ignore[attr-defined]
            self.shapes[self.count] = shape_of(text, start, end)  # type: ignore[attr-defined]
            self.count += 1
            start = end


class FeatureRows:
    """A growing list array of features. A feature is a row of the classifier's weights."""

    def __init__(self, row_count: int) -> None:
        self.offsets = np.zeros(row_count + 1, np.int32)
        self.values = np.empty(16 * row_count + 16, np.int32)
        self.rows = self.size = 0

    def add(self, kind: cython.uint, value: cython.uint) -> cython.int:
        """`kind` is any number that no other kind of feature has."""
        if self.size == self.values.shape[0]:
            self.values = np.resize(self.values, 2 * self.size)
        self.values[self.size] = declared.mix(value, kind) >> 32 - declared.FEATURE_BITS
        self.size += 1
        return 0

    def add_noun(self, text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.int:
        """A word that may say what the entity is. Its first letters stand for all its inflected forms."""
        self.add(declared.NOUN, hash_text(text, start, end))
        return self.add(declared.NOUN_STEM, hash_text(text, start, min(end, start + 5)))

    def end_row(self) -> cython.void:
        self.rows += 1
        self.offsets[self.rows] = self.size

    def arrays(self) -> tuple[Any, Any]:
        """The offsets and values, as Arrow takes them."""
        return np.asarray(self.offsets), np.asarray(self.values)[: self.size]
