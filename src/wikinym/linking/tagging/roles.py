# cython: language_level=3
# mypy: disable-error-code="attr-defined"
"""Which tokens may start a name, end one, or stand inside one. The CRF weighs no other spans, but for known names."""

import cython
from cython.cimports.libc.stdint import uint8_t, uint16_t, uint32_t
from cython.cimports.wikinym.kb import gazetteer as codes
from cython.cimports.wikinym.kb.entities import ORG, PER
from cython.cimports.wikinym.linking.tagging import facts as kinds
from cython.cimports.wikinym.linking.tagging.facts import ENDS, IS_FIRST_WORD, JOINS, OPENS_SENTENCE, STARTS, TokenFacts
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.tokens import Tokens
from cython.cimports.wikinym.text.traits import Token
from cython.cimports.wikinym.text.word_set import WordSet

from wikinym.kb.store import KnowledgeBase

# In words. Where a language has no title case, only the first word of a name may have a capital.
LONGEST_TAIL = cython.declare(cython.int, 4)


class Roles:
    def __init__(self, kb: KnowledgeBase, tokens: Tokens) -> None:
        self.tokens, self.word_profiles = tokens, kb.array("gazetteer_words").cast("B").cast("H")
        self.particles, self.title_case = (
            WordSet(kb.language.corpus.particles, kb.language),
            kb.language.corpus.title_case,
        )
        self.possessives = WordSet([ending.lstrip("'’") for ending in kb.language.names.possessives], kb.language)

    def mark_address(self, index: cython.int) -> cython.void:
        """If this mark shows that its run of characters without spaces is an address, say so on all its tokens."""
        items: cython.pointer[Token] = self.tokens.items
        if self.facts[index].roles & kinds.IN_ADDRESS or not items[index].flags & traits.GLUED:
            return
        code: uint32_t = self.tokens.text[items[index].start]
        if code == 0x24 and items[index - 1].end - items[index - 1].start <= 3:  # "US$"
            self.facts[index - 1].roles |= kinds.IN_ADDRESS
        if not items[index + 1].flags & traits.GLUED:
            return
        is_extension: cython.bint = code == traits.DOT and self.facts[index + 1].shape == kinds.LOWER
        if is_extension:
            # A site such as "Amazon.com" is a name, and a file or a longer address is not.
            is_extension = 2 <= items[index + 1].end - items[index + 1].start <= 4 and (
                self.facts[index - 1].share == 0 or self.facts[index - 1].shape == kinds.LOWER
            )
        is_scheme: cython.bint = code == 0x2F and self.tokens.text[items[index - 1].start] == traits.COLON
        is_joint: cython.bint = code in (0x40, 0x5F, 0x3D) and not items[index + 1].flags & traits.PUNCTUATION  # @ _ =
        if not (is_extension or is_scheme or is_joint):
            return
        # A mail program glues a name in quotes to its address.
        edges: uint32_t = traits.UNSPACED | traits.SYLLABLE | traits.QUOTE
        while items[index].flags & traits.GLUED and not items[index - 1].flags & edges:
            index -= 1
        while True:
            self.facts[index].roles |= kinds.IN_ADDRESS
            index += 1
            if items[index].flags & (traits.GLUED | edges) != traits.GLUED:
                return

    def assign(self, careless: cython.bint) -> cython.void:
        """In a text that is `careless` of capitals, a word in lower case may start a name too."""
        previous: cython.int = -1
        index: cython.int
        for index in range(self.tokens.count):
            fact: cython.pointer[TokenFacts] = self.facts + index
            token: cython.pointer[Token] = self.tokens.items + index
            if fact.roles & (OPENS_SENTENCE | kinds.IN_ADDRESS):
                previous = -1
                if fact.roles & kinds.IN_ADDRESS:
                    continue
            follows: cython.bint = previous >= 0 and previous == index - 1
            if fact.shape == kinds.LOWER:
                if not careless or 0 < fact.share <= 3 or token.end - token.start < 2:
                    if follows and not self.title_case:
                        self._add_tail(index)
                    continue
            elif not token.flags & traits.LETTER or (fact.shape == kinds.CODE and not token.flags & traits.HAS_UPPER):
                if token.flags & traits.DIGIT:
                    fact.roles |= ENDS | JOINS if follows else 0
                    if (token + 1).flags & traits.CAPITALISED and (fact + 1).shape != kinds.PLAIN_WORD:
                        fact.roles |= STARTS | JOINS
                elif follows and token.flags & (token + 1).flags & traits.GLUED and self._is_inner_apostrophe(index):
                    fact.roles |= JOINS
                    (fact + 1).roles |= ENDS | JOINS
                continue
            elif (fact.shape == kinds.PLAIN_WORD and not follows and self._is_in_date(index)) or (
                fact.roles & IS_FIRST_WORD and self._is_common_opening(index)
            ):
                continue
            if previous == index - 2 >= 0 and (fact - 1).shape == kinds.COMMA_MARK and self._only_ends_names(index):
                (fact - 1).roles |= JOINS
                fact.roles |= ENDS | JOINS
                continue
            fact.roles |= ENDS | JOINS | (0 if token.flags & traits.INSIDE_WORD else STARTS)
            if previous >= 0 and 1 < index - previous <= 3 + (not self.title_case):
                self._join(previous, index)
            previous = index

    def _profile(self, index: cython.int, place: cython.int) -> uint16_t:
        slot: cython.Py_ssize_t = self.tokens.items[index].word
        return self.word_profiles[slot * codes.WORD_PROFILE_WIDTH + place] if slot >= 0 else 0

    def _is_common_opening(self, index: cython.int) -> cython.bint:
        """Whether this first word has its capital only for being first. Without title case, one in quotes may not."""
        token: cython.pointer[Token] = self.tokens.items + index
        if self.facts[index].shape == kinds.SHORT_CAPITALS or not token.flags & ~(token + 1).flags & traits.HAS_UPPER:
            return False
        if self.has_long_tails and not self.title_case and self.facts[index - 1].shape == kinds.QUOTE_MARK:
            return False
        return self.facts[index].share == 1 or self.tokens.is_starter(index)

    def _add_tail(self, first: cython.int) -> cython.void:
        """Let a name run on over the words in lower case from this one, as far as one that ends known names."""
        last: cython.int
        index: cython.int
        # A common word with a capital is seldom the whole of a name, so any words may follow it.
        head: cython.pointer[TokenFacts] = self.facts + first - 1
        is_open: cython.bint = self.has_long_tails and head.shape == kinds.CAPITAL and 0 < head.share <= 5
        is_open &= not head.roles & IS_FIRST_WORD or (head - 1).shape == kinds.QUOTE_MARK
        for last in range(first, first + (LONGEST_TAIL if self.has_long_tails else 1)):
            if self.facts[last].shape != kinds.LOWER or self.facts[last].roles & (OPENS_SENTENCE | kinds.IN_ADDRESS):
                return
            uses: uint16_t = self._profile(last, codes.IN_LOWER_CASE)
            if is_open and self.tokens.items[last].end - self.tokens.items[last].start > 3:
                uses = codes.ENDS_NAMES | codes.JOINS_NAMES
            if uses & codes.ENDS_NAMES:
                self.facts[last].roles |= ENDS
                for index in range(first, last + 1):
                    self.facts[index].roles |= JOINS
            if not uses & codes.JOINS_NAMES:
                return

    def _is_inner_apostrophe(self, index: cython.int) -> cython.bint:
        """Whether this mark and the small letters after it may be the end of the word before, as in "Xi'an"."""
        fact: cython.pointer[TokenFacts] = self.facts + index
        if not self.has_long_tails or fact.shape != kinds.APOSTROPHE_MARK or (fact + 1).shape != kinds.LOWER:
            return False
        return (fact - 1).shape == kinds.CAPITAL and not self.possessives.has((fact + 1).word)

    def _only_ends_names(self, index: cython.int) -> cython.bint:
        """Whether it is an abbreviation that ends many names and starts next to none, as a legal form does."""
        token: cython.pointer[Token] = self.tokens.items + index
        if not token.flags & (traits.DOTTED | traits.ALL_CAPITALS) and token.end - token.start > 3:
            return False
        ends: cython.int = self._profile(index, codes.AS_LAST) >> codes.COUNT_SHIFT & 7
        starts: cython.int = self._profile(index, codes.AS_FIRST) >> codes.COUNT_SHIFT & 7
        top: uint32_t = codes.top_class(self._profile(index, codes.AS_LAST))
        is_short_for: cython.bint = token.flags & traits.DOTTED or top == ORG
        return ends >= 4 and ends - starts >= 3 and top in (PER, ORG) and is_short_for

    def _is_in_date(self, index: cython.int) -> cython.bint:
        """Whether a word such as a month is followed by a number, and by no word that could make a name of both."""
        is_numbered: cython.bint = self.facts[index + 1].shape in (kinds.NUMBER, kinds.YEAR)
        return is_numbered and not self.tokens.items[index + 2].flags & traits.HAS_UPPER

    def _join(self, left: cython.int, right: cython.int) -> cython.void:
        """Let a name run from one word to the other, if all that stands between them is found inside names."""
        index: cython.int
        for index in range(left + 1, right):
            token: cython.pointer[Token] = self.tokens.items + index
            shape: uint8_t = self.facts[index].shape
            if shape == kinds.LOWER:
                if not self._profile(index, codes.IN_LOWER_CASE) & codes.JOINS_NAMES:
                    return
                if self.title_case and token.end - token.start > 3 and not self.particles.has(token.folded):
                    return
            elif shape == kinds.QUOTE_MARK:
                if not (self._quotes_nickname(index) or self._quotes_nickname(index - 2)):
                    return
            elif shape not in (kinds.HYPHEN, kinds.APOSTROPHE_MARK, kinds.NUMBER, kinds.CODE):
                code: uint32_t = self.tokens.text[token.start]
                if code not in (0x26, 0xB7, 0x30FB):  # "&", and the dots of foreign names
                    return
        for index in range(left + 1, right):
            self.facts[index].roles |= JOINS

    def _quotes_nickname(self, index: cython.int) -> cython.bint:
        """Whether this is the first quote of 'William "Bill" Smith'."""
        if index < 1 or index + 3 >= self.tokens.count:
            return False
        fact: cython.pointer[TokenFacts] = self.facts + index
        capitals: cython.bint = (fact - 1).shape == (fact + 1).shape == (fact + 3).shape == kinds.CAPITAL
        return capitals and fact.shape == (fact + 2).shape == kinds.QUOTE_MARK
