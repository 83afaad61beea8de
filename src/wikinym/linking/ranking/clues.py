# cython: language_level=3
"""A table of the words or entities of a passage, made for a million quick look-ups a second and more."""

import cython
from cython.cimports.wikinym.linking.ranking import clues as records
from cython.cimports.wikinym.text.memory import Buffer


class Clues:
    def __init__(self) -> None:
        self.memory = Buffer()

    def clear(self, expected: cython.int) -> cython.int:
        size: cython.int = 256
        while size < 6 * expected and size < 1 << 14:
            size *= 2
        self.mask = size - 1
        self.slots = cython.cast(cython.pointer[records.Clue], self.memory.zeroed(size * cython.sizeof(records.Clue)))
        self.slots[0].id = 1  # which belongs elsewhere, so that the empty places of a profile match nothing
        return 0
