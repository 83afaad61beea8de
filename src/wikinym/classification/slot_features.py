# cython: language_level=3
"""Hashed features of the titles that hold an entity's title, as "Rivers of Peru" holds "Peru".

The first feature of a row stands for the entity that has the longer title, whose class is added to it before use.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.wikinym.classification.spelling import (
    CAPITALISED,
    CASELESS,
    INITIAL,
    LOWER,
    UPPER,
    FeatureRows,
    Words,
    hash_text,
    mix,
    qualifier_start,
    token_start,
)

from wikinym.kb.lookup import Lookup


def slot_features(titles: list[str], entities: Lookup, of_categories: cython.bint) -> tuple[Any, ...]:
    """For each entity that ends, starts or qualifies one of the titles: its features, itself, and the title's row."""
    rows: FeatureRows = FeatureRows(3 * len(titles))
    found: cython.int[:, ::1] = np.empty((3 * len(titles), 2), np.int32)
    tokens: Words = Words()
    row: cython.Py_ssize_t
    index: cython.int
    for row in range(len(titles)):
        title: str = titles[row]
        length: cython.Py_ssize_t = qualifier_start(title)
        tokens.read(title, 0, length)
        if not tokens.count:
            continue
        last: cython.int = tokens.count - 1
        if length < len(title) and _may_start_name(title, length + 2):
            entity = entities.get(title[length + 2 : len(title) - 1])
            if entity is not None:
                found[rows.rows, 0], found[rows.rows, 1] = entity, row
                _add_slot(rows, mix(of_categories, 1), 0, tokens.words[0], 0)
        for index in range(1, tokens.count):
            start: cython.Py_ssize_t = token_start(title, tokens.ends[index])
            # A person's surname says nothing of the firm or the town that is spelt like it.
            if not of_categories and tokens.shapes[index - 1] in (CAPITALISED, INITIAL, ord(".")):
                continue
            if tokens.shapes[index] in (CAPITALISED, UPPER, CASELESS) and title[start - 1] != "-":
                entity = entities.get(title[start:length])
                if entity is not None:
                    found[rows.rows, 0], found[rows.rows, 1] = entity, row
                    beside: cython.uint = tokens.shapes[index - 1]
                    beside = beside if beside == CAPITALISED else tokens.words[index - 1]
                    _add_slot(rows, mix(of_categories, 2), beside, tokens.words[0], hash_text(title, 0, start))
                    break
        for index in range(last - 1, -1, -1):
            end: cython.Py_ssize_t = tokens.ends[index]
            if tokens.shapes[index] in (CAPITALISED, UPPER) and title[end] == " ":
                entity = entities.get(title[:end])
                if entity is not None:
                    found[rows.rows, 0], found[rows.rows, 1] = entity, row
                    following: cython.uint = tokens.shapes[index + 1]
                    following = tokens.words[index + 1] if following == LOWER else following
                    _add_slot(rows, mix(of_categories, 3), following, tokens.words[index + 1], tokens.words[last])
                    break
    offsets, features = rows.arrays()
    return offsets[: rows.rows + 1], features, *np.asarray(found)[: rows.rows].T


@cython.cfunc
def _may_start_name(title: str, start: cython.Py_ssize_t) -> cython.bint:
    character: cython.Py_UCS4 = title[start]
    return not character.islower()


@cython.cfunc
def _add_slot(
    rows: FeatureRows, place: cython.uint, beside: cython.uint, word: cython.uint, rest: cython.uint
) -> cython.void:
    rows.add(80, mix(place, beside))
    rows.add(81, place)
    rows.add(82, mix(place, beside))
    rows.add(83, mix(place, word))
    rows.add(84, mix(place, rest))
    rows.end_row()
