# cython: language_level=3
"""Decides for each mention between the wiki's senses, the document's fuller names and "no article"."""

from collections.abc import Sequence

import cython
from cython.cimports.libc.math import expf
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.kb.entities import MISC, NAME_GRADE, PER, EntityTable
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.choices import Choice, ChoiceList, take_best
from cython.cimports.wikinym.linking.genders import Genders
from cython.cimports.wikinym.linking.ranking.evidence import Evidence
from cython.cimports.wikinym.linking.ranking.features import Features
from cython.cimports.wikinym.linking.ranking.forest import MOST_LOG_ODDS, Forest
from cython.cimports.wikinym.linking.ranking.passage import Passage, Query
from cython.cimports.wikinym.linking.ranking.rivals import MOST_RIVALS, Rivals
from cython.cimports.wikinym.linking.spans import NAME, NONE, Span, SpanList
from cython.cimports.wikinym.spotting.name_forms import NameForms
from cython.cimports.wikinym.text.tokens import Tokens
from cython.cimports.wikinym.text.traits import SENTENCE_START

from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.models import open_model
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.choices import REASONS
from wikinym.linking.ranking.features import FEATURE_NAMES, LEADS, PROFILE_WORD_FEATURES

# A longer text is ranked in passages of about this many tokens, which keeps time linear and context on topic.
_PASSAGE_TOKENS = cython.declare(cython.int, 1500)
_HOPELESS_GAP = cython.declare(cython.float, 4)
# The log-odds from which a mention's only rival needs no closer look.
_SURE_ALONE = cython.declare(cython.float, 2)
# A spelling's other mentions are not weighed again if its first leaves its rivals less probability than this.
_NO_DOUBT = cython.declare(cython.float, 0.01)


class Ranker:
    def __init__(
        self,
        kb: KnowledgeBase,
        tokens: Tokens,
        words: WordIndex,
        entities: EntityTable,
        genders: Genders,
        choices: ChoiceList,
    ) -> None:
        """Without a stored ranker, it can only make the examples to train one."""
        self.tokens, self.entities, self.choices = tokens, entities, choices
        self.passage = Passage(kb, tokens, words, entities)
        model = open_model(kb, "ranker")
        self.is_trained, self.weighs_fuller_names, self.sets_types = model is not None, True, False
        if model is not None:
            self.forest = Forest(model, FEATURE_NAMES)
            self.weighs_fuller_names = "other_mentions.form" in model.features
            self.identified_factor = model.setting("identified_factor", 1)
            if model.has("type_odds"):
                self.type_odds, self.sets_types = model.array("type_odds", "f", len(TYPE_NAMES), MISC), True
        reads_profile_words = model is not None and not set(model.features).isdisjoint(PROFILE_WORD_FEATURES)
        reads_leads = model is not None and not set(model.features).isdisjoint(LEADS)
        self.rivals = Rivals(
            Evidence(kb, self.passage, reads_profile_words),
            genders,
            NameForms(kb, tokens),
            self.weighs_fuller_names,
            reads_leads,
        )
        self.reasons = bytes([REASONS.index(name.partition(".")[0]) for name in FEATURE_NAMES])
        self.next_token = 0

    def rank(self, spans: SpanList, given: cython.bint) -> cython.int:
        """Set the entity, score, type and antecedent of each span that is not settled.

        A span that the caller has `given` gets its best candidate even where "no article" is far more likely.
        """
        first: cython.int = 0
        index: cython.int
        while first < spans.count:
            end: cython.int = self._read_passage(spans, first)
            for index in range(first, end):
                span: cython.pointer[Span] = spans.items + index
                has_fuller_names: cython.bint = self.rivals.find_fuller_names(spans, index)
                if span.settled:
                    continue
                query: cython.pointer[Query] = self.passage.queries + self.passage.query_of_span[index - first]
                # A word that makes a known name with what follows its comma, as "Salem, Oregon" is, is no short form.
                if query.qualified != NONE:
                    self.rivals.fuller_count = 0
                twin: cython.pointer[Span] = spans.items + first + query.span
                is_plain: cython.bint = not has_fuller_names and not self.rivals.title
                if query.beyond_doubt and is_plain and twin.type == span.type:
                    span.entity, span.score = twin.entity, twin.score
                    span.first_choice, span.choices = twin.first_choice, twin.choices
                    continue
                self.rivals.describe(spans, index, index - first)
                if self._decide(spans, span, given) and twin == span and is_plain:
                    query.beyond_doubt = True
            first = end
        for index in range(spans.count):
            if not spans.items[index].settled:
                spans.items[index].score *= spans.items[index].confidence
        self._follow_fuller_names(spans)
        return 0

    def examples(self, spans: SpanList, wanted: Sequence[bool]) -> list[tuple[int, list[int], list[int], bytes]]:
        """For training: each wanted span that has rivals, their entities and fuller spans, and their rows of floats."""
        found = []
        first: cython.int = 0
        index: cython.int
        while first < spans.count:
            end: cython.int = self._read_passage(spans, first)
            for index in range(first, end):
                self.rivals.find_fuller_names(spans, index)
                self.rivals.evidence.described(self.passage.query_of_span[index - first])
                if not wanted[index]:
                    continue
                self.rivals.describe(spans, index, index - first)
                entities, fuller = [], []
                for number in range(self.rivals.count):
                    entities.append(self.rivals.entity[number])
                    fuller.append(self.rivals.fuller[number])
                if entities:
                    rows = cython.cast(cython.p_char, self.rivals.rows)[: cython.sizeof(Features) * self.rivals.count]
                    found.append((index, entities, fuller, cython.cast(bytes, rows)))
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
        self.rivals.evidence.read()
        if self.weighs_fuller_names:
            if first == 0:
                self.rivals.fuller_names.read(spans)
            index: cython.int
            for index in range(first, last):
                name: cython.int = self.rivals.fuller_names.name_of_span[index]
                if name != NONE:
                    query: cython.int = self.passage.query_of_span[index - first]
                    self.rivals.fuller_names.names[name].likeliest = self.passage.queries[query].likeliest
        return last

    def _decide(self, spans: SpanList, span: cython.pointer[Span], given: cython.bint) -> cython.int:
        """Returns 1 if other words beside the mention would hardly have changed the result."""
        span.entity, span.score, span.choices = NONE, 0, 0
        count: cython.int = self.rivals.count
        if count == 0:
            return 1
        probabilities = cython.declare(cython.float[MOST_RIVALS])
        none: cython.float = self._weigh(probabilities, given)
        if self.passage.steering.is_active:
            none = self._steer(spans, span, probabilities, none)
        tagged_type: cython.int = span.type
        winner: cython.int = 0
        index: cython.int
        for index in range(count):
            winner = index if probabilities[index] > probabilities[winner] else winner
        if self.rivals.fuller[winner] != NONE and probabilities[winner] > none:
            span.antecedent, span.certainty = self.rivals.fuller[winner], probabilities[winner] * span.confidence
            return 0
        sets_type: cython.bint = self.sets_types and span.kind == NAME and span.type != 0
        if sets_type and not given:
            span.type = self._likeliest_type(spans, span, probabilities, none)
        for index in range(count):
            entity: cython.int = self.rivals.entity[index]
            if entity == NONE or (sets_type and not given and not self._agrees(span.type, entity)):
                probabilities[index] = 0
        winner = take_best(probabilities, count)
        if winner == NONE:
            return 0
        span.entity, span.score = self.rivals.entity[winner], -probabilities[winner]
        if sets_type and given:
            shares = cython.declare(cython.float[4])
            span.type = self._type_as(span, span.entity, shares)
        if self.choices.wanted:
            self._note_choices(span, probabilities, winner)
        is_sure: cython.bint = span.type == tagged_type and 1 - none - span.score < _NO_DOUBT and none < 0.25
        return is_sure or not self.passage.has_vectors

    def _weigh(self, probabilities: cython.p_float, given: cython.bint) -> cython.float:
        """A softmax in which "no article" has the log-odds 0. Returns its probability."""
        plain: cython.float = 0
        weighted: cython.float = 0
        # A rival is hopeless beside "no article" too, unless the span must get its best candidate.
        highest: cython.float = -MOST_LOG_ODDS if given else 0
        sure: cython.float = _SURE_ALONE if self.rivals.count == 1 else MOST_LOG_ODDS
        index: cython.int
        for index in range(self.rivals.count):
            row: cython.pointer[Features] = self.rivals.rows + index
            log_odds: cython.float = self.forest.predict(
                cython.cast(cython.p_float, row), highest - _HOPELESS_GAP, sure
            )
            highest = max(highest, log_odds)
            odds: cython.float = expf(log_odds)
            plain += odds
            probabilities[index] = odds * (self.identified_factor if row.popularity.has_page_or_id else 1)
            weighted += probabilities[index]
        for index in range(self.rivals.count):
            probabilities[index] *= plain / weighted / (1 + plain)
        return 1 / (1 + plain)

    def _steer(
        self,
        spans: SpanList,
        span: cython.pointer[cython.const[Span]],
        probabilities: cython.p_float,
        none: cython.float,
    ) -> cython.float:
        """Weigh in what the caller knows. A fuller name still takes its short forms if its entity is not allowed."""
        total: cython.float = none
        index: cython.int
        for index in range(self.rivals.count):
            if self.rivals.fuller[index] == NONE:
                probabilities[index] *= self.passage.steering.weight(span, self.rivals.entity[index])
            else:
                probabilities[index] *= self.passage.steering.type_fit(
                    span, spans.items[self.rivals.fuller[index]].type
                )
            total += probabilities[index]
        for index in range(self.rivals.count):
            probabilities[index] /= total
        return none / total

    def _likeliest_type(
        self,
        spans: SpanList,
        span: cython.pointer[cython.const[Span]],
        probabilities: cython.pointer[cython.const[cython.float]],
        none: cython.float,
    ) -> cython.int:
        """Each reading of the mention votes with its probability. Without an article, the tagger's type stands."""
        votes = cython.declare(cython.float[5], [0, 0, 0, 0, 0])
        shares = cython.declare(cython.float[4])
        votes[span.type] = none
        index: cython.int
        type: cython.int
        for index in range(self.rivals.count):
            if self.rivals.fuller[index] != NONE:
                votes[spans.items[self.rivals.fuller[index]].type] += probabilities[index]
            elif probabilities[index] > _NO_DOUBT:
                self._type_as(span, self.rivals.entity[index], shares)
                for type in range(MISC):
                    votes[type + 1] += probabilities[index] * shares[type]
        best: cython.int = span.type
        for type in range(PER, MISC + 1):
            best = type if votes[type] > votes[best] else best
        return best

    def _type_as(
        self, span: cython.pointer[cython.const[Span]], entity: cython.int, shares: cython.p_float
    ) -> cython.int:
        """The probabilities of the mention's types if it names this entity, and the likeliest type.

        They can differ from the entity's own: an adjective that links to a country is MISC.
        """
        is_untyped: cython.bint = self._is_untyped_name(entity)
        total: cython.float = 0
        best: cython.int = 0
        type: cython.int
        for type in range(MISC):
            tagged: cython.float = span.type_probabilities[type] + (span.type == type + 1) + 0.01
            shares[type] = tagged * (1 if is_untyped else self.type_odds[MISC * self.entities.type[entity] + type])
            total += shares[type]
            best = type if shares[type] > shares[best] else best
        for type in range(MISC):
            shares[type] /= total
        return best + 1

    def _agrees(self, type: cython.int, entity: cython.int) -> cython.bint:
        return (type == PER) == (self.entities.type[entity] == PER) or self._is_untyped_name(entity)

    def _is_untyped_name(self, entity: cython.int) -> cython.bint:
        return not self.entities.type[entity] and self.entities.is_name[entity] >= NAME_GRADE

    def _follow_fuller_names(self, spans: SpanList) -> cython.void:
        """A fuller name may come later in the text, and be short for another itself. So this is done last."""
        index: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            # Each step leads to a longer name, so there are no loops.
            while span.antecedent != NONE and spans.items[span.antecedent].antecedent != NONE:
                span.certainty *= spans.items[span.antecedent].certainty
                span.antecedent = spans.items[span.antecedent].antecedent
            if span.antecedent != NONE:
                full: cython.pointer[Span] = spans.items + span.antecedent
                span.entity, span.score, span.type = full.entity, full.score * span.certainty, full.type or span.type
                span.first_choice, span.choices = full.first_choice, full.choices

    def _note_choices(
        self, span: cython.pointer[Span], probabilities: cython.p_float, winner: cython.int
    ) -> cython.int:
        best: cython.pointer[Choice] = self.choices.add(span, span.entity, span.score)
        rival: cython.int = take_best(probabilities, self.rivals.count)
        if self.choices.explain:
            self._explain(best, winner, rival)
        while rival != NONE and span.choices < self.choices.wanted:
            self.choices.add(span, self.rivals.entity[rival], -probabilities[rival])
            rival = take_best(probabilities, self.rivals.count)
        first: cython.int = self.rivals.query.first_candidate + self.rivals.query.candidates
        for rival in range(first, first + min(self.rivals.query.set_aside, self.choices.wanted - span.choices)):
            self.choices.add(span, self.passage.candidates[rival].entity, 0)
        return 0

    def _explain(self, choice: cython.pointer[Choice], winner: cython.int, rival: cython.int) -> cython.void:
        """What each reason adds to the winner's log-odds over its rival's, or over an average candidate's."""
        row = cython.declare(Features)
        shares = cython.cast(cython.p_float, memset(cython.address(row), 0, cython.sizeof(row)))
        self.forest.attribute(cython.cast(cython.p_float, self.rivals.rows + winner), 1, shares)
        if rival != NONE:
            self.forest.attribute(cython.cast(cython.p_float, self.rivals.rows + rival), -1, shares)
        feature: cython.Py_ssize_t
        for feature in range(len(self.reasons)):
            choice.reasons[self.reasons[feature]] += shares[feature]
