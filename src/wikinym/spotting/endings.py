# cython: language_level=3
"""The endings and prefixes that names take in a language: case suffixes, the genitive, particles, prepositions."""

from array import array
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.wikinym.spotting import endings as limits
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.store import KnowledgeBase
from wikinym.text.folding import Folding, folding_of, polynomial

if TYPE_CHECKING:
    # The module also holds the `cpdef` enums of its .pxd, which type checkers do not read.
    def __getattr__(name: str) -> Any: ...


# An ending or a prefix, and what the word's base form has in its place.
Rule = tuple[str, str]


class Endings:
    def __init__(self, folding: Folding, endings: Iterable[Rule], prefixes: Iterable[Rule]) -> None:
        by_affix: dict[int, list[int]] = {}
        # The tails of endings are entered too, as -1. An invisible character makes an empty one.
        tails = set()
        for ending, base in endings:
            folded = folding.fold(ending)
            tails |= {mix(limits.ENDING, folding.hash(folded[start:])) for start in range(len(folded) + 1)}
            by_affix.setdefault(mix(limits.ENDING, folding.hash(ending)), []).extend(polynomial(folding.fold(base)))
        for prefix, base in prefixes:
            by_affix.setdefault(mix(limits.PREFIX, folding.hash(prefix)), []).extend(polynomial(folding.fold(base)))
            self.has_prefixes = True
        self.is_empty = not by_affix
        # For each affix, the factor and term that append each of its bases, and then 0, which is no factor.
        rules = array("Q")
        self.first_rules = KeyTable()
        self.first_rules.clear(4 * (len(by_affix) + len(tails)))
        for key in tails:
            self.first_rules.at(key)[0] = -1
        for key, numbers in by_affix.items():
            self.first_rules.at(key)[0] = len(rules) + 1
            rules.extend((*numbers, 0))
        self.rules: Any = rules

    def bases(self, tokens: Tokens, index: cython.int, found: cython.pointer[uint64_t]) -> cython.int:
        """Put into `found` the folded hashes of the words that a token may be a form of, and return how many."""
        token: cython.pointer[traits.Token] = tokens.items + index
        count: cython.int = 0
        if token.flags & (traits.DIGIT | traits.DOTTED):
            return 0
        # The last characters are read backwards, for as long as some ending has them.
        rules = cython.declare(cython.int[4])
        ending: uint64_t = 0
        factor: uint64_t = 1
        length: cython.int = 0
        while length < min(limits.LONGEST_ENDING, token.end - token.start - limits.SHORTEST_STEM):
            character: cython.pointer[traits.Character] = tokens.characters + tokens.text[token.end - 1 - length]
            ending, factor = ending + character.folded_term * factor, factor * character.folded_factor
            rules[length] = self.first_rules.get(mix(limits.ENDING, ending))
            if not rules[length]:
                break
            length += 1
        while length:
            rule: cython.Py_ssize_t = rules[length - 1] - 1
            if rule >= 0:
                stem: uint64_t = tokens.folded_hash(token.start, token.end - length)
                while self.rules[rule] and count < limits.MAX_BASES:
                    found[count] = stem * self.rules[rule] + self.rules[rule + 1]
                    count, rule = count + 1, rule + 2
            length -= 1
        return count

    def add_unprefixed(
        self, tokens: Tokens, index: cython.int, found: cython.pointer[uint64_t], count: cython.int
    ) -> cython.int:
        """Add to `count` bases those that the token has without a prefix, and return how many there are then."""
        token: cython.pointer[traits.Token] = tokens.items + index
        cut: cython.int = self.next_cut(tokens, index, token.start)
        at: cython.int
        while cut:
            rule: cython.Py_ssize_t = self.first_rules.get(mix(limits.PREFIX, tokens.folded_hash(token.start, cut))) - 1
            while self.rules[rule] and count < limits.MAX_BASES:
                word: uint64_t = self.rules[rule + 1]
                for at in range(cut, token.end):
                    character: cython.pointer[traits.Character] = tokens.characters + tokens.text[at]
                    word = word * character.folded_factor + character.folded_term
                found[count] = word
                count, rule = count + 1, rule + 2
            cut = self.next_cut(tokens, index, cut)
        return count

    def next_cut(self, tokens: Tokens, index: cython.int, after: cython.int) -> cython.int:
        """The first offset past this one at which a prefix of the token ends, or 0."""
        token: cython.pointer[traits.Token] = tokens.items + index
        if token.flags & (traits.DIGIT | traits.DOTTED):
            return 0
        # The first word of a longer name may be shorter than a stem.
        longest: cython.int = limits.LONGEST_PREFIX * (2 if token.flags & traits.MARK else 1)
        cut: cython.int
        for cut in range(after + 1, min(token.start + longest, token.end - limits.SHORTEST_REST) + 1):
            is_before_mark: cython.bint = tokens.characters[tokens.text[cut]].flags & traits.MARK
            if not is_before_mark and self.first_rules.get(mix(limits.PREFIX, tokens.folded_hash(token.start, cut))):
                return cut
        return 0

    def ends_word(self, tokens: Tokens, index: cython.int, depth: cython.int) -> cython.bint:
        """Whether a name may end before this token: its word ends there, or goes on with at most `depth` endings."""
        if not tokens.items[index].flags & traits.INSIDE_WORD:
            return True
        last: cython.int = index
        while depth and last - index < limits.LONGEST_ENDING and tokens.items[last].flags & traits.INSIDE_WORD:
            ending: uint64_t = tokens.folded_hash(tokens.items[index].start, tokens.items[last].end)
            last += 1
            if self.first_rules.get(mix(limits.ENDING, ending)) > 0 and self.ends_word(tokens, last, depth - 1):
                return True
        return False


def open_endings(kb: KnowledgeBase, kind: str) -> Endings:
    """`kind` is "ending" for all of them, or "name_ending" for those that the names of people take."""
    return Endings(folding_of(kb.language), _stored(kb, kind + "s", kind), _stored(kb, "prefixes", "prefix"))


def _stored(kb: KnowledgeBase, affixes: str, kind: str) -> Iterable[Rule]:
    if not kb.has(affixes):
        return ()
    forms, bases = kb.strings(affixes), kb.strings(f"{kind}_bases")
    return [(forms[row], bases[row]) for row in range(len(forms))]
