# cython: language_level=3
"""How the words of a person's name may differ from one mention to the next, and in which order they come."""

import cython
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.wikinym.spotting.name_forms import MAX_FORMS
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.store import KnowledgeBase
from wikinym.spotting.endings import open_endings


class NameForms:
    """In a language whose names do not `inflect`, such as English, each word has only itself as a form."""

    def __init__(self, kb: KnowledgeBase, tokens: Tokens) -> None:
        self.tokens, self.endings = tokens, open_endings(kb, "name_ending")
        self.inflect, self.surname_first = not self.endings.is_empty, kb.language.names.surname_first

    def of(self, index: cython.int, found: cython.pointer[uint64_t]) -> cython.int:
        """Put into `found` the folded hash of the token and then those of its bases, and return how many."""
        found[0] = self.tokens.items[index].folded
        if not self.inflect:
            return 1
        count: cython.int = self.endings.bases(self.tokens, index, found + 1)
        if self.endings.has_prefixes:
            count = self.endings.add_unprefixed(self.tokens, index, found + 1, count)
        return 1 + count

    def are_alike(self, index: cython.int, other: cython.int) -> cython.bint:
        """Whether the two tokens may be forms of one word."""
        is_equal: cython.bint = self.tokens.items[index].folded == self.tokens.items[other].folded
        if is_equal or not self.inflect:
            return is_equal
        forms = cython.declare(uint64_t[MAX_FORMS])
        other_forms = cython.declare(uint64_t[MAX_FORMS])
        other_count: cython.int = self.of(other, other_forms)
        number: cython.int
        other_number: cython.int
        for number in range(self.of(index, forms)):
            for other_number in range(other_count):
                if forms[number] == other_forms[other_number]:
                    return True
        return False
