# cython: language_level=3
"""The links that stand around each link of an article, as rows for `add_to_profiles`."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.wikinym.kb.profiles import entity_id

# An observation: the entity, the article's subject, and two links on each side.
_WIDTH = cython.declare(cython.int, 6)
# The first links of an article describe its subject, in this many observations.
_LEAD_ROWS = cython.declare(cython.int, 6)


def links_around(link_array: Any, article_entity: Any, first: cython.int, end: cython.int) -> Any:
    """The observations of the entities from `first` to `end`, which they count from 0.

    `links.py` says what a link is. All must lead to entities.
    """
    links = cython.declare(cython.const[int64_t][::1], link_array)
    subjects = cython.declare(cython.const[cython.int][::1], article_entity)
    result = np.zeros((2 * links.shape[0], _WIDTH), np.uint32)
    rows: uint32_t[:, ::1] = result
    count: cython.Py_ssize_t = 0
    start: cython.Py_ssize_t = 0
    stop: cython.Py_ssize_t
    link: cython.Py_ssize_t
    column: cython.Py_ssize_t
    for stop in range(1, links.shape[0] + 1):
        run: uint32_t = cython.cast(uint32_t, links[start])
        if stop < links.shape[0] and cython.cast(uint32_t, links[stop]) == run:
            continue
        subject: cython.int = subjects[run >> 1]
        for link in range(start, stop):
            entity: cython.int = links[link] >> 32
            if first <= entity < end:
                rows[count, 0], rows[count, 1] = entity - first, entity_id(subject) if subject >= 0 else 0
                for column in range(2, _WIDTH):
                    other: cython.Py_ssize_t = link + column - (4 if column < 4 else 3)
                    if start <= other < stop and links[other] >> 32 != entity:
                        rows[count, column] = entity_id(links[other] >> 32)
                count += 1
        if first <= subject < end:
            for link in range(min(stop - start, _LEAD_ROWS * (_WIDTH - 1))):
                column = 1 + link % (_WIDTH - 1)
                count += column == 1
                rows[count - 1, 0], rows[count - 1, column] = subject - first, entity_id(links[start + link] >> 32)
        start = stop
    return result[:count]
