# cython: language_level=3
# mypy: disable-error-code="valid-type"
"""Hashed features of titles and pages. Each function returns the offsets and values of an Arrow list array."""

from collections.abc import Sequence
from typing import Any

import cython
import numpy as np
from cython.cimports.wikinym.classification.spelling import (
    CAPITALISED,
    FEATURE_BITS,
    LOWER,
    FeatureRows,
    Words,
    hash_text,
    mix,
    qualifier_start,
    token_start,
)

# With room at the end, since the class of a neighbouring link is added to the feature that stands for it.
FEATURE_COUNT = (1 << FEATURE_BITS) + 8
WORD_CASE_SLOTS = 1 << 23

_WORD_CASE_MASK = cython.declare(cython.uint, WORD_CASE_SLOTS - 1)


def word_slots(words: Sequence[str]) -> Any:
    """Where each word, in any case, has its place in a table of WORD_CASE_SLOTS."""
    slots: cython.int[::1] = np.empty(len(words), np.int32)
    row: cython.Py_ssize_t
    for row in range(len(words)):
        word: str = words[row]
        slots[row] = hash_text(word, 0, len(word)) & _WORD_CASE_MASK
    return np.asarray(slots)


def title_features(titles: Sequence[str], word_cases: cython.const[cython.uchar][::1]) -> tuple[Any, Any]:
    """`word_cases` grades each word, at its slot, by how it is written in running text."""
    rows: FeatureRows = FeatureRows(len(titles))
    tokens: Words = Words()
    title: str
    length: cython.Py_ssize_t
    index: cython.int
    for title in titles:
        length = qualifier_start(title)
        tokens.read(title, 0, length)
        if tokens.count:
            _add_title_words(rows, tokens, title)
            _add_title_spelling(rows, tokens, title, word_cases)
        tokens.read(title, length + 2, len(title) - 1)
        if tokens.count:
            for index in range(tokens.count):
                rows.add(1, tokens.words[index])
            rows.add(2, tokens.words[tokens.count - 1])
            rows.add_noun(title, length + 2, tokens.ends[0])
            rows.add(3, mix(tokens.shapes[0], tokens.shapes[tokens.count - 1]))
        rows.end_row()
    return rows.arrays()


@cython.cfunc
def _add_title_words(rows: FeatureRows, tokens: Words, title: str) -> cython.void:
    last: cython.int = tokens.count - 1
    index: cython.int
    if last == 0:
        rows.add(10, tokens.words[0])
        return
    rows.add(11, tokens.words[0])
    if tokens.shapes[1] == LOWER:
        rows.add_noun(title, 0, tokens.ends[0])
    if tokens.shapes[last] == LOWER:
        rows.add_noun(title, token_start(title, tokens.ends[last]), tokens.ends[last])
    rows.add(12, mix(tokens.words[last], tokens.shapes[last]))
    for index in range(tokens.count):
        rows.add(10, tokens.words[index])
        if index and tokens.shapes[index] == LOWER and index < last:
            # The word before a preposition is the head of "College of Arms".
            rows.add(13, mix(tokens.words[index - 1], tokens.words[index]))
        if index and tokens.shapes[index] == ord(","):
            rows.add(14, tokens.words[index - 1])
            rows.add(15, tokens.words[last])
    if last > 1:
        rows.add(16, mix(tokens.words[0], tokens.words[1]))
        rows.add(17, mix(tokens.words[last - 1], tokens.words[last]))


@cython.cfunc
def _add_title_spelling(
    rows: FeatureRows, tokens: Words, title: str, word_cases: cython.const[cython.uchar][::1]
) -> cython.void:
    last: cython.int = tokens.count - 1
    size: cython.uint = min(tokens.count, 3)
    # A title in Latin letters stands out on a wiki that has another script.
    shapes: cython.uint = ord(title[0]) < 0x250
    cases: cython.uint = 0
    index: cython.int
    for index in range(min(tokens.count, 6)):
        shapes = mix(shapes, tokens.shapes[index])
        if index < 4:
            cases = mix(mix(cases, tokens.shapes[index]), word_cases[tokens.words[index] & _WORD_CASE_MASK] >> 2)
    rows.add(20, shapes)
    rows.add(21, cases)
    rows.add(22, mix(size, word_cases[tokens.words[0] & _WORD_CASE_MASK]))
    rows.add(23, mix(mix(size, tokens.shapes[last]), word_cases[tokens.words[last] & _WORD_CASE_MASK]))
    for index in range(2, 5):
        rows.add(24, mix(last == 0, hash_text(title, max(0, tokens.ends[last] - index), tokens.ends[last])))
    rows.add(25, hash_text(title, 0, min(3, tokens.ends[last])))
    if last:
        rows.add(26, hash_text(title, max(0, tokens.ends[0] - 3), tokens.ends[0]))


def page_features(
    first_sentences: list[str],
    head_nouns: list[str],
    infoboxes: list[str],
    categories: list[list[str]],
    templates: list[list[str]],
) -> tuple[Any, Any]:
    rows: FeatureRows = FeatureRows(len(first_sentences))
    tokens: Words = Words()
    name: str
    row: cython.Py_ssize_t
    index: cython.int
    for row in range(len(first_sentences)):
        name = head_nouns[row]
        rows.add_noun(name, 0, len(name))
        rows.add(31, hash_text(name, max(0, len(name) - 4), len(name)))
        name = infoboxes[row]
        rows.add(32, hash_text(name, 0, len(name)))
        tokens.read(name, 0, len(name))
        for index in range(tokens.count):
            rows.add(33, tokens.words[index])
        name = first_sentences[row]
        tokens.read(name, 0, len(name))
        for index in range(min(tokens.count, 30)):
            rows.add(34 if index else 35, tokens.words[index])
            if index and tokens.shapes[index - 1] != CAPITALISED and tokens.shapes[index] != CAPITALISED:
                rows.add(36, mix(tokens.words[index - 1], tokens.words[index]))
        for name in categories[row][:20]:
            rows.add(37, hash_text(name, 0, len(name)))
            tokens.read(name, 0, len(name))
            for index in range(tokens.count):
                if index == 0 or index == tokens.count - 1 or tokens.shapes[index] != CAPITALISED:
                    rows.add(38, mix(tokens.words[index], index == tokens.count - 1))
        for name in templates[row][:20]:
            rows.add(39, hash_text(name, 0, len(name)))
        rows.end_row()
    return rows.arrays()
