# cython: language_level=3
"""Finds the names of one article: its links, what its editors left unlinked, and what stays in doubt."""

from typing import Any, NamedTuple

import cython
import numpy as np
from cython.cimports.wikinym.corpus import labeller as records
from cython.cimports.wikinym.corpus import marks as kinds
from cython.cimports.wikinym.corpus.conventions import Conventions
from cython.cimports.wikinym.corpus.doubts import Doubts
from cython.cimports.wikinym.corpus.marks import LABELLED, OUTSIDE, Mark, claim, is_free
from cython.cimports.wikinym.corpus.recovery import Recovery
from cython.cimports.wikinym.corpus.surroundings import Surroundings
from cython.cimports.wikinym.kb.entities import MISC, EntityTable
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.spotting.spotter import Spot
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.corpus.articles import Article, Numbers, read_articles
from wikinym.corpus.settings import DEFAULT_MIN_CONFIDENCE
from wikinym.kb.articles import ArticleStore
from wikinym.kb.store import KnowledgeBase
from wikinym.spotting.spotter import open_spotter

ORIGINS = ("link", "own_name", "repeat", "partial_name", "acronym", "only_sense")
LABELLED_STATE = int(LABELLED)

# How many row groups of articles, of some 65,000 words each, teach what stands around names, and how demonyms end.
_SAMPLED_GROUPS = 4
_learnt: dict[object, Any] = {}


class SilverMention(NamedTuple):
    """Offsets are characters. `entity` is a row or -1, `type` is as in `entity_type`, `origin` is one of ORIGINS."""

    start: int
    end: int
    entity: int
    type: int
    origin: str
    # False where it may be only a part of a longer name, or may as well be of another entity. Only if it is sure does
    # an `entity` of -1 mean that the wiki has no article.
    sure: bool


class Labeller:
    """Holds the labels of one article at a time. `kb` must be whole, not withheld."""

    def __init__(
        self,
        kb: KnowledgeBase,
        min_confidence: float = DEFAULT_MIN_CONFIDENCE,
        *,
        links_only: bool = False,
        fine_types: bool = False,
    ) -> None:
        """`links_only` is the recipe of Hahm et al.: links as they are, their repeats and the article's title.

        With `fine_types`, an entity that has only a fine type, such as a disease, is labelled too, as MISC.
        """
        self.tokens = Tokens(kb.language)
        self.words = WordIndex(kb)
        self.spotter = open_spotter(kb, self.tokens)
        self.names, self.entities = self.spotter.names, EntityTable(kb)
        self.conventions = Conventions(self.tokens, self.names, self.words, self.entities, kb.language)
        self.doubts = Doubts(self.spotter, self.conventions)
        # A worker makes a labeller for each shard, and learns only for the first.
        source = (kb.folder, kb.manifest.fingerprint, kb.is_withheld, fine_types)
        self.surroundings, self.conventions.learnt_endings = _learnt.get(source) or (
            Surroundings(),
            self.conventions.learnt_endings,
        )
        self.recovery = Recovery(self.spotter, self.conventions, self.surroundings, Tokens(kb.language), fine_types)
        self.mark_memory, self.sentence_memory = Buffer(), Buffer()
        self.least_confidence = round(255 * min_confidence)
        self.links_only, self.fine_types = links_only, fine_types
        if not links_only and source not in _learnt:
            self._learn(kb)
            if kb.manifest.fingerprint:
                _learnt.clear()
                _learnt[source] = self.surroundings, self.conventions.learnt_endings

    def _learn(self, kb: KnowledgeBase) -> None:
        """Always from the same articles, so that labels do not depend on what else a labeller is given."""
        groups = ArticleStore(kb).parts(1)
        step = max(1, len(groups) // _SAMPLED_GROUPS)
        for article in read_articles(kb, (row for rows in groups[step // 2 :: step][:_SAMPLED_GROUPS] for row in rows)):
            self.label(article)
            self.surroundings.learn(self.tokens, self.marks)
            index: cython.int
            for index in range(self.tokens.count):
                if self.marks[index].end == index + 1:
                    self.conventions.learn_ending(index)

    def label(self, article: Article) -> cython.int:
        self.tokens.load(article.text)
        self.conventions.read(article)
        # As with tokens, there is a blank before the first and after the last.
        memory: cython.p_void = self.mark_memory.zeroed((self.tokens.count + 2) * cython.sizeof(Mark))
        self.marks = cython.cast(cython.pointer[Mark], memory) + 1
        self.spotter.scan(self.fine_types, self.links_only)
        if self.links_only:
            self._copy_links(article)
        else:
            self.words.look_up(self.tokens)
            self._mark_links(article)
            self.recovery.run(self.marks, article)
            self.doubts.mark(self.marks)
        return self._split_sentences(article)

    def mentions(self) -> list[SilverMention]:
        """Every mention of a name, in complete sentences or not."""
        found = []
        index: cython.int
        for index in range(self.tokens.count):
            mark: Mark = self.marks[index]
            if mark.end:
                start, end = self.tokens.items[index].start, self.tokens.items[mark.end - 1].end
                entity, sure = -1 if mark.is_open else mark.entity, mark.state == LABELLED and not mark.is_open
                found.append(SilverMention(start, end, entity, mark.type, ORIGINS[mark.origin], sure))
        return found

    def labels(self) -> Numbers:
        """For training on every sentence: the start, end, state and sure type of each mention and doubtful token."""
        table = np.empty((self.tokens.count, 4), np.int32)
        rows: cython.int[:, ::1] = table
        count: cython.int = 0
        index: cython.int = 0
        while index < self.tokens.count:
            mark: Mark = self.marks[index]
            end: cython.int = mark.end or index + 1
            if mark.state != OUTSIDE:
                rows[count, 0], rows[count, 1] = self.tokens.items[index].start, self.tokens.items[end - 1].end
                is_typed: cython.bint = mark.state == LABELLED and mark.confidence >= self.least_confidence
                rows[count, 2], rows[count, 3] = mark.state, mark.type if is_typed else 0
                count += 1
            index = end
        return table[:count]

    def sentences(self) -> list[tuple[int, int, bool]]:
        """The start and end of each sentence, and whether it is complete: prose with every likely name typed."""
        items: cython.pointer[traits.Token] = self.tokens.items
        return [
            (items[sentence.first].start, items[sentence.end - 1].end, not sentence.flaws)
            for sentence in self.sentence_items[: self.sentence_count]
        ]

    def _mark_links(self, article: Article) -> cython.int:
        starts = cython.declare(cython.const[cython.int][::1], article.link_starts)
        ends = cython.declare(cython.const[cython.int][::1], article.link_ends)
        entities = cython.declare(cython.const[cython.int][::1], article.link_entities)
        mark = cython.declare(Mark)
        mark.is_open = False
        link: cython.Py_ssize_t
        for link in range(starts.shape[0]):
            first: cython.int = self.tokens.first_ending_after(starts[link])
            end: cython.int = min(self.tokens.first_ending_after(ends[link] - 1) + 1, self.tokens.count)
            if self.fine_types and self.conventions.has_only_fine_type(entities[link]):
                mark.end, mark.entity, mark.type, mark.confidence = end, entities[link], MISC, 255
            elif not (
                self.conventions.narrow(cython.address(first), cython.address(end), entities[link])
                and self.conventions.classify(cython.address(mark), first, end, entities[link])
            ):
                continue
            if first < end and is_free(self.marks, self.tokens.items, first, end):
                claim(self.marks, first, mark, kinds.LINK)
        return 0

    def _copy_links(self, article: Article) -> cython.int:
        mark = cython.declare(Mark)
        mark.confidence, mark.is_open = 255, False
        anchors: KeyTable = KeyTable()
        anchors.clear(len(article.link_entities))
        entity: cython.int
        for start, stop, entity in zip(article.link_starts, article.link_ends, article.link_entities, strict=True):
            first: cython.int = self.tokens.first_ending_after(start)
            mark.end = min(self.tokens.first_ending_after(stop - 1) + 1, self.tokens.count)
            if (
                entity >= 0
                and first < mark.end
                and self.entities.type[entity]
                and is_free(self.marks, self.tokens.items, first, mark.end)
            ):
                mark.entity, mark.type = entity, self.entities.type[entity]
                claim(self.marks, first, mark, kinds.LINK)
                anchors.at(self.tokens.folded_key(first, mark.end))[0] = first + 1
        title: str = self.conventions.name_rules.without_qualifier(article.title)
        number: cython.int
        for number in range(self.spotter.count):
            spot: Spot = self.spotter.spots[number]
            if not is_free(self.marks, self.tokens.items, spot.first, spot.end):
                continue
            if anchor := anchors.get(self.tokens.folded_key(spot.first, spot.end)):
                mark.entity, origin = self.marks[anchor - 1].entity, kinds.REPEAT
            elif article.entity >= 0 and self.conventions.spelling(spot.first, spot.end) == title:
                mark.entity, origin = article.entity, kinds.OWN_NAME
            else:
                continue
            mark.end, mark.type = spot.end, self.entities.type[mark.entity]
            if mark.type:
                claim(self.marks, spot.first, mark, origin)
        return 0

    def _split_sentences(self, article: Article) -> cython.int:
        headings = cython.declare(cython.const[cython.int][::1], article.heading_starts)
        gaps = cython.declare(cython.const[cython.int][::1], article.gaps)
        items: cython.pointer[traits.Token] = self.tokens.items
        memory: cython.p_void = self.sentence_memory.reserve(self.tokens.count * cython.sizeof(records.Sentence))
        self.sentence_items, self.sentence_count = cython.cast(cython.pointer[records.Sentence], memory), 0
        heading: cython.Py_ssize_t = 0
        gap: cython.Py_ssize_t = 0
        index: cython.int = 0
        while index < self.tokens.count:
            sentence: cython.pointer[records.Sentence] = self.sentence_items + self.sentence_count
            self.sentence_count += 1
            sentence.first, sentence.flaws = index, 0
            while True:
                mark: cython.pointer[Mark] = self.marks + index
                if mark.state > LABELLED or (mark.end and (not mark.type or mark.confidence < self.least_confidence)):
                    sentence.flaws |= records.UNACCOUNTED
                index = mark.end or index + 1
                if items[index].flags & (traits.SENTENCE_START | traits.LINE_START):
                    break
            sentence.end = index
            while heading < headings.shape[0] and headings[heading] <= items[sentence.first].start:
                sentence.flaws |= records.HEADING
                heading += 1
            while gap < gaps.shape[0] and gaps[gap] < items[index].start:
                sentence.flaws |= records.LOST_WORDS
                gap += 1
        return 0
