# cython: language_level=3
# mypy: disable-error-code="attr-defined"
"""What the word on either side of a name says of its type, as the wiki's own sure mentions show it."""

import cython
from cython.cimports.libc.math import logf
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.wikinym.corpus.marks import LABELLED, Mark
from cython.cimports.wikinym.corpus.surroundings import MOST_MENTIONS
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.tokens import Tokens

# A word says little until it has been seen well over this many times.
_SMOOTHING = cython.declare(cython.float, 8)


class Surroundings:
    def __init__(self) -> None:
        self.counts, self.mentions = KeyTable(), [0, 0, 0, 0, 0]
        self.counts.clear(2 * MOST_MENTIONS)

    def learn(self, tokens: Tokens, marks: cython.pointer[cython.const[Mark]]) -> cython.void:
        """Count the words beside the mentions of the text that the tokens hold."""
        index: cython.int
        for index in range(tokens.count):
            mark: Mark = marks[index]
            if mark.end and mark.type and mark.state == LABELLED and self.mentions[0] < MOST_MENTIONS:
                type: cython.int
                for type in (0, mark.type):
                    self.mentions[type] += 1
                    self.counts.at(mix(self._key(tokens, index - 1, False), type))[0] += 1
                    self.counts.at(mix(self._key(tokens, mark.end, True), type))[0] += 1

    def fit(self, tokens: Tokens, first: cython.int, end: cython.int, type: cython.int) -> cython.float:
        """The log of how much likelier the words beside these tokens are for this type than for any name."""
        if not type or not self.mentions[type]:
            return 0
        expected: cython.float = cython.cast(cython.float, self.mentions[type]) / self.mentions[0]
        ratio: cython.float = 1
        key: uint64_t
        for key in (self._key(tokens, first - 1, False), self._key(tokens, end, True)):
            share: cython.float = self.counts.get(mix(key, type)) + _SMOOTHING * expected
            ratio *= share / (self.counts.get(mix(key, 0)) + _SMOOTHING) / expected
        return logf(ratio)

    def _key(self, tokens: Tokens, index: cython.int, is_after: cython.bint) -> uint64_t:
        token: cython.pointer[traits.Token] = tokens.items + index
        if tokens.items[index + (not is_after)].flags & traits.SENTENCE_START:
            return mix(is_after, 0)
        return mix(is_after, 1 if token.flags & traits.DIGIT else token.folded)
