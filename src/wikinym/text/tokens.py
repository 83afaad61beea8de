# cython: language_level=3
"""The tokeniser: words, numbers and single punctuation marks, with their hashes and sentence starts."""

from array import array
from collections.abc import Iterable
from typing import Any

import cython
from cython.cimports.cpython.unicode import PyUnicode_AsUCS4
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.text import layout
from cython.cimports.wikinym.text.characters import character_table, describe
from cython.cimports.wikinym.text.hashing import home_slot, mix
from cython.cimports.wikinym.text.layout import BLANK, COLON, COMMA, DOT, Character, Token
from cython.cimports.wikinym.text.memory import Buffer

from wikinym.errors import WikinymError
from wikinym.languages import Language
from wikinym.text.characters import fold, polynomial

MAX_TEXT_LENGTH = 100_000_000


class WordSet:
    """A few words, found by a token's folded hash."""

    def __init__(self, words: Iterable[str]) -> None:
        keys = {mix(0, polynomial(fold(word))[1]) for word in words}
        self.slots: Any = array("Q", bytes(8 * (4 * len(keys) + 1)))
        for key in keys:
            slot: cython.Py_ssize_t = home_slot(key, len(self.slots))
            while self.slots[slot]:
                slot = (slot + 1) % len(self.slots)
            self.slots[slot] = key

    def has(self, word: uint64_t) -> cython.bint:
        key: uint64_t = mix(0, word)
        size: uint64_t = self.slots.shape[0]
        slot: uint64_t = home_slot(key, size)
        while self.slots[slot] != key:
            if self.slots[slot] == 0:
                return False
            slot = slot + 1 if slot + 1 < size else 0
        return True


def copy_text(text: str, memory: Buffer, offset: cython.Py_ssize_t) -> cython.int:
    """Put the code points of `text` into `memory`, from the `offset`-th on."""
    length: cython.Py_ssize_t = len(text)
    if length > MAX_TEXT_LENGTH:
        raise WikinymError(f"A text has {length:,} characters, and the limit is {MAX_TEXT_LENGTH:,}. Split it.")
    codes = cython.cast(cython.pointer[cython.Py_UCS4], memory.reserve(4 * (offset + length)))
    PyUnicode_AsUCS4(text, codes + offset, length, False)
    return 0


class Tokens:
    """The tokens of one text at a time. Reusing the object reuses its memory."""

    def __init__(self, language: Language) -> None:
        self.characters = character_table()
        self.abbreviations = WordSet(language.text.abbreviations)
        self.sentence_starters = WordSet(language.text.sentence_starters)
        self.dotted_ordinals = language.text.dotted_ordinals
        self.case_sensitive = language.text.case_sensitive
        self.item_memory = Buffer()
        self.text_memory = Buffer()
        self.load("")

    def load(self, text: str) -> cython.int:
        copy_text(text, self.text_memory, 0)
        return self.split(cython.cast(cython.pointer[uint32_t], self.text_memory.data), len(text))

    def spans(self) -> list[tuple[int, int]]:
        """The start and end of each token."""
        return [(self.items[index].start, self.items[index].end) for index in range(self.count)]

    def first_sentence(self, text: str) -> str:
        """The first sentence of a text, cut short if it is longer than any real one."""
        self.load(text[:1000])
        index: cython.int = 1
        while index < self.count and not self.items[index].flags & (layout.SENTENCE_START | layout.LINE_START):
            index += 1
        return text[self.items[0].start : self.items[index - 1].end]

    def sentences(self) -> list[tuple[int, int]]:
        """The start and end of each sentence."""
        sentences = []
        first: cython.int = 0
        index: cython.int
        for index in range(1, self.count + 1):
            if self.items[index].flags & layout.SENTENCE_START:
                sentences.append((self.items[first].start, self.items[index - 1].end))
                first = index
        return sentences

    def split(self, text: cython.pointer[cython.const[uint32_t]], length: cython.int) -> cython.int:
        self.text, self.length, self.count = text, length, 0
        room: cython.int = 0
        newlines: cython.int = 2
        previous_end: cython.int = -1
        at: cython.int = 0
        token: cython.pointer[Token]
        while True:
            if self.count >= room:
                room = 2 * room + length // 5 + 1
                token = cython.cast(cython.pointer[Token], self.item_memory.reserve((room + 2) * cython.sizeof(Token)))
                self.items = token + 1
                memset(token, 0, cython.sizeof(Token))
            while at < length and self._character(at).flags & (layout.SPACE | layout.MARK):
                newlines += self._character(at).flags & layout.NEWLINE != 0
                at += 1
            if at == length:
                break
            token = self.items + self.count
            token.start, token.word, token.flags, token.exact, token.folded = at, -1, 0, 0, 0
            token.end = self._read_word(token, at)
            if self._code(token.end) == DOT and token.flags & (layout.HAS_UPPER | layout.HAS_LOWER):
                self._read_dots(token)
            if not self.case_sensitive:
                token.exact = token.folded
            if at == previous_end:
                token.flags |= layout.GLUED
                if token.flags & (token - 1).flags & layout.SYLLABLE:
                    token.flags |= layout.INSIDE_WORD
            elif newlines:
                token.flags |= layout.LINE_START | (layout.PARAGRAPH_START if newlines > 1 else 0)
                newlines = 0
            at = previous_end = token.end
            self.count += 1
        for at in range(2):
            token = self.items + (self.count if at else -1)
            token.start = token.end = length if at else 0
            token.exact = token.folded = 0
            token.word = -1
            token.flags = layout.SENTENCE_START | layout.LINE_START | layout.PARAGRAPH_START
        self._mark_sentences()
        return 0

    def _code(self, at: cython.int) -> uint32_t:
        """Past the end of the text there are spaces."""
        return self.text[at] if at < self.length else BLANK

    def _character(self, at: cython.int) -> cython.pointer[Character]:
        character: cython.pointer[Character] = self.characters + self._code(at)
        if character.flags == 0:
            describe(self._code(at))
        return character

    def _read_word(self, token: cython.pointer[Token], at: cython.int) -> cython.int:
        """Add to the token the characters from `at` that belong together, and return their end."""
        character: cython.pointer[Character] = self._character(at)
        table, text, length = self.characters, self.text, self.length
        exact: uint64_t = token.exact
        folded: uint64_t = token.folded
        flags: uint32_t = token.flags | (layout.CAPITALISED if character.flags & layout.HAS_UPPER else 0)
        stoppers: uint32_t = layout.SPACE | layout.PUNCTUATION | layout.UNSPACED | layout.SYLLABLE
        if character.flags & stoppers:
            stoppers = ~cython.cast(uint32_t, layout.MARK)
        capitals: cython.int = 1 if token.flags & layout.HAS_UPPER else 0
        while True:
            exact = exact * character.exact_factor + character.exact_term
            folded = folded * character.folded_factor + character.folded_term
            flags |= character.flags
            capitals += character.flags & layout.HAS_UPPER != 0
            at += 1
            in_number: cython.bint = character.flags & layout.DIGIT
            character = table + (text[at] if at < length else BLANK)
            if not character.flags:
                character = self._character(at)
            if not character.flags & stoppers:
                continue
            # "3.5" and "1,000" are one token each.
            if not in_number or self._code(at) not in (COMMA, DOT) or not self._character(at + 1).flags & layout.DIGIT:
                break
        if flags & layout.DIGIT:
            flags &= ~cython.cast(uint32_t, layout.PUNCTUATION | layout.TERMINAL)
        if capitals > 1 and not flags & layout.HAS_LOWER:
            flags |= layout.ALL_CAPITALS
        token.exact, token.folded, token.flags = exact, folded, flags
        return at

    def _read_dots(self, token: cython.pointer[Token]) -> cython.int:
        """A word stands before a dot. Take in the dots of "U.S.", "J." and "St."."""
        longer: Token
        length: cython.int = 0
        at: cython.int
        for at in range(token.start, token.end):
            length += not self._character(at).flags & layout.MARK
        if length == 1:
            while self._code(token.end) == DOT and self._character(token.end + 1).flags & layout.LETTER:
                if self._character(token.end + 2).flags & (layout.LETTER | layout.DIGIT):
                    break
                longer = token[0]
                longer.end = self._read_word(cython.address(longer), token.end + 1)
                if longer.flags & (layout.UNSPACED | layout.SYLLABLE):
                    break
                token[0] = longer
                token.flags |= layout.DOTTED
        initial: cython.bint = length == 1 and token.flags & (layout.CAPITALISED | layout.DOTTED)
        if self._code(token.end) != DOT or not (initial or self.abbreviations.has(token.folded)):
            return 0
        if length == 1 and not token.flags & layout.DOTTED:
            # In "World War I. The" the dot ends the sentence and is no part of the name.
            at = token.end + 1 + (self._code(token.end + 1) == BLANK)
            if not self._character(at).flags & layout.LETTER:
                return 0
            memset(cython.address(longer), 0, cython.sizeof(Token))
            at = self._read_word(cython.address(longer), at)
            if (
                longer.flags & layout.CAPITALISED
                and self._code(at) != DOT
                and self.sentence_starters.has(longer.folded)
            ):
                return 0
        token.end += 1
        token.flags |= layout.DOTTED
        return 0

    def _mark_sentences(self) -> cython.void:
        terminal: cython.int = -1
        awaits_word: cython.bint = True
        index: cython.int
        for index in range(self.count):
            token: cython.pointer[Token] = self.items + index
            if token.flags & layout.LINE_START:
                # A line that starts in lower case continues a wrapped sentence.
                starts_lower: cython.bint = token.flags & (layout.HAS_LOWER | layout.CAPITALISED) == layout.HAS_LOWER
                if token.flags & layout.PARAGRAPH_START or not starts_lower or terminal >= 0:
                    token.flags |= layout.SENTENCE_START
            elif terminal >= 0:
                trailing: uint32_t = layout.TERMINAL | layout.CLOSER
                if token.flags & layout.GLUED:
                    trailing |= layout.QUOTE | layout.APOSTROPHE
                if token.flags & trailing and not token.flags & layout.TERMINAL:
                    continue
                if self._ends_sentence(terminal, index):
                    token.flags |= layout.SENTENCE_START
            terminal = index if token.flags & (layout.TERMINAL | layout.DOTTED) else -1
            awaits_word |= token.flags & layout.SENTENCE_START != 0
            if not token.flags & layout.PUNCTUATION:
                token.flags |= layout.FIRST_WORD if awaits_word else 0
                awaits_word = False
            elif token.flags & (layout.QUOTE | layout.GLUED) == layout.QUOTE:
                awaits_word |= self._code((token - 1).start) == COMMA
            else:
                awaits_word |= self._code(token.start) == COLON

    def _ends_sentence(self, terminal: cython.int, following: cython.int) -> cython.bint:
        mark: cython.pointer[Token] = self.items + terminal
        token: cython.pointer[Token] = self.items + following
        if mark.flags & layout.DOTTED:
            is_starter: cython.bint = token.flags & (layout.CAPITALISED | layout.DOTTED) == layout.CAPITALISED
            return is_starter and self.sentence_starters.has(token.folded)
        if token.flags & layout.PUNCTUATION and not token.flags & (layout.QUOTE | layout.APOSTROPHE | layout.OPENER):
            return False
        if token.flags & layout.GLUED:
            return self._code(mark.start) >= 0x3000  # full-width marks need no space after them
        # Two digits and a dot are more often an ordinal, as in the German "am 3. Mai", than a sentence's end.
        before: cython.pointer[Token] = mark - 1
        if self.dotted_ordinals and before.flags & layout.DIGIT and before.end - before.start <= 2:
            return self.sentence_starters.has(token.folded) and token.flags & layout.CAPITALISED != 0
        return token.flags & (layout.HAS_LOWER | layout.CAPITALISED) != layout.HAS_LOWER

    def flags_of(self, first: cython.int, end: cython.int) -> uint32_t:
        """The flags that any of these tokens has."""
        flags: uint32_t = 0
        index: cython.int
        for index in range(first, end):
            flags |= self.items[index].flags
        return flags

    def is_starter(self, index: cython.int) -> cython.bint:
        """Whether the token is one of the language's function words, such as "The" or "in"."""
        return self.sentence_starters.has(self.items[index].folded)

    def folded_hash(self, start: cython.int, end: cython.int) -> uint64_t:
        """The folded hash that a token from character `start` to `end` would have."""
        folded: uint64_t = 0
        at: cython.int
        for at in range(start, end):
            character: cython.pointer[Character] = self.characters + self._code(at)
            folded = folded * character.folded_factor + character.folded_term
        return folded

    def initials(self, first: cython.int, end: cython.int) -> uint64_t:
        """The folded hash of the acronym of these tokens, or 0 if they have fewer than two capitalised words."""
        folded: uint64_t = 0
        count: cython.int = 0
        index: cython.int
        for index in range(first, end):
            if self.items[index].flags & layout.CAPITALISED and not self.is_starter(index):
                letter: cython.pointer[Character] = self.characters + self._code(self.items[index].start)
                folded = folded * letter.folded_factor + letter.folded_term
                count += 1
        return folded if count > 1 else 0

    def first_ending_after(self, offset: cython.int) -> cython.int:
        """The token that holds the character at `offset`, else the next one, else `count`."""
        low: cython.int = 0
        high: cython.int = self.count
        while low < high:
            middle: cython.int = (low + high) // 2
            if self.items[middle].end > offset:
                high = middle
            else:
                low = middle + 1
        return low

    def exact_key(self, first: cython.int, end: cython.int) -> uint64_t:
        """Equal for spellings that differ at most in spacing, dots of abbreviations and typography."""
        key: uint64_t = 0
        index: cython.int
        for index in range(first, end):
            key = mix(key, self.items[index].exact)
        return key

    def folded_key(self, first: cython.int, end: cython.int) -> uint64_t:
        """Equal also across case, diacritics and dashes."""
        key: uint64_t = 0
        index: cython.int
        for index in range(first, end):
            if not self.items[index].flags & layout.DASH:
                key = mix(key, self.items[index].folded)
        return key
