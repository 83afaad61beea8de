# cython: language_level=3
"""The words and links that stand around each link of an article, as rows for `add_to_profiles`."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.wikinym.kb.profiles import entity_id, word_id
from cython.cimports.wikinym.text.layout import PUNCTUATION, Token
from cython.cimports.wikinym.text.tokens import Tokens
from cython.cimports.wikinym.text.word_set import WordSet

from wikinym.languages import Language

# An observation of words: the entity, two words of the article's title, and five telling words on each side.
WORD_COLUMNS = cython.declare(cython.int, 13)
# An observation of links: the entity, the article's subject, and two links on each side.
LINK_COLUMNS = cython.declare(cython.int, 6)
# The start of an article describes its subject, in this many observations of each kind.
LEAD_ROWS = cython.declare(cython.int, 6)


@cython.cclass
class WordObserver:
    """Looks at the text that its tokens hold."""

    tokens: Tokens
    title_tokens: Tokens
    common_words: WordSet

    def __init__(self, tokens: Tokens, language: Language, common_words: list[str]) -> None:
        self.tokens, self.title_tokens, self.common_words = tokens, Tokens(language), WordSet(common_words)

    def words_around(self, title: str, subject: cython.int, entity_array: Any, start_array: Any, end_array: Any) -> Any:
        entities = cython.declare(cython.const[cython.int][::1], entity_array)
        starts = cython.declare(cython.const[cython.int][::1], start_array)
        ends = cython.declare(cython.const[cython.int][::1], end_array)
        result = np.zeros((entities.shape[0] + LEAD_ROWS, WORD_COLUMNS), np.uint32)
        rows: uint32_t[:, ::1] = result
        topic = cython.declare(uint32_t[2], [0, 0])
        self.title_tokens.load(title)
        self._gather(self.title_tokens, self.title_tokens.count - 1, -1, topic, 2)
        count: cython.Py_ssize_t = 0
        end: cython.int = 0
        link: cython.Py_ssize_t
        for link in range(entities.shape[0]):
            first: cython.int = end
            while first < self.tokens.count and self.tokens.items[first].end <= starts[link]:
                first += 1
            end = first
            while end < self.tokens.count and self.tokens.items[end].start < ends[link]:
                end += 1
            if entities[link] >= 0:
                rows[count, 0], rows[count, 1], rows[count, 2] = entities[link], topic[0], topic[1]
                self._gather(self.tokens, first - 1, -1, cython.address(rows[count, 3]), 5)
                self._gather(self.tokens, end, 1, cython.address(rows[count, 8]), 5)
                count += 1
        index: cython.int = 0
        for _ in range(LEAD_ROWS if subject >= 0 else 0):
            rows[count, 0] = subject
            index = self._gather(self.tokens, index, 1, cython.address(rows[count, 1]), WORD_COLUMNS - 1)
            count += 1
        return result[:count]

    @cython.cfunc
    @cython.exceptval(check=False)
    def _gather(
        self, tokens: Tokens, index: cython.int, step: cython.int, ids: cython.pointer[uint32_t], wanted: cython.int
    ) -> cython.int:
        """Take the next telling words from `index` on, in the direction `step`. Return where that ended."""
        found: cython.int = 0
        for _ in range(8 * wanted):
            if found == wanted or not 0 <= index < tokens.count:
                break
            token: cython.pointer[Token] = tokens.items + index
            if not token.flags & PUNCTUATION and not self.common_words.has(token.folded):
                ids[found] = word_id(token.folded)
                found += 1
            index += step
        return index


def links_around(subject: cython.int, entity_array: Any) -> Any:
    entities = cython.declare(cython.const[cython.int][::1], entity_array)
    count: cython.Py_ssize_t = entities.shape[0]
    lead_links: cython.Py_ssize_t = min(count, LEAD_ROWS * (LINK_COLUMNS - 1)) if subject >= 0 else 0
    result = np.zeros((count + (lead_links + LINK_COLUMNS - 2) // (LINK_COLUMNS - 1), LINK_COLUMNS), np.uint32)
    rows: uint32_t[:, ::1] = result
    link: cython.Py_ssize_t
    column: cython.Py_ssize_t
    for link in range(count):
        rows[link, 0], rows[link, 1] = entities[link], entity_id(subject) if subject >= 0 else 0
        for column in range(2, LINK_COLUMNS):
            other: cython.Py_ssize_t = link + column - (4 if column < 4 else 3)
            if 0 <= other < count and entities[other] != entities[link]:
                rows[link, column] = entity_id(entities[other])
    for link in range(lead_links):
        rows[count + link // (LINK_COLUMNS - 1), 0] = subject
        rows[count + link // (LINK_COLUMNS - 1), 1 + link % (LINK_COLUMNS - 1)] = entity_id(entities[link])
    return result
