# cython: language_level=3
"""A filter that tells where in a text a name of several tokens may start, in its very spelling.

The first two tokens of a name choose a word of the filter. They set a bit of it, together with the third if there is
one. So a token costs one read of memory, and no branch that depends on it.
"""

from typing import Any

import cython
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.wikinym.kb.lookup import StringTable
from cython.cimports.wikinym.text.hashing import home_slot, mix, prefetch
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens
from cython.cimports.wikinym.text.traits import DASH, Token

# About one token in fifteen then passes by chance.
NAMES_PER_WORD = 3


class Openings:
    def __init__(self, words: Any) -> None:
        self.words = words
        self.memory = Buffer()

    def find(self, tokens: Tokens) -> cython.int:
        """Put the tokens that pass into `found`, and return their number."""
        found = cython.cast(cython.p_int, self.memory.reserve(tokens.count * cython.sizeof(cython.int)))
        words = cython.address(self.words[0])
        size: uint64_t = self.words.shape[0]
        items: cython.pointer[Token] = tokens.items
        pairs = cython.declare(uint64_t[256])
        count: cython.int = 0
        first: cython.int
        index: cython.int
        for first in range(0, tokens.count - 1, 256):
            end: cython.int = min(first + 256, tokens.count - 1)
            for index in range(first, end):
                pairs[index - first] = _pair(items + index)
                prefetch(words + home_slot(pairs[index - first], size))
            for index in range(first, end):
                pair: uint64_t = pairs[index - first]
                found[count] = index
                count += words[home_slot(pair, size)] & (_bit(pair, 0) | _bit(pair, items[index + 2].exact)) != 0
        self.found = found
        return count


def mark_openings(table: Any, tokens: Tokens, names: StringTable) -> None:
    words: uint64_t[::1] = table
    row: cython.Py_ssize_t
    for row in range(len(names)):
        tokens.load(names.get(row))
        length: cython.int = tokens.count
        while tokens.items[length - 1].flags & DASH:
            length -= 1
        if length > 1:
            pair: uint64_t = _pair(tokens.items)
            words[home_slot(pair, words.shape[0])] |= _bit(pair, tokens.items[2].exact if length > 2 else 0)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _pair(first: cython.pointer[Token]) -> uint64_t:
    return mix(first.exact * cython.cast(uint64_t, 0x2545F4914F6CDD1D), (first + 1).exact)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _bit(pair: uint64_t, third: uint64_t) -> uint64_t:
    return cython.cast(uint64_t, 1) << ((pair + third * cython.cast(uint64_t, 0x2545F4914F6CDD1D)) >> 58)
