# cython: language_level=3
"""The candidates of each spelling in a passage, less those that are hopeless there."""

import cython
from cython.cimports.libc.math import expf, logf
from cython.cimports.libc.stdint import int8_t, int32_t, uint64_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.wikinym.kb.entities import EntityTable
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.ranking import passage as records
from cython.cimports.wikinym.linking.ranking.candidates import (
    IN_DOCUMENT,
    MOST_CANDIDATES,
    OTHER_ENDING,
    CandidateEntity,
    CandidateFinder,
    prior_of,
)
from cython.cimports.wikinym.linking.ranking.clues import Clue, Clues, place_of
from cython.cimports.wikinym.linking.ranking.contexts import DIMENSIONS
from cython.cimports.wikinym.linking.ranking.restriction import restrict_candidates
from cython.cimports.wikinym.linking.ranking.vectors import Vectors, beside_vector, fit, topic_vector
from cython.cimports.wikinym.linking.spans import NONE, Span
from cython.cimports.wikinym.linking.steering import Steering
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix, prefetch
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.models import open_model
from wikinym.kb.store import KnowledgeBase

# The contexts of more mentions than this could overflow their sum.
_MOST_SUMMED = cython.declare(cython.int, 10)
_HOPELESS_GAP = cython.declare(cython.float, 4.2)
# A name's only candidate with this many links needs no support from the links in its profile.
_OBVIOUS_LINKS = cython.declare(cython.uint, 6)


class Passage:
    def __init__(self, kb: KnowledgeBase, tokens: Tokens, words: WordIndex, entities: EntityTable) -> None:
        self.tokens, self.entities = tokens, entities
        self.finder = CandidateFinder(kb, words, entities)
        self.steering = Steering(entities)
        self.neighbours, self.name_word_clues = kb.groups("neighbours"), Clues()
        self.query_memory, self.span_memory = Buffer(), Buffer()
        self.candidate_memory, self.query_numbers = Buffer(), KeyTable()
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
        """Take in a stretch of tokens and its spans."""
        self.spans, self.first_token, self.end_token = spans, first_token, end_token
        self.query_count = self.candidate_count = 0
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
            longer_name: uint64_t = self._with_next_name(spans + index, index + 1 < count) if self.has_vectors else 0
            number: cython.pointer[int32_t] = self.query_numbers.at(mix(longer_name, key))
            if not number[0]:
                self._add_query(index, longer_name)
                number[0] = self.query_count
            self.query_of_span[index] = number[0] - 1
            self.queries[number[0] - 1].mentions += 1
        if self.has_vectors:
            self._read_vectors(count, first_token, end_token)
        return self._add_document_candidates() if self.query_count > 1 else 0

    def _with_next_name(self, span: cython.pointer[cython.const[Span]], has_next: cython.bint) -> uint64_t:
        """The key of the known name that the span makes with a comma and the next name, as "Paris, Texas". Or 0."""
        items: cython.pointer[traits.Token] = self.tokens.items
        if span.end + 1 >= self.tokens.count or self.tokens.text[items[span.end].start] != traits.COMMA:
            return 0
        end: cython.int = span.end + 1
        if has_next and (span + 1).first == end:
            end = (span + 1).end
        else:  # a caller need not give the second name as a span
            while end < span.end + 4 and items[end].flags & traits.CAPITALISED:
                end += 1
        if end == span.end + 1:
            return 0
        key: uint64_t = self.tokens.folded_key(span.first, end)
        return key if self.finder.names.group(key) >= 0 else 0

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
            if not (self.steering.has_types and self.steering.given_type(self.spans + query.span)):
                self._prune(query)
            if query.likeliest != NONE:
                self.topic_count += 1
                topic: cython.pointer[cython.const[int8_t]] = topic_vector(self.vectors, query.likeliest)
                for dimension in range(DIMENSIONS):
                    self.entity_topics[dimension] += topic[dimension]
        return 0

    def _prune(self, query: cython.pointer[records.Query]) -> cython.void:
        """Set aside the candidates that prior and vectors alone show to be hopeless, since the rest costs far more."""
        candidates: cython.pointer[CandidateEntity] = self.candidates + query.first_candidate
        scores = cython.declare(cython.float[MOST_CANDIDATES])
        best: cython.int = 0
        index: cython.int
        for index in range(query.candidates if query.candidates > 1 else 0):
            entity: cython.int = candidates[index].entity
            evidence: cython.float = fit(cython.address(query.beside), beside_vector(self.vectors, entity))
            evidence += fit(cython.address(self.vectors.topic), topic_vector(self.vectors, entity))
            scores[index] = logf(prior_of(candidates + index, self.entities.links[entity])) + evidence
            best = index if scores[index] > scores[best] else best
        if query.candidates > 1 and not self.spans[query.span].settled:
            total: cython.float = 0
            for index in range(query.candidates):
                total += expf(scores[index] - scores[best])
            is_fair_bet: cython.bint = total < 2 and candidates[best].route <= OTHER_ENDING
            query.likeliest = candidates[best].entity if is_fair_bet else NONE
            if query.qualified != NONE:
                query.likeliest = query.qualified
        # Of several mentions, one may have another sense than their mean suggests.
        least: cython.float = scores[best] - _HOPELESS_GAP - (query.mentions > 1) if query.candidates > 1 else 0
        kept: cython.int = 0
        for index in range(query.candidates):
            if query.candidates == 1 or scores[index] >= least or candidates[index].entity == query.qualified:
                candidates[kept], candidates[index] = candidates[index], candidates[kept]
                kept += 1
        query.candidates, query.set_aside = kept, query.candidates - kept
        query.is_obvious = kept == 1 and candidates[0].count >= _OBVIOUS_LINKS

    def _add_query(self, span: cython.int, longer_name: uint64_t) -> cython.int:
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
        query.qualified = self.finder.add_qualified(longer_name) if longer_name else NONE
        query.span, query.name, query.links = span, self.finder.name, self.finder.links
        query.first_candidate, query.candidates = self.candidate_count, self.finder.count
        query.word_count, query.likeliest = self.finder.word_count, NONE
        query.mentions, query.set_aside, query.is_obvious, query.beyond_doubt = 0, 0, False, False
        memcpy(query.word_ids, self.finder.word_ids, cython.sizeof(query.word_ids))
        index: cython.int
        for index in range(self.finder.count):
            candidate: CandidateEntity = self.finder.items[index]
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

    def _add_document_candidates(self) -> cython.int:
        """A name may stand for the likeliest entity of a longer name in the passage that has its words."""
        self.name_word_clues.clear(2 * self.query_count)
        number: cython.int
        word: cython.int
        for number in range(self.query_count):
            query: cython.pointer[records.Query] = self.queries + number
            for word in range(query.word_count if query.word_count > 1 and query.likeliest != NONE else 0):
                clue: cython.pointer[Clue] = place_of(self.name_word_clues, query.word_ids[word])
                if clue.id != query.word_ids[word]:
                    clue[0] = Clue(query.word_ids[word], 1, number)
        for number in range(self.query_count):
            self._add_document_candidate(self.queries + number)
        return 0

    def _add_document_candidate(self, query: cython.pointer[records.Query]) -> cython.void:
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
