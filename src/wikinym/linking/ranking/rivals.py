# cython: language_level=3
"""All that one mention may stand for, the wiki's senses and the document's fuller names, with a row of features each.

What holds for every mention of a spelling comes from the passage. This adds what is particular to the mention.
"""

from typing import Any

import cython
from cython.cimports.libc.math import expf, logf
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.kb.entities import PER
from cython.cimports.wikinym.kb.profiles import word_id
from cython.cimports.wikinym.linking.genders import Genders, are_opposite
from cython.cimports.wikinym.linking.ranking.candidates import IN_DOCUMENT
from cython.cimports.wikinym.linking.ranking.contexts import DIMENSIONS
from cython.cimports.wikinym.linking.ranking.evidence import Evidence
from cython.cimports.wikinym.linking.ranking.features import Features, add_leads
from cython.cimports.wikinym.linking.ranking.fuller_names import PART, FullerNames, Match
from cython.cimports.wikinym.linking.ranking.passage import Query
from cython.cimports.wikinym.linking.ranking.vectors import Sum, beside_vector, fit, topic_vector
from cython.cimports.wikinym.linking.spans import NAME, NONE, Span, SpanList
from cython.cimports.wikinym.spotting.name_forms import NameForms
from cython.cimports.wikinym.text import traits

_TITLE_REACH = cython.declare(cython.int, 4)
# For a fuller name that is none of the wiki's senses.
_LEAST_PRIOR = cython.declare(cython.float, 0.01)


class Rivals:
    def __init__(
        self, evidence: Evidence, genders: Genders, name_forms: NameForms, with_fuller_names: bool, with_leads: bool
    ) -> None:
        passage = self.passage = evidence.passage
        self.evidence, self.genders, self.with_fuller_names = evidence, genders, with_fuller_names
        self.tokens, self.entities = passage.tokens, passage.entities
        self.vectors, self.has_vectors = passage.vectors, passage.has_vectors
        self.fuller_names, self.with_leads = FullerNames(name_forms), with_leads
        # C arrays.
        self.entity: Any
        self.fuller: Any
        self.rows: Any
        self.matches: Any

    def find_fuller_names(self, spans: SpanList, index: cython.int) -> cython.int:
        """Call this for each span in order, and before `describe`. Returns how many it has."""
        span: cython.pointer[Span] = spans.items + index
        self.fuller_count = self.title = 0
        if not self.with_fuller_names or span.kind != NAME or span.first == span.end:
            return 0
        first: cython.int = span.end - self._length(span)
        # A full name says more than the word before it, which may be a band or a verb in a headline.
        if span.end - first == 1:
            self.title = self.genders.by_title(spans, index)
        number: cython.int
        for number in range(self.fuller_names.find(first, span.end, self.matches)):
            match: Match = self.matches[number]
            if self._length(spans.items + match.span) > span.end - first and not (
                self.title and are_opposite(self.title, self.genders.of_full_name(spans, match.span))
            ):
                self.matches[self.fuller_count] = match
                self.fuller_count += 1
        # A title that is part of a name, as in "Lady Bunny", is no evidence against that name's own entity.
        if first != span.first:
            self.title = 0
        self.fuller_names.pass_by(index)
        return self.fuller_count

    def _length(self, span: cython.pointer[cython.const[Span]]) -> cython.int:
        """In tokens, without a title such as "Mrs"."""
        return span.end - span.first - (span.end - span.first > 1 and self.genders.of_title(span.first) != 0)

    def describe(self, spans: SpanList, index: cython.int, in_passage: cython.int) -> cython.void:
        span: cython.pointer[Span] = spans.items + index
        query: cython.pointer[Query] = self.evidence.described(self.passage.query_of_span[in_passage])
        self.count, self.query = 0, query
        number: cython.int
        for number in range(query.first_candidate, query.first_candidate + query.candidates):
            entity: cython.int = self.passage.candidates[number].entity
            if not self.title or self._may_bear_title(entity):
                self.entity[self.count], self.fuller[self.count] = entity, NONE
                self.rows[self.count] = self.evidence.rows[number]
                self.count += 1
        for number in range(self.fuller_count):
            self._add_fuller_name(spans, span, number)
        for number in range(self.count):
            self.rows[number].other_mentions.fuller_names = self.fuller_count
            self.rows[number].other_mentions.repeats = query.mentions
            self.rows[number].context_words.token_before = self._kind(span.first - 1)
            if self.rows[number].title_words.seen.value or self.rows[number].title_words.qualifier_seen > 0:
                self.rows[number].title_words.beside.value = self._title_beside(span, query, self.entity[number])
        self._describe_types(span)
        if self.has_vectors and self.count:
            self._describe_context(span, in_passage)
        if self.with_leads and self.count:
            add_leads(self.rows, self.count)

    def _may_bear_title(self, entity: cython.int) -> cython.bint:
        is_person: cython.bint = self.entities.type[entity] == PER or not self.entities.type[entity]
        return is_person and not are_opposite(self.title, self.genders.of_entity(entity))

    def _add_fuller_name(
        self, spans: SpanList, span: cython.pointer[cython.const[Span]], number: cython.int
    ) -> cython.void:
        """It shares a row with the entity that it most likely names, if that is a sense of the mention too."""
        match: Match = self.matches[number]
        full: cython.pointer[Span] = spans.items + match.span
        entity: cython.int = match.name.likeliest
        place: cython.int = 0 if entity != NONE else self.count
        while place < self.count and self.entity[place] != entity:
            place += 1
        row: cython.pointer[Features] = self.rows + place
        if place == self.count:
            self.count += 1
            memset(row, 0, cython.sizeof(Features))
            row.spelling.route, row.spelling.words = cython.cast(cython.int, IN_DOCUMENT), span.end - span.first
            row.spelling.capitals = self.tokens.flags_of(span.first, span.end) & (traits.HAS_UPPER | traits.HAS_LOWER)
            row.popularity.links = self.entities.links[entity] if entity != NONE else 0
        elif self.fuller[place] != NONE:
            row.other_mentions.mentions += match.name.mentions
            return
        self.entity[place], self.fuller[place] = entity, match.span

        row.other_mentions.form, row.other_mentions.had_it_first = match.form, match.had_it_first
        row.other_mentions.distance, row.other_mentions.recency = span.first - full.first, number
        row.other_mentions.mentions, row.other_mentions.is_known = match.name.mentions, entity != NONE
        end: cython.int = match.first + span.end - span.first if match.form == PART else full.end
        row.other_mentions.tokens_before, row.other_mentions.tokens_after = match.first - full.first, full.end - end
        row.other_mentions.token_before = self._kind(match.first - 1) if match.first > full.first else 0
        row.other_mentions.token_after = self._kind(end) if end < full.end else 0
        row.other_mentions.full_type = full.type
        row.other_mentions.full_is_person = full.type_probabilities[PER - 1] or full.type == PER
        row.other_mentions.same_type = span.type_probabilities[full.type - 1] if full.type else -1

    def _kind(self, token: cython.int) -> cython.int:
        """Tells "Ada Lovelace" from "Earl of Lovelace" and "Ockham, Lovelace"."""
        flags: cython.uint = self.tokens.items[token].flags
        if flags & traits.PUNCTUATION:
            return 4 if flags & (traits.DASH | traits.APOSTROPHE) else 5
        return 1 if flags & traits.DOTTED else 2 if flags & traits.CAPITALISED else 3

    def _title_beside(
        self, span: cython.pointer[cython.const[Span]], query: cython.pointer[cython.const[Query]], entity: cython.int
    ) -> cython.float:
        """1 if another word of the entity's title stands next to the mention, less if further off, else 0."""
        titles = cython.address(self.evidence.title_words.members[0])
        distance: cython.int
        side: cython.int
        place: int64_t
        for distance in range(_TITLE_REACH):
            for side in range(2):
                index: cython.int = span.end + distance if side else span.first - 1 - distance
                if not 0 <= index < self.tokens.count:
                    continue
                word: cython.uint = word_id(self.tokens.items[index].folded)
                for place in range(
                    self.evidence.title_words.offsets[entity], self.evidence.title_words.offsets[entity + 1]
                ):
                    if titles[place] >> 8 == word and query.word_count and word != query.word_ids[0]:
                        return 1.0 / (distance + 1) - 0.05 * (not side)
        return 0

    def _describe_types(self, span: cython.pointer[cython.const[Span]]) -> cython.void:
        number: cython.int
        for number in range(self.count):
            row: cython.pointer[Features] = self.rows + number
            entity: cython.int = self.entity[number]
            type: cython.int = (
                self.entities.type[entity] if entity != NONE else cython.cast(cython.int, row.other_mentions.full_type)
            )
            row.type.of_mention, row.type.of_entity = span.type, type
            row.type.fit = 0
            if span.type:
                row.type.fit = 1 + (self.entities.type_confidence[entity] if entity != NONE else 0)
                row.type.fit *= 1 if span.type == type else -1
            row.type.probability = span.type_probabilities[type - 1] if type else -1
            row.type.person = span.type_probabilities[PER - 1]

    def _describe_context(self, span: cython.pointer[cython.const[Span]], in_passage: cython.int) -> cython.void:
        near = cython.declare(Sum)
        self.vectors.near_topic(span, cython.address(near))
        beside: cython.pointer[Sum] = self.vectors.beside + in_passage
        total: cython.float = 0
        number: cython.int
        row: cython.pointer[Features]
        for number in range(self.count):
            row = self.rows + number
            entity: cython.int = self.entity[number]
            if entity == NONE:
                type: cython.int = cython.cast(cython.int, row.type.of_entity)
                row.context_words.beside.value = fit(beside, self.vectors.type_vectors + type * DIMENSIONS)
            else:
                row.context_words.beside.value = fit(beside, beside_vector(self.vectors, entity))
                row.context_words.near_topic.value = fit(cython.address(near), topic_vector(self.vectors, entity))
            topic: cython.float = (row.context_words.near_topic.value + row.context_words.passage_topic.value) / 2
            evidence: cython.float = min(max(row.context_words.beside.value + topic, -30), 30)
            row.context_words.with_prior.value = (row.commonness.prior.value or _LEAST_PRIOR) * expf(evidence)
            total += row.context_words.with_prior.value
        for number in range(self.count):
            row = self.rows + number
            row.context_words.with_prior.value = logf(row.context_words.with_prior.value / total)
