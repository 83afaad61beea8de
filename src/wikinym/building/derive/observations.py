# cython: language_level=3
"""The words and links that stand around each link of an article, as rows for `add_to_profiles`."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.wikinym.kb.profiles import entity_id, word_id
from cython.cimports.wikinym.text.tokens import Tokens
from cython.cimports.wikinym.text.traits import PUNCTUATION, Token
from cython.cimports.wikinym.text.word_set import WordSet

from wikinym.languages import Language

# An observation of words: the entity, two words of the article's title, and five uncommon words on each side.
WORD_ROW_WIDTH = cython.declare(cython.int, 13)
# An observation of links: the entity, the article's subject, and two links on each side.
LINK_ROW_WIDTH = cython.declare(cython.int, 6)
# The start of an article describes its subject, in this many observations of each kind.
LEAD_ROWS = cython.declare(cython.int, 6)


@cython.cclass
class WordObserver:
    """`links` has the entity, start and end of each link of a shard. `add` reads the article that `tokens` hold."""

    tokens: Tokens
    title_tokens: Tokens
    common_words: WordSet
    entities = cython.declare(cython.const[cython.int][::1])
    starts = cython.declare(cython.const[cython.int][::1])
    ends = cython.declare(cython.const[cython.int][::1])
    rows = cython.declare(uint32_t[:, ::1])
    taken: cython.Py_ssize_t
    count: cython.Py_ssize_t

    def __init__(
        self, tokens: Tokens, language: Language, common_words: list[str], articles: int, links: tuple[Any, Any, Any]
    ) -> None:
        self.tokens, self.title_tokens, self.common_words = tokens, Tokens(language), WordSet(common_words, language)
        self.entities, self.starts, self.ends = links
        self.rows = np.zeros((len(self.entities) + LEAD_ROWS * articles, WORD_ROW_WIDTH), np.uint32)

    def add(self, title: str, subject: cython.int, first_link: cython.Py_ssize_t, end_link: cython.Py_ssize_t) -> None:
        rows, items = self.rows, self.tokens.items
        topic = cython.declare(uint32_t[2], [0, 0])
        self.title_tokens.load(title)
        self._gather(self.title_tokens, self.title_tokens.count - 1, -1, topic, 2)
        end: cython.int = 0
        link: cython.Py_ssize_t
        for link in range(first_link, end_link):
            first: cython.int = end
            while first < self.tokens.count and items[first].end <= self.starts[link]:
                first += 1
            end = first
            while end < self.tokens.count and items[end].start < self.ends[link]:
                end += 1
            if self.entities[link] >= 0:
                rows[self.count, 0], rows[self.count, 1], rows[self.count, 2] = self.entities[link], topic[0], topic[1]
                self._gather(self.tokens, first - 1, -1, cython.address(rows[self.count, 3]), 5)
                self._gather(self.tokens, end, 1, cython.address(rows[self.count, 8]), 5)
                self.count += 1
        index: cython.int = 0
        for _ in range(LEAD_ROWS if subject >= 0 else 0):
            if index == self.tokens.count:
                break
            rows[self.count, 0] = subject
            index = self._gather(self.tokens, index, 1, cython.address(rows[self.count, 1]), WORD_ROW_WIDTH - 1)
            self.count += 1

    def take(self) -> Any:
        """The observations since the last call."""
        first, self.taken = self.taken, self.count
        return np.asarray(self.rows)[first : self.count]

    @cython.cfunc
    @cython.exceptval(check=False)
    def _gather(
        self, tokens: Tokens, index: cython.int, step: cython.int, ids: cython.pointer[uint32_t], wanted: cython.int
    ) -> cython.int:
        """Take the next uncommon words from `index` on, in the direction `step`. Return where that ended."""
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


def links_around(articles: Any, subjects: Any, *kinds: tuple[Any, Any]) -> Any:
    """`kinds` are the links in prose and the others. Each is where each article's links start, and their entities."""
    room = sum([len(entities) for _, entities in kinds])
    result = np.zeros((room + len(kinds) * LEAD_ROWS * len(articles), LINK_ROW_WIDTH), np.uint32)
    rows: uint32_t[:, ::1] = result
    chosen = cython.declare(cython.const[int64_t][::1], articles)
    subject_of = cython.declare(cython.const[cython.int][::1], subjects)
    known: cython.int[::1] = np.empty(room + 1, np.int32)
    count: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    link: cython.Py_ssize_t
    for kind in kinds:
        bounds = cython.declare(cython.const[cython.int][::1], kind[0])
        targets = cython.declare(cython.const[cython.int][::1], kind[1])
        for index in range(chosen.shape[0]):
            length: cython.Py_ssize_t = 0
            for link in range(bounds[chosen[index]], bounds[chosen[index] + 1]):
                known[length] = targets[link]
                length += targets[link] >= 0
            count += _observe_links(subject_of[chosen[index]], known[:length], rows[count:])
    return result[:count]


@cython.cfunc
def _observe_links(subject: cython.int, entities: cython.int[::1], rows: uint32_t[:, ::1]) -> cython.Py_ssize_t:
    count: cython.Py_ssize_t = entities.shape[0]
    lead_links: cython.Py_ssize_t = min(count, LEAD_ROWS * (LINK_ROW_WIDTH - 1)) if subject >= 0 else 0
    link: cython.Py_ssize_t
    column: cython.Py_ssize_t
    for link in range(count):
        rows[link, 0], rows[link, 1] = entities[link], entity_id(subject) if subject >= 0 else 0
        for column in range(2, LINK_ROW_WIDTH):
            other: cython.Py_ssize_t = link + column - (4 if column < 4 else 3)
            if 0 <= other < count and entities[other] != entities[link]:
                rows[link, column] = entity_id(entities[other])
    for link in range(lead_links):
        rows[count + link // (LINK_ROW_WIDTH - 1), 0] = subject
        rows[count + link // (LINK_ROW_WIDTH - 1), 1 + link % (LINK_ROW_WIDTH - 1)] = entity_id(entities[link])
    return count + (lead_links + LINK_ROW_WIDTH - 2) // (LINK_ROW_WIDTH - 1)
