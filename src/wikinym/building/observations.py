# cython: language_level=3
"""A worker's part of the stage `context`: the words and links that stand around each link."""

from typing import Any

import cython
import numpy as np
import pyarrow as pa
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.wikinym.kb.profiles import entity_id, word_id
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.articles import ArticleStore
from wikinym.kb.store import ORDINARY, KnowledgeBase

# An observation of words: the entity, two words of the article's title, and five telling words on each side.
WORD_COLUMNS = cython.declare(cython.int, 13)
# An observation of links: the entity, the article's subject, and two links on each side.
LINK_COLUMNS = cython.declare(cython.int, 6)
# The start of an article describes its subject, in this many observations of each kind.
LEAD_ROWS = cython.declare(cython.int, 6)


def observe_shard(kb: KnowledgeBase, shard: int) -> list[tuple[Any, Any]]:
    """Observations of words and of links, first in the shard's ordinary articles and then in its withheld ones."""
    by_title = kb.lookup("entity_by_title")
    folds, subjects = kb.array("article_fold"), kb.array("article_entity")
    observer = _Observer(Tokens(kb.language), WordIndex(kb))
    found = [([np.zeros((0, WORD_COLUMNS), np.uint32)], [np.zeros((0, LINK_COLUMNS), np.uint32)]) for _ in range(2)]
    columns = ["title", "text", "link_starts", "link_ends", "link_targets", "other_targets"]
    for batch in ArticleStore(kb).batches(columns, shard):
        starts, ends = (_rows(batch[name], batch[name].values.to_numpy()) for name in columns[2:4])
        linked, others = (_rows(batch[name], by_title.get_all(batch[name].values)) for name in columns[4:])
        for row, article in enumerate(batch["article"].to_pylist()):
            words, links = found[folds[article] != ORDINARY]
            title, text, subject = batch["title"][row].as_py(), batch["text"][row].as_py(), subjects[article]
            words.append(observer.words_around(title, text, subject, linked[row], starts[row], ends[row]))
            links.extend(_links_around(subject, entities[entities >= 0]) for entities in (linked[row], others[row]))
    return [(np.concatenate(words), np.concatenate(links)) for words, links in found]


def _rows(lists: pa.ListArray, values: Any) -> list[Any]:
    return np.split(values, lists.offsets.to_numpy()[1 : len(lists)])


@cython.cclass
class _Observer:
    tokens: Tokens
    words: WordIndex

    def __init__(self, tokens: Tokens, words: WordIndex) -> None:
        self.tokens, self.words = tokens, words

    def words_around(
        self, title: str, text: str, subject: cython.int, entity_array: Any, start_array: Any, end_array: Any
    ) -> Any:
        entities: cython.const[cython.int][::1] = entity_array
        starts: cython.const[cython.int][::1] = start_array
        ends: cython.const[cython.int][::1] = end_array
        result = np.zeros((entities.shape[0] + LEAD_ROWS, WORD_COLUMNS), np.uint32)
        rows: uint32_t[:, ::1] = result
        topic = cython.declare(uint32_t[2], [0, 0])
        self._read(title)
        self._gather(self.tokens.count - 1, -1, topic, 2)
        self._read(text)
        count: cython.Py_ssize_t = 0
        link: cython.Py_ssize_t
        for link in range(entities.shape[0]):
            if entities[link] >= 0:
                rows[count, 0], rows[count, 1], rows[count, 2] = entities[link], topic[0], topic[1]
                self._gather(self.tokens.first_ending_after(starts[link]) - 1, -1, cython.address(rows[count, 3]), 5)
                self._gather(self.tokens.first_ending_after(ends[link]), 1, cython.address(rows[count, 8]), 5)
                count += 1
        index: cython.int = 0
        for _ in range(LEAD_ROWS if subject >= 0 else 0):
            rows[count, 0] = subject
            index = self._gather(index, 1, cython.address(rows[count, 1]), WORD_COLUMNS - 1)
            count += 1
        return result[:count]

    def _read(self, text: str) -> None:
        self.tokens.load(text)
        self.words.look_up(self.tokens)

    @cython.cfunc
    @cython.exceptval(check=False)
    def _gather(
        self, index: cython.int, step: cython.int, ids: cython.pointer[uint32_t], wanted: cython.int
    ) -> cython.int:
        """Take the next telling words from `index` on, in the direction `step`. Return where that ended."""
        found: cython.int = 0
        for _ in range(8 * wanted):
            if found == wanted or not 0 <= index < self.tokens.count:
                break
            if self.words.is_telling(self.tokens.items[index].word):
                ids[found] = word_id(self.tokens.items[index].folded)
                found += 1
            index += step
        return index


def _links_around(subject: cython.int, entity_array: Any) -> Any:
    entities: cython.const[cython.int][::1] = entity_array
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
