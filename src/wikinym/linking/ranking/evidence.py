# cython: language_level=3
"""The features of a passage's candidates that hold for all mentions of a spelling."""

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.stdint import int8_t, int32_t, int64_t, uint32_t
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.kb import names
from cython.cimports.wikinym.kb.lookup import prefetch_members
from cython.cimports.wikinym.kb.profiles import IN_QUALIFIER, entity_id, popularity_rank, word_id
from cython.cimports.wikinym.linking.ranking.candidates import (
    CandidateEntity,
    prior_of,
)
from cython.cimports.wikinym.linking.ranking.clues import SEVERAL, Clue, Clues, add_clue, clue_weight, place_of
from cython.cimports.wikinym.linking.ranking.contexts import DIMENSIONS
from cython.cimports.wikinym.linking.ranking.features import Features
from cython.cimports.wikinym.linking.ranking.passage import Passage, Query
from cython.cimports.wikinym.linking.ranking.vectors import Sum, beside_vector, fit, topic_vector
from cython.cimports.wikinym.linking.spans import NONE, Span
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import prefetch
from cython.cimports.wikinym.text.memory import Buffer

from wikinym.kb.store import KnowledgeBase

# Tokens on either side of a mention that count as near it.
_NEAR = cython.declare(cython.int, 15)
# The first tokens of a text say what all of it is about.
_OPENING = cython.declare(cython.int, 100)


class Evidence:
    def __init__(self, kb: KnowledgeBase, passage: Passage, reads_profile_words: bool) -> None:
        self.passage, self.reads_profile_words = passage, reads_profile_words
        self.tokens, self.words, self.entities = passage.tokens, passage.finder.words, passage.entities
        self.names, self.title_words = passage.finder.names, passage.finder.title_words
        self.vectors, self.has_vectors = passage.vectors, passage.has_vectors
        self.neighbours = kb.groups("neighbours")
        if reads_profile_words:  # only a ranker of format 1 does, and only that format has them
            self.context_words = kb.groups("context_words")
        self.word_clues, self.entity_clues, self.neighbour_clues = Clues(), Clues(), Clues()
        self.row_memory = Buffer()

    def read(self) -> cython.int:
        """Take in the passage that was read last. Then ask for each query to be `described`, in order."""
        first: cython.int = self.passage.first_token
        memory: cython.p_void = self.row_memory.reserve(self.passage.candidate_count * cython.sizeof(Features))
        self.rows, self.cursor = cython.cast(cython.pointer[Features], memory), first
        self.described_count = self.prefetched = self.word_count = 0
        self._prefetch_candidates(2)
        self.word_clues.clear((self.passage.end_token - first) // 3)
        self._note_words(0, min(first, _OPENING))
        self._note_words(first, self.passage.end_token)
        return self._gather_entities()

    def described(self, number: cython.int) -> cython.pointer[Query]:
        """The query, with its candidates' rows filled in."""
        while self.described_count <= number:
            self._describe(self.described_count)
            self.described_count += 1
        return self.passage.queries + number

    def _note_words(self, first: cython.int, end: cython.int) -> cython.void:
        """The source of a word's clue is the last token where it was noted."""
        index: cython.int
        for index in range(first, end):
            if self.tokens.items[index].flags & traits.TELLING:
                word: uint32_t = word_id(self.tokens.items[index].folded)
                clue: cython.pointer[Clue] = place_of(self.word_clues, word)
                self.word_count += clue.id != word
                clue.id, clue.source = word, index

    def _weight(self, clue: cython.pointer[Clue]) -> cython.float:
        return self.words.weight(self.tokens.items[clue.source].word)

    def _gather_entities(self) -> cython.int:
        """The entities that the passage surely names are clues to its other names, the rarer ones more so."""
        self.entity_clues.clear(self.passage.query_count)
        in_doubt: cython.bint = False
        self.likely_count = 0
        number: cython.int
        place: int64_t
        for number in range(self.passage.query_count):
            if self.passage.queries[number].candidates and not self.passage.queries[number].is_obvious:
                in_doubt = True
        self.neighbour_clues.clear(16 * self.passage.query_count if in_doubt else 0)
        for number in range(self.passage.query_count if self.passage.query_count > 1 else 0):
            query: cython.pointer[Query] = self.passage.queries + number
            if in_doubt and number + 2 < self.passage.query_count and (query + 2).likeliest != NONE:
                prefetch_members(self.neighbours, (query + 2).likeliest)
            entity: cython.int = query.likeliest
            if entity == NONE:
                continue
            seen: cython.bint = place_of(self.entity_clues, entity_id(entity)).id == entity_id(entity)
            weight: cython.float = 1 / sqrtf(sqrtf(self.entities.links[entity] + 10))
            add_clue(self.entity_clues, entity_id(entity), weight, number)
            self.likely_count += not seen
            if in_doubt and not seen:
                for place in range(self.neighbours.offsets[entity], self.neighbours.offsets[entity + 1]):
                    item: uint32_t = self.neighbours.members[place] >> 8
                    if item:
                        add_clue(self.neighbour_clues, item, weight * _rarity(item), entity)
        return 0

    def _describe(self, number: cython.int) -> cython.void:
        query: cython.pointer[Query] = self.passage.queries + number
        span: cython.pointer[cython.const[Span]] = self.passage.spans + query.span
        candidates: cython.pointer[CandidateEntity] = self.passage.candidates + query.first_candidate
        ahead: cython.int = min(span.end + _NEAR, self.passage.end_token)
        self._note_words(max(self.cursor, span.first - _NEAR), ahead)
        self.cursor = max(self.cursor, ahead)

        self._prefetch_candidates(number + 3)

        all_links: cython.float = 0
        all_articles: cython.float = 0
        all_exact_articles: cython.float = 0
        all_popularity: cython.float = 0
        all_priors: cython.float = 0
        index: cython.int
        for index in range(query.candidates + query.set_aside):
            all_links += candidates[index].count
            all_articles += candidates[index].articles
            all_exact_articles += candidates[index].exact_articles
            all_popularity += self.entities.links[candidates[index].entity]
            all_priors += prior_of(candidates + index, self.entities.links[candidates[index].entity])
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
            row.commonness.prior.value = prior_of(candidates + index, self.entities.links[entity]) / (all_priors + 0.3)
            row.commonness.share_of_entity_links = candidate.count / (links + 0.5)
            row.spelling.route = candidate.route
            row.spelling.is_title = candidate.sources & (names.TITLE | names.REDIRECT) != 0
            row.spelling.other_sources = candidate.sources & ~(names.TITLE | names.REDIRECT | names.ANCHOR)
            row.spelling.link_probability = self.names.link_probability(name) if name >= 0 else -1
            row.spelling.name_documents = self.names.usage[name].documents if name >= 0 else 0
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
            if query.qualified != NONE:
                row.title_words.with_next_name = 1 if entity == query.qualified else -1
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

    def _other_topics(self, query: cython.pointer[cython.const[Query]], out: cython.pointer[Sum]) -> cython.void:
        """The mean topic of the entities that the passage's other names most likely stand for."""
        has_own: cython.int = query.likeliest != NONE
        own: cython.pointer[cython.const[int8_t]] = topic_vector(self.vectors, max(query.likeliest, 0))
        share: cython.float = 16.0 / (self.passage.topic_count - has_own + 1)
        dimension: cython.int
        for dimension in range(DIMENSIONS):
            out.values[dimension] = cython.cast(
                int32_t, (self.passage.entity_topics[dimension] - has_own * own[dimension]) * share
            )
        out.scale = 1e-5

    def _prefetch_candidates(self, end: cython.int) -> cython.void:
        """Have all that is stored of the candidates fetched, up to the query `end` or the last."""
        index: cython.int
        while self.prefetched < min(end, self.passage.query_count):
            query: cython.pointer[Query] = self.passage.queries + self.prefetched
            self.prefetched += 1
            for index in range(query.first_candidate, query.first_candidate + query.candidates):
                entity: cython.int = self.passage.candidates[index].entity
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
        self, query: cython.pointer[cython.const[Query]], entity: cython.int, row: cython.pointer[Features]
    ) -> cython.void:
        """Whether the title's other words, such as the "Texas" of "Paris, Texas", are in the passage."""
        row.spelling.words_not_in_title = query.word_count
        place: int64_t
        word: cython.int
        for place in range(self.title_words.offsets[entity], self.title_words.offsets[entity + 1]):
            item: uint32_t = self.title_words.members[place]
            for word in range(query.word_count):
                if query.word_ids[word] == item >> 8:
                    row.spelling.words_not_in_title -= 1
                    row.spelling.place_in_title = 1
                    break
            else:
                clue: cython.pointer[Clue] = place_of(self.word_clues, item >> 8)
                weight: cython.float = 0
                if clue.id == item >> 8:
                    weight = self._weight(clue) * (
                        3 if -_NEAR <= clue.source - self.passage.spans[query.span].first <= _NEAR else 1
                    )
                if item & IN_QUALIFIER:
                    row.title_words.qualifier_seen = (
                        max(row.title_words.qualifier_seen, weight) if weight else row.title_words.qualifier_seen or -1
                    )
                else:
                    row.spelling.place_in_title *= 2
                    row.title_words.seen.value += weight
                    row.spelling.title_words_unseen += weight == 0

    def _describe_context(
        self, query: cython.pointer[cython.const[Query]], entity: cython.int, row: cython.pointer[Features]
    ) -> cython.void:
        first: cython.int = self.passage.spans[query.span].first
        end: cython.int = self.passage.spans[query.span].end
        anywhere: cython.float = 0
        near: cython.float = 0
        size: cython.int = 0
        place: int64_t
        for place in range(self.context_words.offsets[entity], self.context_words.offsets[entity + 1]):
            item: uint32_t = self.context_words.members[place]
            size += item != 0
            clue: cython.pointer[Clue] = place_of(self.word_clues, item >> 8)
            if clue.id == item >> 8 and not first <= clue.source < end:
                weight: cython.float = self._weight(clue) * (2 - 2.0 / (1 + (item & 255)))
                anywhere += weight
                near += weight if first - _NEAR <= clue.source < end + _NEAR else 0
        scale: cython.float = 1 / sqrtf(size + 4)
        row.context_words.anywhere.value, row.context_words.near.value = (
            anywhere * scale / sqrtf(sqrtf(self.word_count + 1)),
            near * scale,
        )

    def _describe_links(self, number: cython.int, entity: cython.int, row: cython.pointer[Features]) -> cython.void:
        # The name's own likeliest sense is no evidence, for itself or against its rivals.
        own: cython.int = (
            self.passage.queries[number].likeliest if self.passage.queries[number].likeliest != NONE else SEVERAL - 1
        )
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
