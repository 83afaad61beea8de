# cython: language_level=3
"""A list of words from a language file, made for asking about every token of a text."""

from collections.abc import Iterable

import cython
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.wikinym.text.hashing import mix, slot_by_key
from cython.cimports.wikinym.text.memory import Buffer

from wikinym.languages import Language
from wikinym.text.folding import folding_of


class WordSet:
    def __init__(self, words: Iterable[str], language: Language | None = None) -> None:
        folding = folding_of(language or Language())
        keys = {mix(0, folding.hash(word)) for word in words}
        # So sparse that the processor seldom guesses wrong about a word that is not in it.
        self.size, self.memory = 16 * len(keys) + 1, Buffer()
        self.slots = cython.cast(cython.pointer[uint64_t], self.memory.zeroed(8 * self.size))
        for key in keys:
            self.slots[slot_by_key(self.slots, self.size, 8, key)] = key

    def has(self, word: uint64_t) -> cython.bint:
        """Whether the word with this folded hash is among them."""
        return self.slots[slot_by_key(self.slots, self.size, 8, mix(0, word))] != 0
