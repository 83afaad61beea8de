# cython: language_level=3
"""The tokeniser: words, numbers and single punctuation marks, with their hashes and sentence starts."""

import cython
from cython.cimports.cpython.unicode import PyUnicode_AsUCS4
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.characters import describe_in, table_of
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import STANDS_ALONE, STRETCH
from cython.cimports.wikinym.text.traits import BLANK, COLON, COMMA, DOT, Character, Token
from cython.cimports.wikinym.text.word_set import WordSet

from wikinym.errors import WikinymError
from wikinym.languages import Language
from wikinym.text.folding import folding_of

MAX_TEXT_LENGTH = 100_000_000


def check_length(text: str) -> None:
    if len(text) > MAX_TEXT_LENGTH:
        raise WikinymError(f"A text has {len(text):,} characters, and the limit is {MAX_TEXT_LENGTH:,}. Split it.")


def copy_text(text: str, memory: Buffer, offset: cython.Py_ssize_t) -> cython.int:
    """Put the code points of `text` into `memory`, from the `offset`-th on."""
    length: cython.Py_ssize_t = len(text)
    if length > MAX_TEXT_LENGTH:
        check_length(text)
    codes = cython.cast(cython.pointer[cython.Py_UCS4], memory.reserve(4 * (offset + length)))
    PyUnicode_AsUCS4(text, codes + offset, length, False)
    return 0


class Tokens:
    """The tokens of one text at a time. Reusing the object reuses its memory."""

    def __init__(self, language: Language) -> None:
        self.characters = table_of(folding_of(language))
        self.abbreviations = WordSet(language.text.abbreviations, language)
        self.sentence_starters = WordSet(language.text.sentence_starters, language)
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
        while index < self.count and not self.items[index].flags & (traits.SENTENCE_START | traits.LINE_START):
            index += 1
        return text[self.items[0].start : self.items[index - 1].end]

    def sentences(self) -> list[tuple[int, int]]:
        """The start and end of each sentence."""
        sentences = []
        first: cython.int = 0
        index: cython.int
        for index in range(1, self.count + 1):
            if self.items[index].flags & traits.SENTENCE_START:
                sentences.append((self.items[first].start, self.items[index - 1].end))
                first = index
        return sentences

    def split(self, text: cython.pointer[cython.const[uint32_t]], length: cython.int) -> cython.int:
        self.text, self.length = text, length
        self._assemble(self._cut())
        edge: uint32_t = traits.SENTENCE_START | traits.LINE_START | traits.PARAGRAPH_START
        (self.items - 1)[0] = Token(0, 0, 0, 0, edge, -1)
        self.items[self.count] = Token(0, 0, length, length, edge, -1)
        self._mark_sentences()
        return 0

    def _code(self, at: cython.int) -> uint32_t:
        """Past the end of the text there are spaces."""
        return self.text[at] if at < self.length else BLANK

    def _kind(self, at: cython.int) -> uint32_t:
        """The flags of a character. After `_cut`, all those of the text are described."""
        return self.characters[self.text[at]].flags if at < self.length else traits.SPACE

    def _cut(self) -> cython.int:
        """Fill `items` with pieces, and return how many: words, line breaks, and characters that stand alone.

        Where a word ends cannot be guessed, and a wrong guess costs the processor more than a whole word does. So no
        branch asks: each character rewrites the last piece, after masks have moved on to a new one or not.
        """
        table, text = self.characters, self.text
        length: cython.Py_ssize_t = self.length
        count: cython.Py_ssize_t = 0
        exact: uint64_t = 0
        folded: uint64_t = 0
        flags: uint32_t = traits.SPACE
        last_kind: uint32_t = traits.SPACE
        stretch: cython.Py_ssize_t
        at: cython.Py_ssize_t
        for stretch in range(length // STRETCH + 1):
            memory: cython.p_void = self.item_memory.reserve((count + STRETCH + 3) * cython.sizeof(Token))
            self.items = cython.cast(cython.pointer[Token], memory) + 1
            piece: cython.pointer[Token] = self.items + count
            end: cython.Py_ssize_t = min((stretch + 1) * STRETCH, length)
            for at in range(stretch * STRETCH, end):
                character: cython.pointer[Character] = table + text[at]
                if not character.flags:
                    describe_in(table, text[at])
                kind: uint32_t = character.flags
                goes_on: cython.Py_ssize_t = -1  # all bits, or none where a piece starts
                if not kind & traits.MARK:
                    if last_kind & traits.DIGIT and kind & traits.PUNCTUATION and self._is_inside_number(at):
                        kind = traits.DIGIT
                    goes_on = -cython.cast(cython.Py_ssize_t, (kind | last_kind) & STANDS_ALONE == 0)
                    piece += (last_kind != traits.SPACE) & ~goes_on  # a blank is written over
                    last_kind = kind
                (piece - goes_on).start = at
                piece.exact = exact = exact * (character.exact_factor & goes_on) + character.exact_term
                piece.folded = folded = folded * (character.folded_factor & goes_on) + character.folded_term
                piece.flags = flags = flags & goes_on | kind
                piece.end = at + 1
            count = piece - self.items
        return count + (flags & traits.SPACE == 0)

    def _is_inside_number(self, at: cython.int) -> cython.bint:
        """True for the marks of "3.5" and "1,000", which are one token each."""
        if self.text[at] not in (COMMA, DOT) or not self._kind(at - 1) & traits.DIGIT:
            return False
        if not self._kind(at + 1):
            describe_in(self.characters, self.text[at + 1])
        return self._kind(at + 1) & traits.DIGIT != 0

    def _assemble(self, pieces: cython.int) -> cython.void:
        """Turn the pieces into tokens, in place."""
        token: cython.pointer[Token] = self.items
        piece: cython.pointer[Token] = self.items
        line: uint32_t = traits.LINE_START | traits.PARAGRAPH_START
        previous_end: cython.int = -1
        previous_flags: uint32_t = 0
        while piece < self.items + pieces:
            flags: uint32_t = piece.flags
            if flags & traits.NEWLINE:
                line = traits.LINE_START | (traits.PARAGRAPH_START if line else 0)
                piece += 1
                continue
            token[0] = piece[0]
            piece += 1
            self._note_capitals(token)
            if self._code(token.end) == DOT and flags & (traits.HAS_UPPER | traits.HAS_LOWER):
                piece = self._read_dots(token, piece)
            if not self.case_sensitive:
                token.exact = token.folded
            is_glued: uint32_t = token.start == previous_end
            is_inside: uint32_t = is_glued & (flags & previous_flags & traits.SYLLABLE != 0)
            previous_end, previous_flags = token.end, flags
            token.flags |= line | is_glued * traits.GLUED | is_inside * traits.INSIDE_WORD
            token.word, line = -1, 0
            token += 1
        self.count = token - self.items

    def _note_capitals(self, token: cython.pointer[Token]) -> cython.void:
        first: uint32_t = self.characters[self.text[token.start]].flags
        token.flags |= (first & traits.HAS_UPPER != 0) * traits.CAPITALISED
        if token.flags & (traits.HAS_UPPER | traits.HAS_LOWER) == traits.HAS_UPPER:
            token.flags |= traits.ALL_CAPITALS if self._count(token, traits.HAS_UPPER) > 1 else 0

    def _count(self, token: cython.pointer[Token], kind: uint32_t) -> cython.int:
        """How many of the token's characters are of this kind."""
        count: cython.int = 0
        at: cython.int
        for at in range(token.start, token.end):
            count += self._kind(at) & kind != 0
        return count

    def _read_dots(self, token: cython.pointer[Token], piece: cython.pointer[Token]) -> cython.pointer[Token]:
        """The piece is a dot after a word. Take in the dots of "U.S.", "J." and "St.", and return the next piece."""
        length: cython.int = token.end - token.start
        if token.flags & traits.MARK:
            length -= self._count(token, traits.MARK)
        while length == 1 and self._code(token.end) == DOT:
            if self._kind(token.end + 1) & (traits.LETTER | STANDS_ALONE) != traits.LETTER:
                break
            if self._kind(token.end + 2) & (traits.LETTER | traits.DIGIT):
                break
            self._append_letter(token, piece + 1)
            piece += 2
        initial: cython.bint = length == 1 and token.flags & (traits.CAPITALISED | traits.DOTTED)
        if self._code(token.end) != DOT or not (initial or self.abbreviations.has(token.folded)):
            return piece
        if length == 1 and not token.flags & traits.DOTTED:
            # In "World War I. The" the dot ends the sentence and is no part of the name.
            at: cython.int = token.end + 1 + (self._code(token.end + 1) == BLANK)
            if not self._kind(at) & traits.LETTER:
                return piece
            word: cython.pointer[Token] = piece + 1
            is_starter: cython.bint = self._kind(at) & traits.HAS_UPPER and self.sentence_starters.has(word.folded)
            if is_starter and self._code(word.end) != DOT:
                return piece
        token.end += 1
        token.flags |= traits.DOTTED
        return piece + 1

    def _append_letter(self, token: cython.pointer[Token], piece: cython.pointer[Token]) -> cython.void:
        at: cython.int
        for at in range(piece.start, piece.end):
            character: cython.pointer[Character] = self.characters + self.text[at]
            token.exact = token.exact * character.exact_factor + character.exact_term
            token.folded = token.folded * character.folded_factor + character.folded_term
        self._note_capitals(piece)
        if token.flags & piece.flags & traits.HAS_UPPER:
            piece.flags |= traits.ALL_CAPITALS
        if (token.flags | piece.flags) & traits.HAS_LOWER:
            piece.flags &= ~traits.ALL_CAPITALS
        token.end = piece.end
        token.flags |= piece.flags | traits.DOTTED

    def _mark_sentences(self) -> cython.void:
        terminal: cython.int = -1
        awaits_word: cython.bint = True
        index: cython.int
        for index in range(self.count):
            token: cython.pointer[Token] = self.items + index
            if token.flags & traits.LINE_START:
                # A line that starts in lower case continues a wrapped sentence.
                starts_lower: cython.bint = token.flags & (traits.HAS_LOWER | traits.CAPITALISED) == traits.HAS_LOWER
                if token.flags & traits.PARAGRAPH_START or not starts_lower or terminal >= 0:
                    token.flags |= traits.SENTENCE_START
            elif terminal >= 0:
                trailing: uint32_t = traits.TERMINAL | traits.CLOSER
                if token.flags & traits.GLUED:
                    trailing |= traits.QUOTE | traits.APOSTROPHE
                if token.flags & trailing and not token.flags & traits.TERMINAL:
                    continue
                if self._ends_sentence(terminal, index):
                    token.flags |= traits.SENTENCE_START
            terminal = index if token.flags & (traits.TERMINAL | traits.DOTTED) else -1
            awaits_word |= token.flags & traits.SENTENCE_START != 0
            if not token.flags & traits.PUNCTUATION:
                token.flags |= traits.FIRST_WORD if awaits_word else 0
                awaits_word = False
            elif token.flags & (traits.QUOTE | traits.GLUED) == traits.QUOTE:
                awaits_word |= self._code((token - 1).start) == COMMA
            else:
                awaits_word |= self._code(token.start) == COLON

    def _ends_sentence(self, terminal: cython.int, following: cython.int) -> cython.bint:
        mark: cython.pointer[Token] = self.items + terminal
        token: cython.pointer[Token] = self.items + following
        if mark.flags & traits.DOTTED:
            is_starter: cython.bint = token.flags & (traits.CAPITALISED | traits.DOTTED) == traits.CAPITALISED
            return is_starter and self.sentence_starters.has(token.folded)
        if token.flags & traits.PUNCTUATION and not token.flags & (traits.QUOTE | traits.APOSTROPHE | traits.OPENER):
            return False
        if token.flags & traits.GLUED:
            return self._code(mark.start) >= 0x3000  # full-width marks need no space after them
        # Two digits and a dot are more often an ordinal, as in the German "am 3. Mai", than a sentence's end.
        before: cython.pointer[Token] = mark - 1
        if self.dotted_ordinals and before.flags & traits.DIGIT and before.end - before.start <= 2:
            return self.sentence_starters.has(token.folded) and token.flags & traits.CAPITALISED != 0
        return token.flags & (traits.HAS_LOWER | traits.CAPITALISED) != traits.HAS_LOWER

    def flags_of(self, first: cython.int, end: cython.int) -> uint32_t:
        """The flags that any of these tokens has."""
        flags: uint32_t = 0
        index: cython.int
        for index in range(first, end):
            flags |= self.items[index].flags
        return flags

    def has_diacritics(self) -> cython.bint:
        """Whether folding changes more of the text than its case."""
        found: cython.bint = False
        at: cython.int
        for at in range(self.length):
            found |= self.characters[self.text[at]].has_diacritics
        return found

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
            if self.items[index].flags & traits.CAPITALISED and not self.is_starter(index):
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
            if not self.items[index].flags & traits.DASH:
                key = mix(key, self.items[index].folded)
        return key
