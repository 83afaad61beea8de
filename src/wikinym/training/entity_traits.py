# cython: language_level=3
"""What an entity's vector is summed from. A rare entity has no vector of its own, and borrows those of its traits."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.stdint import int64_t, uint32_t, uint64_t
from cython.cimports.wikinym.kb.entities import EntityTable
from cython.cimports.wikinym.kb.lookup import Groups, StringTable
from cython.cimports.wikinym.kb.profiles import IN_NAME
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.ranking.contexts import row_of
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.tokens import Tokens
from cython.cimports.wikinym.text.traits import TELLING

from wikinym.kb.store import ORDINARY, KnowledgeBase
from wikinym.kb.writing import Array

_MOST_CATEGORIES = cython.declare(cython.int, 8)
_MOST_OPENING_WORDS = cython.declare(cython.int, 10)
_MOST_TRAITS = cython.declare(cython.int, 40)


@cython.cclass
class EntityTraits:
    entities: EntityTable
    words: WordIndex
    tokens: Tokens
    title_words: Groups
    categories: Groups
    first_sentences: StringTable
    head_noun = cython.declare(cython.const[uint32_t][::1])
    infobox = cython.declare(cython.const[uint32_t][::1])
    folds = cython.declare(cython.const[cython.uchar][::1])
    is_frequent = cython.declare(cython.const[cython.uchar][::1])
    rows = cython.declare(uint32_t[::1])
    count: cython.Py_ssize_t
    table_rows: uint64_t

    def __init__(self, kb: KnowledgeBase, is_frequent: Array, table_rows: int) -> None:
        """Each entity that `is_frequent` is a trait of itself."""
        self.entities, self.words, self.tokens = EntityTable(kb), WordIndex(kb), Tokens(kb.language)
        self.title_words, self.categories = kb.groups("title_words"), kb.groups("wiki_article_categories")
        self.first_sentences, self.folds = kb.strings("first_sentences"), kb.array("article_fold")
        self.head_noun, self.infobox = kb.array("entity_head_noun"), kb.array("entity_infobox")
        self.is_frequent, self.table_rows = is_frequent.view(np.uint8), table_rows

    def of(self, entity_array: Any) -> tuple[Array, Array]:
        """Where each entity's traits start, with a final total, and their rows."""
        entities = cython.declare(cython.const[cython.int][::1], entity_array)
        starts, rows = np.zeros(entities.shape[0] + 1, np.int64), np.empty(entities.shape[0] * _MOST_TRAITS, np.uint32)
        offsets: int64_t[::1] = starts
        self.rows, self.count = rows, 0
        index: cython.Py_ssize_t
        for index in range(entities.shape[0]):
            self._add_entity(entities[index])
            offsets[index + 1] = self.count
        return starts, rows[: self.count].copy()

    def of_type(self, type: cython.int) -> int:
        return row_of(mix(mix(0, 1), type), self.table_rows)

    @cython.cfunc
    def _add_entity(self, entity: cython.int) -> cython.int:
        type: cython.int = self.entities.type[entity]
        self._add(1, type)
        if self.is_frequent[entity]:
            self._add(2, entity)
        if self.entities.fine_type[entity]:
            self._add(3, self.entities.fine_type[entity])
        last_word: uint64_t = 0
        place: int64_t
        for place in range(self.title_words.offsets[entity], self.title_words.offsets[entity + 1]):
            item: uint64_t = self.title_words.members[place]
            self._add(4, item)
            last_word = item if item & IN_NAME else last_word
        # The last word of a title is often its head: "River", "language", "F.C.".
        self._add(5, last_word << 3 | type)
        article: cython.int = self.entities.article[entity]
        # A withheld article must not find its own first sentence in its subject's vector.
        if article < 0 or self.folds[article] != ORDINARY:
            return 0
        self._add(6, self.head_noun[entity])
        self._add(7, self.infobox[entity])
        first: int64_t = self.categories.offsets[article]
        for place in range(first, min(self.categories.offsets[article + 1], first + _MOST_CATEGORIES)):
            self._add(8, self.categories.members[place])
        self.tokens.load(self.first_sentences.get(article))
        self.words.look_up(self.tokens)
        end: cython.Py_ssize_t = self.count + _MOST_OPENING_WORDS
        index: cython.int
        for index in range(self.tokens.count):
            if self.count < end and self.tokens.items[index].flags & TELLING:
                self._add(9, self.tokens.items[index].folded)
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _add(self, kind: uint64_t, value: uint64_t) -> cython.void:
        self.rows[self.count] = row_of(mix(mix(0, kind), value), self.table_rows)
        self.count += 1
