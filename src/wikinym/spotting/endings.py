# cython: language_level=3
"""The endings that names take in a language: case suffixes, the genitive, particles."""

from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.wikinym.spotting import endings as limits
from cython.cimports.wikinym.text import layout
from cython.cimports.wikinym.text.tokens import Tokens, WordSet

from wikinym.text.characters import fold, polynomial

if TYPE_CHECKING:
    # The module also holds the `cpdef` enums of its .pxd, which type checkers do not read.
    def __getattr__(name: str) -> Any: ...


class Endings:
    def __init__(self, endings: Sequence[str], bases: Sequence[str]) -> None:
        """A word with `endings[i]` may be a form of the word that has `bases[i]` in its place."""
        self.known = WordSet(endings)
        # Three numbers a rule: the ending's hash, and the factor and term that append the base.
        rules = array("Q")
        for ending, base in zip(endings, bases, strict=True):
            rules.extend((polynomial(fold(ending))[1], *polynomial(fold(base))))
        self.rules: Any = rules

    def bases(self, tokens: Tokens, index: cython.int, found: cython.pointer[uint64_t]) -> cython.int:
        """Put into `found` the folded hashes of the words that a token may be a form of, and return how many."""
        token: cython.pointer[layout.Token] = tokens.items + index
        count: cython.int = 0
        if token.flags & (layout.DIGIT | layout.DOTTED):
            return 0
        cut: cython.int
        rule: cython.Py_ssize_t
        for cut in range(max(token.start + limits.SHORTEST_STEM, token.end - limits.LONGEST_ENDING), token.end):
            ending: uint64_t = tokens.folded_hash(cut, token.end)
            if self.known.has(ending):
                stem: uint64_t = tokens.folded_hash(token.start, cut)
                for rule in range(0, self.rules.shape[0], 3):
                    if self.rules[rule] == ending and count < limits.MAX_BASES:
                        found[count] = stem * self.rules[rule + 1] + self.rules[rule + 2]
                        count += 1
        return count

    def ends_word(self, tokens: Tokens, index: cython.int, depth: cython.int) -> cython.bint:
        """Whether a name may end before this token: its word ends there, or goes on with at most `depth` endings."""
        if not tokens.items[index].flags & layout.INSIDE_WORD:
            return True
        last: cython.int = index
        while depth and last - index < limits.LONGEST_ENDING and tokens.items[last].flags & layout.INSIDE_WORD:
            ending: uint64_t = tokens.folded_hash(tokens.items[index].start, tokens.items[last].end)
            last += 1
            if self.known.has(ending) and self.ends_word(tokens, last, depth - 1):
                return True
        return False
