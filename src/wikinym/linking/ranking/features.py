# cython: language_level=3
"""The names of the ranker's features, taken from their declaration in features.pxd."""

from collections.abc import Iterator
from typing import Any

import cython
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.linking.ranking import features as records


def _paths(fields: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, field in fields.items():
        if isinstance(field, dict):
            yield from _paths(field, f"{prefix}{name}.")
        else:
            yield prefix + name


def _fields() -> dict[str, Any]:
    row = cython.declare(records.Features)
    memset(cython.address(row), 0, cython.sizeof(row))
    return row


# In the order in which they lie in a row of floats.
FEATURE_NAMES = tuple(_paths(_fields()))
SUPPORTS = tuple(name for name in FEATURE_NAMES if name.endswith((".value", ".lead")))
PROFILE_WORD_FEATURES = tuple(
    name for name in FEATURE_NAMES if name.startswith(("context_words.anywhere.", "context_words.near."))
)

_WIDTH = cython.declare(cython.int, len(FEATURE_NAMES))
_SUPPORT_COUNT = cython.declare(cython.int, len(SUPPORTS) // 2)
_SUPPORT_COLUMNS = cython.declare(cython.int[64])
for _number in range(_SUPPORT_COUNT):
    _SUPPORT_COLUMNS[_number] = FEATURE_NAMES.index(SUPPORTS[2 * _number])


def add_leads(rows: cython.pointer[records.Features], count: cython.int) -> cython.void:
    """Set each support's lead over the best of the other rows. Without a rival, that is its value."""
    number: cython.int
    row: cython.int
    for number in range(_SUPPORT_COUNT):
        column: cython.p_float = cython.cast(cython.p_float, rows) + _SUPPORT_COLUMNS[number]
        best: cython.float = column[0]
        if count == 1:
            column[1] = best
            continue
        second: cython.float = -1e9
        for row in range(1, count):
            value: cython.float = column[row * _WIDTH]
            second = max(second, min(best, value))
            best = max(best, value)
        for row in range(count):
            value = column[row * _WIDTH]
            column[row * _WIDTH + 1] = value - (second if value == best else best)
