# cython: language_level=3
"""A worker's part of learning the vectors: each mention of an entity, with the words around it and its rivals."""

from typing import TYPE_CHECKING, Any

import cython
import numpy as np
from cython.cimports.libc.math import log2f
from cython.cimports.libc.stdint import int32_t, uint32_t
from cython.cimports.wikinym.corpus.labeller import Labeller
from cython.cimports.wikinym.corpus.marks import LABELLED, LINK, Mark
from cython.cimports.wikinym.linking.ranking.candidates import (
    MOST_CANDIDATES,
    OTHER_ENDING,
    CandidateEntity,
    CandidateFinder,
    prior_of,
)
from cython.cimports.wikinym.linking.ranking.contexts import Contexts, topic_row
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.traits import TELLING
from cython.cimports.wikinym.training import vector_examples as columns

from wikinym.corpus.articles import Article, read_articles
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import Array
from wikinym.linking.ranking.contexts import PATTERNS

if TYPE_CHECKING:
    # The module also holds the `cpdef` enums of its .pxd, which type checkers do not read.
    def __getattr__(name: str) -> Any: ...


def make_examples(kb: KnowledgeBase, table_rows: int, articles: list[int]) -> tuple[Array, Array]:
    """A row for each mention, and the rows of the articles' telling words, to which the first ones point."""
    collector = _Collector(kb, table_rows)
    examples, words = [np.empty((0, columns.BESIDE + len(PATTERNS)), np.uint32)], [np.empty(0, np.uint32)]
    for article in read_articles(kb, articles):
        for found, part in zip((examples, words), collector.read(article), strict=True):
            found.append(part)
    return np.concatenate(examples), np.concatenate(words)


@cython.cclass
class _Collector:
    labeller: Labeller
    contexts: Contexts
    finder: CandidateFinder
    repeats: KeyTable
    rows = cython.declare(uint32_t[:, ::1])
    words_before = cython.declare(uint32_t[::1])
    count: cython.Py_ssize_t
    word_count: uint32_t

    def __init__(self, kb: KnowledgeBase, table_rows: int) -> None:
        self.labeller, self.repeats = Labeller(kb), KeyTable()
        self.contexts = Contexts(kb, self.labeller.tokens, self.labeller.words, PATTERNS, (table_rows, table_rows))
        self.finder = CandidateFinder(kb.withheld(), self.labeller.words, self.labeller.entities)

    def read(self, article: Article) -> tuple[Array, Array]:
        self.labeller.label(article)
        tokens = self.labeller.tokens
        word_array = self._words()
        starts = cython.declare(cython.const[cython.int][::1], article.link_starts)
        ends = cython.declare(cython.const[cython.int][::1], article.link_ends)
        entities = cython.declare(cython.const[cython.int][::1], article.link_entities)
        table = np.empty((tokens.count + starts.shape[0], columns.BESIDE + self.contexts.count), np.uint32)
        self.rows, self.count = table, 0
        index: cython.int
        for index in range(starts.shape[0]):
            first: cython.int = tokens.first_ending_after(starts[index])
            end: cython.int = min(tokens.first_ending_after(ends[index] - 1) + 1, tokens.count)
            if entities[index] >= 0 and first < end:
                self._add(first, end, entities[index], LINK)
        self.repeats.clear(tokens.count // 2 + 1)
        for index in range(tokens.count):
            mark: Mark = self.labeller.marks[index]
            if mark.end and mark.state == LABELLED and mark.origin != LINK and mark.entity >= 0 and not mark.is_open:
                # The first, second, fourth and so on, or an article's subject would drown the rest.
                repeats: cython.pointer[int32_t] = self.repeats.at(mix(0, mark.entity))
                repeats[0] += 1
                if not repeats[0] & (repeats[0] - 1):
                    self._add(index, mark.end, mark.entity, mark.origin)
        return table[: self.count].copy(), word_array

    def _words(self) -> Array:
        tokens = self.labeller.tokens
        found = np.empty(tokens.count, np.uint32)
        words: uint32_t[::1] = found
        self.words_before = np.empty(tokens.count + 1, np.uint32)
        count: cython.int = 0
        index: cython.int
        for index in range(tokens.count):
            self.words_before[index] = self.word_count + count
            if tokens.items[index].flags & TELLING:
                words[count] = topic_row(self.contexts, index)
                count += 1
        self.words_before[tokens.count] = self.word_count = self.word_count + count
        return found[:count]

    @cython.cfunc
    def _add(self, first: cython.int, end: cython.int, entity: cython.int, origin: cython.int) -> cython.int:
        tokens = self.labeller.tokens
        row: cython.pointer[uint32_t] = cython.address(self.rows[self.count, 0])
        self.count += 1
        row[columns.ARTICLE_START], row[columns.ARTICLE_END] = self.words_before[0], self.word_count
        row[columns.MENTION_START], row[columns.MENTION_END] = self.words_before[first], self.words_before[end]
        self.contexts.beside(first, end, row + columns.BESIDE)
        place: cython.int
        for place in range(columns.SENSES, columns.BESIDE):
            row[place] = 0
        row[columns.SENSES] = entity << 8
        # Only an editor's choice tells senses apart. Other labels follow from the prior, or from another mention.
        if origin != LINK:
            return 0
        candidates = cython.declare(CandidateEntity[MOST_CANDIDATES])
        start: cython.int = tokens.items[first].start
        self.finder.find(tokens.text + start, tokens.items[end - 1].end - start, candidates)
        place = columns.SENSES + 1
        index: cython.int
        for index in range(self.finder.count):
            candidate: CandidateEntity = candidates[index]
            prior: uint32_t = _in_steps(prior_of(candidates + index, self.labeller.entities.links[candidate.entity]))
            if candidate.entity == entity:
                row[columns.SENSES] |= prior
            elif place < columns.BESIDE and candidate.route <= OTHER_ENDING:
                row[place] = candidate.entity << 8 | prior
                place += 1
        return 0


@cython.cfunc
def _in_steps(prior: cython.float) -> uint32_t:
    return cython.cast(uint32_t, columns.STEPS_TO_DOUBLE * log2f(20 * prior) + 1.5)
