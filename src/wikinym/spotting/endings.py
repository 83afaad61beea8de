# cython: language_level=3
"""The endings that names take in a language: case suffixes, the genitive, particles."""

from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.wikinym.spotting import endings as limits
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.text.characters import fold, folded_hash, polynomial

if TYPE_CHECKING:
    # The module also holds the `cpdef` enums of its .pxd, which type checkers do not read.
    def __getattr__(name: str) -> Any: ...


class Endings:
    def __init__(self, endings: Sequence[str], bases: Sequence[str]) -> None:
        """A word with `endings[i]` may be a form of the word that has `bases[i]` in its place."""
        by_ending: dict[int, list[int]] = {}
        for ending, base in zip(endings, bases, strict=True):
            by_ending.setdefault(folded_hash(ending), []).extend(polynomial(fold(base)))
        # For each ending, the factor and term that append each of its bases, and then 0, which is no factor.
        rules = array("Q")
        self.first_rules = KeyTable()
        self.first_rules.clear(4 * len(by_ending))
        for ending_hash, numbers in by_ending.items():
            self.first_rules.at(mix(0, ending_hash))[0] = len(rules) + 1
            rules.extend((*numbers, 0))
        self.rules: Any = rules

    def bases(self, tokens: Tokens, index: cython.int, found: cython.pointer[uint64_t]) -> cython.int:
        """Put into `found` the folded hashes of the words that a token may be a form of, and return how many."""
        token: cython.pointer[traits.Token] = tokens.items + index
        count: cython.int = 0
        if token.flags & (traits.DIGIT | traits.DOTTED):
            return 0
        cut: cython.int
        for cut in range(max(token.start + limits.SHORTEST_STEM, token.end - limits.LONGEST_ENDING), token.end):
            rule: cython.Py_ssize_t = self.first_rules.get(mix(0, tokens.folded_hash(cut, token.end))) - 1
            if rule >= 0:
                stem: uint64_t = tokens.folded_hash(token.start, cut)
                while self.rules[rule] and count < limits.MAX_BASES:
                    found[count] = stem * self.rules[rule] + self.rules[rule + 1]
                    count, rule = count + 1, rule + 2
        return count

    def ends_word(self, tokens: Tokens, index: cython.int, depth: cython.int) -> cython.bint:
        """Whether a name may end before this token: its word ends there, or goes on with at most `depth` endings."""
        if not tokens.items[index].flags & traits.INSIDE_WORD:
            return True
        last: cython.int = index
        while depth and last - index < limits.LONGEST_ENDING and tokens.items[last].flags & traits.INSIDE_WORD:
            ending: uint64_t = tokens.folded_hash(tokens.items[index].start, tokens.items[last].end)
            last += 1
            if self.first_rules.get(mix(0, ending)) and self.ends_word(tokens, last, depth - 1):
                return True
        return False
