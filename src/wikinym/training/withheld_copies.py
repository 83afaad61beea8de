"""Whole copies of the statistics without the withheld articles, for the time of training.

A process can also patch a private map of its own. In a large index the patches touch a gigabyte or two of pages,
which every worker would then hold. The copies are shared.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from wikinym.kb.arrays import array_path
from wikinym.kb.draft import Draft
from wikinym.kb.store import WITHHELD_COPY
from wikinym.kb.writing import array_writer

_BLOCK = 1 << 22


@contextmanager
def withheld_copies(draft: Draft) -> Iterator[None]:
    names = _write_copies(draft)
    yield
    for name in names:
        array_path(draft.folder, name + WITHHELD_COPY).unlink()


def _write_copies(draft: Draft) -> list[str]:
    kb = draft.kb()
    names = kb.statistics()
    for name in names:
        whole, positions, values = (
            np.asarray(kb.array(name + part)) for part in ("", ".withheld_positions", ".withheld_values")
        )
        blocks = positions // _BLOCK
        with array_writer(draft.folder, name + WITHHELD_COPY, whole.dtype) as append:
            for number, start in enumerate(range(0, len(whole), _BLOCK)):
                block, inside = whole[start : start + _BLOCK].copy(), np.flatnonzero(blocks == number)
                block[positions[inside] - start] = values[inside]
                append(block)
    return names
