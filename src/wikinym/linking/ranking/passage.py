# cython: language_level=3
"""The candidates of each spelling in a passage, with the features that hold for all its mentions."""

import cython
from cython.cimports.libc.math import logf, sqrtf
from cython.cimports.libc.stdint import int8_t, int32_t, int64_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.wikinym.kb import names
from cython.cimports.wikinym.kb.entities import EntityTable
from cython.cimports.wikinym.kb.lookup import prefetch_members
from cython.cimports.wikinym.kb.profiles import IN_QUALIFIER, entity_id, popularity_rank, word_id
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.ranking import passage as records
from cython.cimports.wikinym.linking.ranking.candidates import (
    IN_DOCUMENT,
    MOST_CANDIDATES,
    OTHER_ENDING,
    RUN_TOGETHER,
    CandidateEntity,
    CandidateFinder,
)
from cython.cimports.wikinym.linking.ranking.clues import SEVERAL, Clue, Clues, add_clue, clue_weight, place_of
from cython.cimports.wikinym.linking.ranking.contexts import DIMENSIONS
from cython.cimports.wikinym.linking.ranking.features import Features
from cython.cimports.wikinym.linking.ranking.restriction import restrict_candidates
from cython.cimports.wikinym.linking.ranking.vectors import Sum, Vectors, beside_vector, fit, topic_vector
from cython.cimports.wikinym.linking.spans import NONE, Span
from cython.cimports.wikinym.linking.steering import Steering
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix, prefetch
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.models import open_model
from wikinym.kb.store import KnowledgeBase

# Tokens on either side of a mention that count as near it.
_NEAR = cython.declare(cython.int, 15)
# The first tokens of a text say what all of it is about.
_OPENING = cython.declare(cython.int, 100)
# The contexts of more mentions than this could overflow their sum.
_MOST_SUMMED = cython.declare(cython.int, 10)
_HOPELESS_GAP = cython.declare(cython.float, 4.2)
_TRUST_IN_VECTORS = cython.declare(cython.float, 0.6)
# A name's only candidate with this many links needs no support from the links in its profile.
_OBVIOUS_LINKS = cython.declare(cython.uint, 6)


class Passage:
    def __init__(self, kb: KnowledgeBase, tokens: Tokens, words: WordIndex, entities: EntityTable) -> None:
        self.tokens, self.words, self.entities = tokens, words, entities
        self.finder = CandidateFinder(kb, words, entities)
        self.steering = Steering(entities)
        self.context_words, self.neighbours = kb.groups("context_words"), kb.groups("neighbours")
        self.title_words = self.finder.title_words
        self.word_clues, self.entity_clues = Clues(), Clues()
        self.neighbour_clues, self.name_word_clues = Clues(), Clues()
        self.query_memory, self.span_memory = Buffer(), Buffer()
        self.candidate_memory, self.query_numbers = Buffer(), KeyTable()
        self.row_memory, self.reads_profile_words = Buffer(), False
        model = open_model(kb, "vectors")
        self.has_vectors = model is not None
        if model is not None:
            self.vectors = Vectors(kb, model, tokens, words)
        self.entity_topics: list[int]  # a C array

    def read(
        self,
        spans: cython.pointer[cython.const[Span]],
        count: cython.int,
        first_token: cython.int,
        end_token: cython.int,
    ) -> cython.int:
        """Take in a stretch of tokens and its spans. Then ask for each query to be `described`, in order."""
        self.spans, self.first_token, self.end_token, self.cursor = spans, first_token, end_token, first_token
        self.query_count = self.candidate_count = self.prefetched = 0
        self.queries = cython.cast(
            cython.pointer[records.Query], self.query_memory.reserve(count * cython.sizeof(records.Query))
        )
        self.query_of_span = cython.cast(cython.pointer[int32_t], self.span_memory.reserve(4 * count))
        self.query_numbers.clear(count)
        index: cython.int
        at: cython.int
        for index in range(count):
            key: uint64_t = self.steering.given_type(spans + index) if self.steering.has_types else 0
            for at in range(spans[index].start, spans[index].stop):
                key = key * 1_000_003 + self.tokens.text[at]
            number: cython.pointer[int32_t] = self.query_numbers.at(mix(0, key))
            if not number[0]:
                self._add_query(index)
                number[0] = self.query_count
            self.query_of_span[index] = number[0] - 1
            self.queries[number[0] - 1].mentions += 1
        memory: cython.p_void = self.row_memory.reserve(self.candidate_count * cython.sizeof(Features))
        self.rows, self.described_count = cython.cast(cython.pointer[Features], memory), 0

        if self.has_vectors:
            self._read_vectors(count, first_token, end_token)
        self._prefetch_candidates(2)
        self.word_clues.clear((end_token - first_token) // 3)
        self.word_count = 0
        self._note_words(0, min(first_token, _OPENING))
        self._note_words(first_token, end_token)
        return self._gather_entities()

    def _read_vectors(self, count: cython.int, first_token: cython.int, end_token: cython.int) -> cython.int:
        self.vectors.read(self.spans, count, first_token, end_token)
        index: cython.int
        dimension: cython.int
        query: cython.pointer[records.Query]
        for index in range(count):
            query = self.queries + self.query_of_span[index]
            if query.span == index:
                query.beside, query.summed = self.vectors.beside[index], 1
            elif query.summed < _MOST_SUMMED:
                query.summed += 1
                for dimension in range(DIMENSIONS):
                    query.beside.values[dimension] += self.vectors.beside[index].values[dimension]
        memset(self.entity_topics, 0, cython.sizeof(self.entity_topics))
        self.topic_count = 0
        for index in range(self.query_count):
            query = self.queries + index
            query.beside.scale /= query.summed
            if query.likeliest != NONE:
                self.topic_count += 1
                topic: cython.pointer[cython.const[int8_t]] = topic_vector(self.vectors, query.likeliest)
                for dimension in range(DIMENSIONS):
                    self.entity_topics[dimension] += topic[dimension]
            if not (self.steering.has_types and self.steering.given_type(self.spans + query.span)):
                self._prune(query)
        return 0

    def _prune(self, query: cython.pointer[records.Query]) -> cython.void:
        """Set aside the candidates that prior and vectors alone show to be hopeless, since the rest costs far more."""
        candidates: cython.pointer[CandidateEntity] = self.candidates + query.first_candidate
        scores = cython.declare(cython.float[MOST_CANDIDATES])
        best: cython.float = -1e9
        index: cython.int
        for index in range(query.candidates if query.candidates > 1 else 0):
            entity: cython.int = candidates[index].entity
            evidence: cython.float = fit(cython.address(query.beside), beside_vector(self.vectors, entity))
            evidence += fit(cython.address(self.vectors.topic), topic_vector(self.vectors, entity))
            links: cython.float = candidates[index].count + (candidates[index].sources & names.TITLE != 0)
            scores[index] = (
                logf((links if candidates[index].route <= RUN_TOGETHER else 0) + 0.3) + _TRUST_IN_VECTORS * evidence
            )
            best = max(best, scores[index])
        # Of several mentions, one may have another sense than their mean suggests.
        least: cython.float = best - _HOPELESS_GAP - (query.mentions > 1)
        kept: cython.int = 0
        for index in range(query.candidates):
            if query.candidates == 1 or scores[index] >= least:
                candidates[kept], candidates[index] = candidates[index], candidates[kept]
                kept += 1
        query.candidates, query.set_aside = kept, query.candidates - kept
        query.is_obvious = kept == 1 and candidates[0].count >= _OBVIOUS_LINKS

    def _add_query(self, span: cython.int) -> cython.int:
        memory = self.candidate_memory.reserve(
            (self.candidate_count + MOST_CANDIDATES) * cython.sizeof(CandidateEntity)
        )
        self.candidates = cython.cast(cython.pointer[CandidateEntity], memory)
        start: cython.int = self.spans[span].start
        self.finder.find(
            self.tokens.text + start, self.spans[span].stop - start, self.candidates + self.candidate_count
        )
        if self.has_vectors and self.spans[span].type:
            self.finder.add_namesakes(self.spans[span].type)
        query: cython.pointer[records.Query] = self.queries + self.query_count
        query.span, query.name, query.links = span, self.finder.name, self.finder.links
        query.first_candidate, query.candidates = self.candidate_count, self.finder.count
        query.word_count, query.likeliest = self.finder.word_count, NONE
        query.mentions, query.set_aside, query.is_obvious, query.beyond_doubt = 0, 0, False, False
        memcpy(query.word_ids, self.finder.word_ids, cython.sizeof(query.word_ids))
        index: cython.int
        for index in range(self.finder.count):
            candidate: CandidateEntity = self.finder.items[index]
            if self.reads_profile_words:
                prefetch(cython.address(self.context_words.offsets[candidate.entity]))
            prefetch(cython.address(self.neighbours.offsets[candidate.entity]))
            if self.has_vectors:
                prefetch(beside_vector(self.vectors, candidate.entity))
            if candidate.route <= OTHER_ENDING and (2 * candidate.count > query.links or self.finder.count == 1):
                query.likeliest = candidate.entity
        if self.spans[span].settled and self.spans[span].entity < self.entities.count:
            query.likeliest = self.spans[span].entity
        if self.steering.restricts:
            query.candidates = restrict_candidates(self.finder, self.steering)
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
            query: cython.pointer[records.Query] = self.queries + number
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

    def _add_document_candidate(self, query: cython.pointer[records.Query]) -> cython.void:
        """ "Ford" may be the "Ford Motor Company" of the same passage."""
        if query.word_count == 0:
            return
        clue: cython.pointer[Clue] = place_of(self.name_word_clues, query.word_ids[0])
        if clue.id != query.word_ids[0] or self.queries[clue.source].word_count <= query.word_count:
            return
        fuller: cython.pointer[records.Query] = self.queries + clue.source
        shared: cython.int = 0
        index: cython.int
        for index in range(fuller.word_count):
            shared += shared < query.word_count and fuller.word_ids[index] == query.word_ids[shared]
        if shared < query.word_count:
            return
        candidates: cython.pointer[CandidateEntity] = self.candidates + query.first_candidate
        index = 0
        while index < query.candidates + query.set_aside and candidates[index].entity != fuller.likeliest:
            index += 1
        if index < query.candidates:
            return
        if index == query.candidates + query.set_aside:
            candidates[index] = CandidateEntity(fuller.likeliest, IN_DOCUMENT, 0, 0, 0, 0)
        else:
            query.set_aside -= 1
        candidates[query.candidates], candidates[index] = candidates[index], candidates[query.candidates]
        query.candidates, query.is_obvious = query.candidates + 1, False

    def described(self, number: cython.int) -> cython.pointer[records.Query]:
        """The query, with its candidates' rows filled in."""
        while self.described_count <= number:
            self._describe(self.described_count)
            self.described_count += 1
        return self.queries + number

    def _describe(self, number: cython.int) -> cython.void:
        query: cython.pointer[records.Query] = self.queries + number
        span: cython.pointer[cython.const[Span]] = self.spans + query.span
        candidates: cython.pointer[CandidateEntity] = self.candidates + query.first_candidate
        ahead: cython.int = min(span.end + _NEAR, self.end_token)
        self._note_words(max(self.cursor, span.first - _NEAR), ahead)
        self.cursor = max(self.cursor, ahead)

        self._prefetch_candidates(number + 3)

        all_links: cython.float = 0
        all_articles: cython.float = 0
        all_exact_articles: cython.float = 0
        all_popularity: cython.float = 0
        index: cython.int
        for index in range(query.candidates + query.set_aside):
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
        others = cython.declare(Sum)
        if self.has_vectors:
            self._other_topics(query, cython.address(others))
        for index in range(query.candidates):
            row: cython.pointer[Features] = self.rows + query.first_candidate + index
            memset(row, 0, cython.sizeof(Features))
            candidate: CandidateEntity = candidates[index]
            entity: cython.int = candidate.entity
            links: cython.float = self.entities.links[entity]
            row.commonness.of_links.value = candidate.count / (all_links + 0.5)
            row.commonness.in_prose.value = (candidate.articles + row.commonness.of_links.value) / (all_articles + 1)
            row.commonness.as_spelt.value = (candidate.exact_articles + row.commonness.in_prose.value) / (
                all_exact_articles + 1
            )
            row.commonness.articles.value, row.commonness.name_links, row.commonness.candidates = (
                candidate.articles,
                all_articles,
                query.candidates,
            )
            row.commonness.share_of_entity_links = candidate.count / (links + 0.5)
            row.spelling.route = candidate.route
            row.spelling.is_title = candidate.sources & (names.TITLE | names.REDIRECT) != 0
            row.spelling.other_sources = candidate.sources & ~(names.TITLE | names.REDIRECT | names.ANCHOR)
            row.spelling.link_probability = self.finder.names.link_probability(name) if name >= 0 else -1
            row.spelling.name_documents = self.finder.names.usage[name].documents if name >= 0 else 0
            row.spelling.words = query.word_count
            row.spelling.capitals = seen & (traits.HAS_UPPER | traits.HAS_LOWER)
            row.popularity.links, row.popularity.share.value = links, links / (all_popularity + 0.5)
            row.popularity.has_page_or_id = 2 * (self.entities.article[entity] >= 0) + (
                self.entities.wikidata[entity] > 0
            )
            row.spelling.title_length_gap = (
                self.entities.titles.offsets[entity + 1] - self.entities.titles.offsets[entity] - size
            )
            row.context_words.passage_words, row.related_entities.passage_names = self.word_count, self.likely_count
            self._describe_title(query, entity, row)
            if self.reads_profile_words:
                self._describe_context(query, entity, row)
            if not query.is_obvious:
                self._describe_links(number, entity, row)
            if self.has_vectors:
                topic: cython.pointer[cython.const[int8_t]] = topic_vector(self.vectors, entity)
                row.context_words.passage_topic.value = fit(cython.address(self.vectors.topic), topic)
                row.related_entities.topic.value = fit(cython.address(others), topic)
                beside: cython.pointer[cython.const[int8_t]] = beside_vector(self.vectors, entity)
                row.context_words.beside_repeats.value = fit(cython.address(query.beside), beside)

    def _other_topics(
        self, query: cython.pointer[cython.const[records.Query]], out: cython.pointer[Sum]
    ) -> cython.void:
        """The mean topic of the entities that the passage's other names most likely stand for."""
        has_own: cython.int = query.likeliest != NONE
        own: cython.pointer[cython.const[int8_t]] = topic_vector(self.vectors, max(query.likeliest, 0))
        share: cython.float = 16.0 / (self.topic_count - has_own + 1)
        dimension: cython.int
        for dimension in range(DIMENSIONS):
            out.values[dimension] = cython.cast(
                int32_t, (self.entity_topics[dimension] - has_own * own[dimension]) * share
            )
        out.scale = 1e-5

    def _prefetch_candidates(self, end: cython.int) -> cython.void:
        """Have all that is stored of the candidates fetched, up to the query `end` or the last."""
        index: cython.int
        while self.prefetched < min(end, self.query_count):
            query: cython.pointer[records.Query] = self.queries + self.prefetched
            self.prefetched += 1
            for index in range(query.first_candidate, query.first_candidate + query.candidates):
                entity: cython.int = self.candidates[index].entity
                if self.reads_profile_words:
                    prefetch_members(self.context_words, entity)
                if not query.is_obvious:
                    prefetch_members(self.neighbours, entity)
                prefetch_members(self.title_words, entity)
                prefetch(cython.address(self.entities.titles.offsets[entity]))
                prefetch(cython.address(self.entities.article[entity]))
                prefetch(cython.address(self.entities.wikidata[entity]))
                prefetch(cython.address(self.entities.type[entity]))
                prefetch(cython.address(self.entities.type_confidence[entity]))

    def _describe_title(
        self, query: cython.pointer[cython.const[records.Query]], entity: cython.int, row: cython.pointer[Features]
    ) -> cython.void:
        """Whether the title's other words, such as the "Texas" of "Paris, Texas", are in the passage."""
        row.spelling.words_not_in_title = query.word_count
        row.title_words.seen.value = row.spelling.title_words_unseen = row.title_words.qualifier_seen = 0
        place: int64_t
        word: cython.int
        for place in range(self.title_words.offsets[entity], self.title_words.offsets[entity + 1]):
            item: uint32_t = self.title_words.members[place]
            for word in range(query.word_count):
                if query.word_ids[word] == item >> 8:
                    row.spelling.words_not_in_title -= 1
                    break
            else:
                clue: cython.pointer[Clue] = place_of(self.word_clues, item >> 8)
                weight: cython.float = 0
                if clue.id == item >> 8:
                    weight = clue.weight * (3 if -_NEAR <= clue.source - self.spans[query.span].first <= _NEAR else 1)
                if item & IN_QUALIFIER:
                    row.title_words.qualifier_seen = (
                        max(row.title_words.qualifier_seen, weight) if weight else row.title_words.qualifier_seen or -1
                    )
                else:
                    row.title_words.seen.value += weight
                    row.spelling.title_words_unseen += weight == 0

    def _describe_context(
        self, query: cython.pointer[cython.const[records.Query]], entity: cython.int, row: cython.pointer[Features]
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
        row.context_words.anywhere.value, row.context_words.near.value = (
            anywhere * scale / sqrtf(sqrtf(self.word_count + 1)),
            near * scale,
        )

    def _describe_links(self, number: cython.int, entity: cython.int, row: cython.pointer[Features]) -> cython.void:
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
        row.related_entities.neighbours.value = direct / sqrtf(sqrtf(size + 1))
        row.related_entities.shared_neighbours.value = shared / sqrtf((size + 2) * (self.likely_count + 1))
        row.related_entities.neighbour_of.value = clue_weight(self.neighbour_clues, entity_id(entity), own)
        row.other_mentions.named_elsewhere.value = clue_weight(self.entity_clues, entity_id(entity), number) > 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _rarity(entity: uint32_t) -> cython.float:
    """Near 0 for the likes of "United States", which are everybody's neighbours."""
    rank: cython.float = popularity_rank(entity)
    return rank / (rank + 3000)
