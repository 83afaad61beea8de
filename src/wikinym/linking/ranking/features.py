# cython: language_level=3
"""What the ranker sees: a row of numbers for each candidate of each name in a passage."""

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy
from cython.cimports.wikinym.kb import names
from cython.cimports.wikinym.kb.entities import EntityTable
from cython.cimports.wikinym.kb.lookup import prefetch_members
from cython.cimports.wikinym.kb.profiles import IN_QUALIFIER, entity_id, popularity_rank, word_id
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.ranking import features as f
from cython.cimports.wikinym.linking.ranking.candidates import (
    IN_DOCUMENT,
    MOST_CANDIDATES,
    OTHER_ENDING,
    Candidate,
    CandidateFinder,
)
from cython.cimports.wikinym.linking.ranking.clues import SEVERAL, Clue, Clues, add_clue, clue_weight, place_of
from cython.cimports.wikinym.linking.spans import NONE, Span
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix, prefetch
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.store import KnowledgeBase

if TYPE_CHECKING:
    # The module also holds the `cpdef` enums of its .pxd, which type checkers do not read.
    def __getattr__(name: str) -> Any: ...


# Tokens on either side of a mention that count as near it.
_NEAR = cython.declare(cython.int, 15)
# The first tokens of a text say what all of it is about.
_OPENING = cython.declare(cython.int, 100)


class Passage:
    def __init__(self, kb: KnowledgeBase, tokens: Tokens, words: WordIndex, entities: EntityTable) -> None:
        self.tokens, self.words, self.entities = tokens, words, entities
        self.finder = CandidateFinder(kb, words, entities)
        self.context_words, self.neighbours = kb.groups("context_words"), kb.groups("neighbours")
        self.title_words = self.finder.title_words
        self.word_clues, self.entity_clues = Clues(), Clues()
        self.neighbour_clues, self.name_word_clues = Clues(), Clues()
        self.query_memory, self.span_memory = Buffer(), Buffer()
        self.candidate_memory, self.query_numbers = Buffer(), KeyTable()

    def read(
        self,
        spans: cython.pointer[cython.const[Span]],
        count: cython.int,
        first_token: cython.int,
        end_token: cython.int,
    ) -> cython.int:
        """Take in a stretch of tokens and its spans. Then `describe` each query, in order."""
        self.spans, self.first_token, self.end_token, self.cursor = spans, first_token, end_token, first_token
        self.query_count = self.candidate_count = self.prefetched = 0
        self.queries = cython.cast(cython.pointer[f.Query], self.query_memory.reserve(count * cython.sizeof(f.Query)))
        self.query_of_span = cython.cast(cython.pointer[int32_t], self.span_memory.reserve(4 * count))
        self.query_numbers.clear(count)
        index: cython.int
        at: cython.int
        for index in range(count):
            key: uint64_t = spans[index].type
            for at in range(spans[index].start, spans[index].stop):
                key = key * 1_000_003 + self.tokens.text[at]
            number: cython.pointer[int32_t] = self.query_numbers.at(mix(0, key))
            if not number[0]:
                self._add_query(index)
                number[0] = self.query_count
            self.query_of_span[index] = number[0] - 1

        self._prefetch_candidates(2)
        self.word_clues.clear((end_token - first_token) // 3)
        self.word_count = 0
        self._note_words(0, min(first_token, _OPENING))
        self._note_words(first_token, end_token)
        return self._gather_entities()

    def _add_query(self, span: cython.int) -> cython.int:
        memory = self.candidate_memory.reserve((self.candidate_count + MOST_CANDIDATES) * cython.sizeof(Candidate))
        self.candidates = cython.cast(cython.pointer[Candidate], memory)
        start: cython.int = self.spans[span].start
        self.finder.find(
            self.tokens.text + start, self.spans[span].stop - start, self.candidates + self.candidate_count
        )
        query: cython.pointer[f.Query] = self.queries + self.query_count
        query.span, query.name, query.links = span, self.finder.name, self.finder.links
        query.first_candidate, query.candidates = self.candidate_count, self.finder.count
        query.word_count, query.likeliest = self.finder.word_count, NONE
        memcpy(query.word_ids, self.finder.word_ids, cython.sizeof(query.word_ids))
        index: cython.int
        for index in range(self.finder.count):
            candidate: Candidate = self.finder.items[index]
            prefetch(cython.address(self.context_words.offsets[candidate.entity]))
            prefetch(cython.address(self.neighbours.offsets[candidate.entity]))
            if candidate.route <= OTHER_ENDING and (2 * candidate.count > query.links or self.finder.count == 1):
                query.likeliest = candidate.entity
        if self.spans[span].settled and self.spans[span].entity < self.entities.count:
            query.likeliest = self.spans[span].entity
        self.query_count += 1
        self.candidate_count += self.finder.count + 1
        return 0

    def _note_words(self, first: cython.int, end: cython.int) -> cython.void:
        """The source of a word's clue is the last token where it was noted."""
        index: cython.int
        for index in range(first, end):
            if self.words.is_telling(self.tokens.items[index].word):
                word: uint32_t = word_id(self.tokens.items[index].folded)
                clue: cython.pointer[Clue] = place_of(self.word_clues, word)
                if clue.id != word:
                    self.word_count += 1
                    clue.id, clue.weight = word, self.words.weight(self.tokens.items[index].word)
                clue.source = index

    def _gather_entities(self) -> cython.int:
        """The entities that the passage surely names are clues to its other names, the rarer ones more so."""
        self.entity_clues.clear(self.query_count)
        self.name_word_clues.clear(2 * self.query_count)
        self.neighbour_clues.clear(16 * self.query_count)
        self.likely_count = 0
        number: cython.int
        word: cython.int
        place: int64_t
        for number in range(self.query_count if self.query_count > 1 else 0):
            query: cython.pointer[f.Query] = self.queries + number
            if number + 2 < self.query_count and (query + 2).likeliest != NONE:
                prefetch_members(self.neighbours, (query + 2).likeliest)
            entity: cython.int = query.likeliest
            if entity == NONE:
                continue
            for word in range(query.word_count if query.word_count > 1 else 0):
                clue: cython.pointer[Clue] = place_of(self.name_word_clues, query.word_ids[word])
                if clue.id != query.word_ids[word]:
                    clue[0] = Clue(query.word_ids[word], 1, number)
            seen: cython.bint = place_of(self.entity_clues, entity_id(entity)).id == entity_id(entity)
            weight: cython.float = 1 / sqrtf(sqrtf(self.entities.links[entity] + 10))
            add_clue(self.entity_clues, entity_id(entity), weight, number)
            if not seen:
                self.likely_count += 1
                for place in range(self.neighbours.offsets[entity], self.neighbours.offsets[entity + 1]):
                    item: uint32_t = self.neighbours.members[place] >> 8
                    if item:
                        add_clue(self.neighbour_clues, item, weight * _rarity(item), entity)
        for number in range(self.query_count):
            self._add_document_candidate(self.queries + number)
        return 0

    def _add_document_candidate(self, query: cython.pointer[f.Query]) -> cython.void:
        """ "Ford" may be the "Ford Motor Company" of the same passage."""
        if query.word_count == 0:
            return
        clue: cython.pointer[Clue] = place_of(self.name_word_clues, query.word_ids[0])
        if clue.id != query.word_ids[0] or self.queries[clue.source].word_count <= query.word_count:
            return
        fuller: cython.pointer[f.Query] = self.queries + clue.source
        shared: cython.int = 0
        index: cython.int
        for index in range(fuller.word_count):
            shared += shared < query.word_count and fuller.word_ids[index] == query.word_ids[shared]
        if shared < query.word_count:
            return
        for index in range(query.first_candidate, query.first_candidate + query.candidates):
            if self.candidates[index].entity == fuller.likeliest:
                return
        self.candidates[query.first_candidate + query.candidates] = Candidate(fuller.likeliest, IN_DOCUMENT, 0, 0, 0, 0)
        query.candidates += 1

    def describe(self, number: cython.int, rows: cython.p_float) -> cython.void:
        query: cython.pointer[f.Query] = self.queries + number
        span: cython.pointer[cython.const[Span]] = self.spans + query.span
        candidates: cython.pointer[Candidate] = self.candidates + query.first_candidate
        ahead: cython.int = min(span.end + _NEAR, self.end_token)
        self._note_words(max(self.cursor, span.first - _NEAR), ahead)
        self.cursor = max(self.cursor, ahead)

        self._prefetch_candidates(number + 3)

        all_links: cython.float = 0
        all_articles: cython.float = 0
        all_exact_articles: cython.float = 0
        all_popularity: cython.float = 0
        index: cython.int
        for index in range(query.candidates):
            all_links += candidates[index].count
            all_articles += candidates[index].articles
            all_exact_articles += candidates[index].exact_articles
            all_popularity += self.entities.links[candidates[index].entity]
        name: cython.int = query.name
        # In bytes of UTF-8, as titles are stored.
        size: cython.int = 0
        for index in range(span.start, span.stop):
            size += 1 + (self.tokens.text[index] > 0x7F) + (self.tokens.text[index] > 0x7FF)
        seen: uint32_t = self.tokens.flags_of(span.first, span.end)
        for index in range(query.candidates):
            row: cython.p_float = rows + index * f.FEATURE_COUNT
            candidate: Candidate = candidates[index]
            entity: cython.int = candidate.entity
            links: cython.float = self.entities.links[entity]
            row[f.COMMONNESS] = candidate.count / (all_links + 0.5)
            row[f.PROSE_COMMONNESS] = (candidate.articles + row[f.COMMONNESS]) / (all_articles + 1)
            row[f.EXACT_COMMONNESS] = (candidate.exact_articles + row[f.PROSE_COMMONNESS]) / (all_exact_articles + 1)
            row[f.COUNT], row[f.NAME_LINKS], row[f.CANDIDATES] = candidate.articles, all_articles, query.candidates
            row[f.SHARE_OF_ENTITY_LINKS] = candidate.count / (links + 0.5)
            row[f.ROUTE] = candidate.route
            row[f.IS_TITLE] = candidate.sources & (names.TITLE | names.REDIRECT) != 0
            row[f.OTHER_SOURCES] = candidate.sources & ~(names.TITLE | names.REDIRECT | names.ANCHOR)
            row[f.LINK_PROBABILITY] = self.finder.names.link_probability(name) if name >= 0 else -1
            row[f.NAME_DOCUMENTS] = self.finder.names.usage[name].documents if name >= 0 else 0
            row[f.MENTION_WORDS] = query.word_count
            row[f.MENTION_CASE] = seen & (traits.HAS_UPPER | traits.HAS_LOWER)
            row[f.ENTITY_LINKS], row[f.POPULARITY_SHARE] = links, links / (all_popularity + 0.5)
            row[f.HAS_PAGE_OR_ID] = 2 * (self.entities.article[entity] >= 0) + (self.entities.wikidata[entity] > 0)
            row[f.TITLE_LENGTH_GAP] = (
                self.entities.titles.offsets[entity + 1] - self.entities.titles.offsets[entity] - size
            )
            row[f.MENTION_TYPE], row[f.ENTITY_TYPE] = span.type, self.entities.type[entity]
            row[f.TYPE_FIT] = 0
            if span.type:
                row[f.TYPE_FIT] = 1 + self.entities.type_confidence[entity]
                row[f.TYPE_FIT] *= 1 if span.type == self.entities.type[entity] else -1
            row[f.PASSAGE_WORDS], row[f.PASSAGE_NAMES] = self.word_count, self.likely_count
            self._describe_title(query, entity, row)
            self._describe_context(query, entity, row)
            self._describe_links(number, entity, row)
        for index in range(f.CONTEXT, f.PASSAGE_WORDS, 2):
            _add_lead(rows + index, query.candidates)
        for index in range(f.NEIGHBOURS, f.PASSAGE_NAMES, 2):
            _add_lead(rows + index, query.candidates)
        _add_lead(rows + f.NAMED_ELSEWHERE, query.candidates)

    def _prefetch_candidates(self, end: cython.int) -> cython.void:
        """Have all that is stored of the candidates fetched, up to the query `end` or the last."""
        index: cython.int
        while self.prefetched < min(end, self.query_count):
            query: cython.pointer[f.Query] = self.queries + self.prefetched
            self.prefetched += 1
            for index in range(query.first_candidate, query.first_candidate + query.candidates):
                entity: cython.int = self.candidates[index].entity
                prefetch_members(self.context_words, entity)
                prefetch_members(self.neighbours, entity)
                prefetch_members(self.title_words, entity)
                prefetch(cython.address(self.entities.titles.offsets[entity]))
                prefetch(cython.address(self.entities.article[entity]))
                prefetch(cython.address(self.entities.wikidata[entity]))
                prefetch(cython.address(self.entities.type[entity]))
                prefetch(cython.address(self.entities.type_confidence[entity]))

    def _describe_title(
        self, query: cython.pointer[cython.const[f.Query]], entity: cython.int, row: cython.p_float
    ) -> cython.void:
        """Whether the title's other words, such as the "Texas" of "Paris, Texas", are in the passage."""
        row[f.WORDS_NOT_IN_TITLE] = query.word_count
        row[f.TITLE_WORDS_SEEN] = row[f.TITLE_WORDS_UNSEEN] = row[f.QUALIFIER_SEEN] = 0
        place: int64_t
        word: cython.int
        for place in range(self.title_words.offsets[entity], self.title_words.offsets[entity + 1]):
            item: uint32_t = self.title_words.members[place]
            for word in range(query.word_count):
                if query.word_ids[word] == item >> 8:
                    row[f.WORDS_NOT_IN_TITLE] -= 1
                    break
            else:
                clue: cython.pointer[Clue] = place_of(self.word_clues, item >> 8)
                weight: cython.float = 0
                if clue.id == item >> 8:
                    weight = clue.weight * (3 if -_NEAR <= clue.source - self.spans[query.span].first <= _NEAR else 1)
                if item & IN_QUALIFIER:
                    row[f.QUALIFIER_SEEN] = (
                        max(row[f.QUALIFIER_SEEN], weight) if weight else row[f.QUALIFIER_SEEN] or -1
                    )
                else:
                    row[f.TITLE_WORDS_SEEN] += weight
                    row[f.TITLE_WORDS_UNSEEN] += weight == 0

    def _describe_context(
        self, query: cython.pointer[cython.const[f.Query]], entity: cython.int, row: cython.p_float
    ) -> cython.void:
        first: cython.int = self.spans[query.span].first
        end: cython.int = self.spans[query.span].end
        anywhere: cython.float = 0
        near: cython.float = 0
        size: cython.int = 0
        place: int64_t
        for place in range(self.context_words.offsets[entity], self.context_words.offsets[entity + 1]):
            item: uint32_t = self.context_words.members[place]
            size += item != 0
            clue: cython.pointer[Clue] = place_of(self.word_clues, item >> 8)
            if clue.id == item >> 8 and not first <= clue.source < end:
                weight: cython.float = clue.weight * (2 - 2.0 / (1 + (item & 255)))
                anywhere += weight
                near += weight if first - _NEAR <= clue.source < end + _NEAR else 0
        scale: cython.float = 1 / sqrtf(size + 4)
        row[f.CONTEXT], row[f.NEAR_CONTEXT] = anywhere * scale / sqrtf(sqrtf(self.word_count + 1)), near * scale

    def _describe_links(self, number: cython.int, entity: cython.int, row: cython.p_float) -> cython.void:
        # The name's own likeliest sense is no evidence, for itself or against its rivals.
        own: cython.int = self.queries[number].likeliest if self.queries[number].likeliest != NONE else SEVERAL - 1
        direct: cython.float = 0
        shared: cython.float = 0
        size: cython.int = 0
        place: int64_t
        if self.likely_count:
            for place in range(self.neighbours.offsets[entity], self.neighbours.offsets[entity + 1]):
                item: uint32_t = self.neighbours.members[place] >> 8
                size += item != 0
                direct += clue_weight(self.entity_clues, item, number)
                shared += clue_weight(self.neighbour_clues, item, own)
        row[f.NEIGHBOURS] = direct / sqrtf(sqrtf(size + 1))
        row[f.SHARED_NEIGHBOURS] = shared / sqrtf((size + 2) * (self.likely_count + 1))
        row[f.NEIGHBOUR_OF] = clue_weight(self.neighbour_clues, entity_id(entity), own)
        row[f.NAMED_ELSEWHERE] = clue_weight(self.entity_clues, entity_id(entity), number) > 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _rarity(entity: uint32_t) -> cython.float:
    """Near 0 for the likes of "United States", which are everybody's neighbours."""
    rank: cython.float = popularity_rank(entity)
    return rank / (rank + 3000)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_lead(column: cython.p_float, count: cython.int) -> cython.void:
    """Set the next column to each row's lead over the best of the other rows."""
    best: cython.float = 0
    second: cython.float = 0
    row: cython.int
    for row in range(count):
        value: cython.float = column[row * f.FEATURE_COUNT]
        second = max(second, min(best, value))
        best = max(best, value)
    for row in range(count):
        value = column[row * f.FEATURE_COUNT]
        column[row * f.FEATURE_COUNT + 1] = value - (second if value == best else best)
