# cython: language_level=3
"""The names of the ranker's features, taken from their declaration in features.pxd."""

from collections.abc import Iterator
from typing import Any

import cython
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.linking.ranking import features as records
from cython.cimports.wikinym.linking.ranking.forest import MOST_FEATURES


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
LEADS = tuple(name for name in FEATURE_NAMES if name.endswith(".lead"))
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
    column: cython.Py_ssize_t
    row: cython.p_float = cython.cast(cython.p_float, rows)
    end: cython.p_float = row + count * _WIDTH
    if count == 1:
        for number in range(_SUPPORT_COUNT):
            row[_SUPPORT_COLUMNS[number] + 1] = row[_SUPPORT_COLUMNS[number]]
        return
    # All columns are compared, since the processor does several at once where they lie side by side.
    best = cython.declare(cython.float[MOST_FEATURES])
    second = cython.declare(cython.float[MOST_FEATURES])
    for column in range(_WIDTH):
        best[column], second[column] = row[column], -1e9
    row += _WIDTH
    while row < end:
        for column in range(_WIDTH):
            second[column] = max(second[column], min(best[column], row[column]))
            best[column] = max(best[column], row[column])
        row += _WIDTH
    row = cython.cast(cython.p_float, rows)
    while row < end:
        for number in range(_SUPPORT_COUNT):
            column = _SUPPORT_COLUMNS[number]
            # The best row is measured against the second, and the others against the best.
            row[column + 1] = (row[column] - best[column]) + (best[column] - second[column]) * (
                row[column] == best[column]
            )
        row += _WIDTH
