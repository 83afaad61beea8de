# cython: language_level=3
"""Chooses each span's entity by its context, with the probability that the choice is right."""

import cython
from cython.cimports.libc.math import expf
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.kb.entities import EntityTable
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.choices import Choice, ChoiceList, take_best
from cython.cimports.wikinym.linking.ranking import features as f
from cython.cimports.wikinym.linking.ranking.candidates import MOST_CANDIDATES, Candidate
from cython.cimports.wikinym.linking.ranking.features import FEATURE_COUNT
from cython.cimports.wikinym.linking.ranking.forest import MOST_LOG_ODDS, Forest
from cython.cimports.wikinym.linking.spans import NONE, Span, SpanList
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens
from cython.cimports.wikinym.text.traits import SENTENCE_START

from wikinym.kb.store import KnowledgeBase

# A longer text is ranked in passages of about this many tokens, which keeps time linear and context on topic.
_PASSAGE_TOKENS = cython.declare(cython.int, 1500)
# In a part of a wiki, a link target with neither page nor id is often a redirect to one of its rivals. The model
# learns from the links as they are written and cannot know that, so the rivals' share among candidates is raised.
_IDENTIFIED_FIRST = cython.declare(cython.float, 3)
_HOPELESS_GAP = cython.declare(cython.float, 4)


class Ranker:
    def __init__(
        self, kb: KnowledgeBase, tokens: Tokens, words: WordIndex, entities: EntityTable, choices: ChoiceList
    ) -> None:
        self.tokens, self.choices = tokens, choices
        self.passage = f.Passage(kb, tokens, words, entities)
        if kb.has("ranker_splits"):
            self.forest = Forest(kb.array("ranker_splits"), kb.array("ranker_values"))
        self.next_token = 0
        self.row_memory = Buffer()
        self.rows = cython.cast(cython.p_float, self.row_memory.reserve(4 * MOST_CANDIDATES * FEATURE_COUNT))

    def rank(self, spans: SpanList) -> cython.int:
        """Set `entity` and `score` on each span that is not settled."""
        first: cython.int = 0
        index: cython.int
        while first < spans.count:
            end: cython.int = self._read_passage(spans, first)
            for index in range(first, end):
                span: cython.pointer[Span] = spans.items + index
                if span.settled:
                    continue
                number: cython.int = self.passage.query_of_span[index - first]
                twin: cython.pointer[Span] = spans.items + first + self.passage.queries[number].span
                if twin == span:
                    self._decide(number, span)
                else:
                    span.entity, span.score = twin.entity, twin.score
                    span.first_choice, span.choices = twin.first_choice, twin.choices
            first = end
        for index in range(spans.count):
            if not spans.items[index].settled:
                spans.items[index].score *= spans.items[index].confidence
        return 0

    def examples(self, spans: SpanList) -> list[tuple[int, list[int], bytes]]:
        """For training: each query's first span, its candidates, and their features as rows of 32-bit floats."""
        found = []
        first: cython.int = 0
        number: cython.int
        while first < spans.count:
            end: cython.int = self._read_passage(spans, first)
            for number in range(self.passage.query_count):
                query: f.Query = self.passage.queries[number]
                self.passage.describe(number, self.rows)
                candidates: cython.pointer[Candidate] = self.passage.candidates + query.first_candidate
                entities = []
                for index in range(query.candidates):
                    entities.append(candidates[index].entity)
                rows: bytes = cython.cast(cython.p_char, self.rows)[: 4 * FEATURE_COUNT * query.candidates]
                found.append((first + query.span, entities, rows))
            first = end
        return found

    def _read_passage(self, spans: SpanList, first: cython.int) -> cython.int:
        """Read the passage that starts with this span, and return the end of its spans."""
        start: cython.int = max(self.next_token if first else 0, spans.items[first].first - _PASSAGE_TOKENS // 2)
        end: cython.int = min(start + _PASSAGE_TOKENS, self.tokens.count)
        if self.tokens.count - end < _PASSAGE_TOKENS // 2:
            end = self.tokens.count
        while not self.tokens.items[end].flags & SENTENCE_START and end < start + 2 * _PASSAGE_TOKENS:
            end += 1
        last: cython.int = first + 1
        while last < spans.count and (spans.items[last].first < end or end == self.tokens.count):
            last += 1
        self.next_token = end
        self.passage.read(spans.items + first, last - first, start, end)
        return last

    def _decide(self, number: cython.int, span: cython.pointer[Span]) -> cython.int:
        count: cython.int = self.passage.queries[number].candidates
        candidates: cython.pointer[Candidate] = self.passage.candidates + self.passage.queries[number].first_candidate
        span.entity, span.score, span.choices = NONE, 0, 0
        if count == 0:
            return 0
        self.passage.describe(number, self.rows)
        # A softmax in which "none of these" has the log-odds 0.
        odds = cython.declare(cython.float[MOST_CANDIDATES])
        plain: cython.float = 0
        weighted: cython.float = 0
        highest: cython.float = -MOST_LOG_ODDS
        index: cython.int
        for index in range(count):
            row: cython.p_float = self.rows + index * FEATURE_COUNT
            log_odds: cython.float = self.forest.predict(row, highest - _HOPELESS_GAP)
            highest = max(highest, log_odds)
            plain += expf(log_odds)
            odds[index] = expf(log_odds) * (_IDENTIFIED_FIRST if row[f.HAS_PAGE_OR_ID] else 1)
            weighted += odds[index]
        total: cython.float = (1 + plain) * (weighted / plain)
        winner: cython.int = take_best(odds, count)
        span.entity, span.score = candidates[winner].entity, -odds[winner] / total
        if self.choices.wanted:
            best: cython.pointer[Choice] = self.choices.add(span, span.entity, span.score)
            rival: cython.int = take_best(odds, count)
            if self.choices.explain:
                self._explain(best, winner, rival)
            while rival != NONE and span.choices < self.choices.wanted:
                self.choices.add(span, candidates[rival].entity, -odds[rival] / total)
                rival = take_best(odds, count)
        return 0

    def _explain(self, choice: cython.pointer[Choice], winner: cython.int, rival: cython.int) -> cython.void:
        """What each reason adds to the winner's log-odds over its rival's, or over an average candidate's."""
        shares = cython.declare(cython.float[FEATURE_COUNT])
        memset(shares, 0, cython.sizeof(shares))
        self.forest.attribute(self.rows + winner * FEATURE_COUNT, 1, shares)
        if rival != NONE:
            self.forest.attribute(self.rows + rival * FEATURE_COUNT, -1, shares)
        reason: cython.int = 0
        feature: cython.int
        for feature in range(FEATURE_COUNT):
            reason += feature in (
                f.ROUTE,
                f.ENTITY_LINKS,
                f.MENTION_TYPE,
                f.TITLE_WORDS_SEEN,
                f.CONTEXT,
                f.NEIGHBOURS,
                f.NAMED_ELSEWHERE,
            )
            choice.reasons[reason] += shares[feature]
