# cython: language_level=3
"""The words around a mention, each hashed to a row of a table of vectors. Training and linking share this."""

import re
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.ranking import contexts as records
from cython.cimports.wikinym.linking.ranking.contexts import CLASS_MASK, VIEWS
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.models import open_model
from wikinym.kb.store import KnowledgeBase

if TYPE_CHECKING:
    # The module also holds the `cpdef` enums of its .pxd, which type checkers do not read.
    def __getattr__(name: str) -> Any: ...


# A pattern is a name, and up to three tokens by their distance from the mention, whose last token is at 0. Patterns of
# one name share their vectors. A stored model lists its own patterns. A token counts as a "word", as its learnt
# "class", or by its "shape", in which all capitalised words are alike.
PATTERNS = (
    "previous: word-1",
    "next: word+1",
    "previous_class: class-1",
    "next_class: class+1",
    "two_before: shape-2 shape-1",
    "two_after: shape+1 shape+2",
    # A country's name and its adjective have other words around them, though both may link to it.
    "own_and_previous: shape-1 class+0",
    "own_and_next: class+0 class+1",
    "before: word-2",
    "after: word+2",
)
_KINDS = ("word", "shape", "class")
_PATTERN = re.compile(r"(\w+):((?: (?:word|shape|class)[-+][0-4]){1,3})")

# In place of a word's hash. The hashes of single characters are small numbers, so these are large ones.
_OUTSIDE_SENTENCE = cython.declare(uint64_t, 0)
_NUMBER = cython.declare(uint64_t, 1 << 62)
_CAPITALISED = cython.declare(uint64_t, 1 << 61)
_RARE_WORD = cython.declare(uint64_t, 1 << 60)
_CLASSES = cython.declare(uint64_t, 1 << 59)
_ODD = cython.declare(uint64_t, 0x2545F4914F6CDD1D)
_FEWEST_DOCUMENTS = cython.declare(uint32_t, 4)


class Contexts:
    def __init__(
        self, kb: KnowledgeBase, tokens: Tokens, words: WordIndex, patterns: Sequence[str], table_rows: tuple[int, int]
    ) -> None:
        """Raises ValueError for a pattern that it cannot read."""
        self.tokens, self.words, self.count = tokens, words, len(patterns)
        self.beside_rows, self.topic_rows = table_rows
        tagger = open_model(kb, "tagger")
        self.has_classes = tagger is not None and tagger.has("classes")
        if tagger is not None and self.has_classes:
            self.classes = tagger.array("classes", "H", words.size, 2)
        self.patterns: Any  # a C array
        for number, pattern in enumerate(patterns):
            match = _PATTERN.fullmatch(pattern)
            if not match or number == records.MOST_PATTERNS:
                raise ValueError(pattern)
            found = re.findall(r"([a-z]+)([-+].)", match[2])
            views = [records.KINDS * (records.REACH + int(distance)) + _KINDS.index(kind) for kind, distance in found]
            self.patterns[number].salt = mix(0, zlib.crc32(match[1].encode()))
            # The last view is always 0, and fills the unused places.
            self.patterns[number].views = [*views, VIEWS - 1, VIEWS - 1][:3]

    def beside(self, first: cython.int, end: cython.int, rows: cython.pointer[uint32_t]) -> cython.void:
        """Put a row for each pattern into `rows`."""
        views = cython.declare(uint64_t[VIEWS])
        number: cython.int
        for number in range(VIEWS):
            views[number] = _OUTSIDE_SENTENCE
        for number in range(1, records.REACH + 1):
            if self.tokens.items[first - number + 1].flags & traits.SENTENCE_START or first < number:
                break
            self._view(first - number, views + records.KINDS * (records.REACH - number))
        for number in range(first == end, records.REACH + 1):
            index: cython.int = end + number - 1
            if number and (index >= self.tokens.count or self.tokens.items[index].flags & traits.SENTENCE_START):
                break
            self._view(index, views + records.KINDS * (records.REACH + number))
        for number in range(self.count):
            pattern: cython.pointer[records.Pattern] = self.patterns + number
            key: uint64_t = (views[pattern.views[0]] * _ODD + views[pattern.views[1]]) * _ODD + views[pattern.views[2]]
            rows[number] = records.row_of(mix(pattern.salt, key), self.beside_rows)

    def _view(self, index: cython.int, views: cython.pointer[uint64_t]) -> cython.void:
        """The token as a word, by its shape, and by its class."""
        token: cython.pointer[traits.Token] = self.tokens.items + index
        views[0] = views[1] = views[2] = token.folded
        if token.flags & traits.DIGIT:
            views[0] = views[1] = views[2] = _NUMBER - min(token.end - token.start, 5)
        elif not token.flags & traits.PUNCTUATION:
            is_rare: cython.bint = token.word < 0 or self.words.words[token.word].documents < _FEWEST_DOCUMENTS
            has_capital: cython.bint = token.flags & traits.CAPITALISED != 0
            if has_capital and (is_rare or not token.flags & traits.FIRST_WORD):
                views[1] = _CAPITALISED
            elif is_rare:
                views[1] = _RARE_WORD
            if is_rare:
                views[0] = views[2] = views[1]
            word_class: uint64_t = 0
            if self.has_classes and token.word >= 0:
                word_class = self.classes[2 * token.word + has_capital] & CLASS_MASK
            if word_class:
                views[2] = _CLASSES - word_class
