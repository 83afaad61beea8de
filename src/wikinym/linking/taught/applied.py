# cython: language_level=3
"""A model made ready for one knowledge base, and its steps for one engine."""

from typing import Any

import cython
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.wikinym.kb.entities import EntityTable
from cython.cimports.wikinym.linking.choices import Choice, ChoiceList
from cython.cimports.wikinym.linking.spans import NAME, NONE, Span, SpanList
from cython.cimports.wikinym.linking.steering import Steering
from cython.cimports.wikinym.linking.tagging.survey import Survey
from cython.cimports.wikinym.linking.taught.evidence import Evidence
from cython.cimports.wikinym.linking.taught.finder import PLACES, Finder
from cython.cimports.wikinym.linking.taught.labeller import FIRST_LABEL, Labeller
from cython.cimports.wikinym.linking.taught.steps import Steps
from cython.cimports.wikinym.linking.taught.table import Table
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable

from wikinym.kb.store import KnowledgeBase
from wikinym.linking.taught.model import LEXICON_WIDTH, Model
from wikinym.linking.taught.transfer import carry_over

# What a sense counts for that the examples never give a name.
_UNSEEN = cython.declare(cython.float, 0.25)


@cython.final
@cython.cclass
class AppliedModel:
    """Threads share it."""

    labels = cython.declare(tuple, visibility="readonly")
    kb: Any
    model: Any
    class_map: Any
    lexicon: Table
    bounds: Table
    label_weights: Table
    # By name and label: the commonest sense plus one. By name, label and sense: its count.
    senses: KeyTable

    def __init__(self, kb: KnowledgeBase, model: Model) -> None:
        self.kb, self.model, self.labels = kb, model, model.labels
        parts = model.parts
        self.class_map, label_weights = carry_over(model, kb)
        self.lexicon = Table(parts.lexicon.keys, parts.lexicon.rows, LEXICON_WIDTH)
        self.bounds = Table(parts.bounds.keys, parts.bounds.rows, PLACES)
        self.label_weights = Table(parts.labels.keys, label_weights, model.description.width)
        self.senses = KeyTable()
        self.senses.clear(2 * len(parts.senses))
        for sense in sorted(parts.senses, key=lambda sense: sense.count):
            entity = sense.entity.row_in(kb)
            if entity is not None:
                key: uint64_t = mix(sense.name, sense.label + 1)
                self.senses.at(key)[0] = entity + 1
                self.senses.at(mix(key, entity))[0] += sense.count

    def steps(self, survey: Survey, entities: EntityTable, choices: ChoiceList, steering: Steering) -> Steps:
        steps: _Steps = _Steps()
        evidence = Evidence(self.kb, survey, entities, self.class_map)
        steps.lower_case = self.model.parts.lower_case
        steps.finder = Finder(evidence, self.lexicon, self.bounds, steps.lower_case)
        steps.labeller = Labeller(evidence, self.lexicon, self.label_weights, len(self.labels))
        steps.senses, steps.choices, steps.steering = self.senses, choices, steering
        return steps


@cython.final
@cython.cclass
class _Steps(Steps):
    finder: Finder
    labeller: Labeller
    senses: KeyTable
    choices: ChoiceList
    steering: Steering

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def find(self, spans: SpanList) -> cython.int:
        return self.finder.find(spans)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def label(self, spans: SpanList, given: cython.bint) -> cython.int:
        if self.labeller.count:
            self.labeller.label(spans, given)
        index: cython.int
        for index in range(spans.count if self.senses.size > 1 else 0):
            span: cython.pointer[Span] = spans.items + index
            if (given or span.kind == NAME) and not span.settled and span.antecedent == NONE:
                self._weigh_sense(span)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _weigh_sense(self, span: cython.pointer[Span]) -> cython.int:
        """A sense that the examples never have gives way to one that they do. Among theirs, the ranker has its say."""
        key: uint64_t = mix(span.key, max(0, span.type - FIRST_LABEL + 1))
        usual: cython.int = self.senses.get(key) - 1
        if usual == NONE or not self.steering.allows(usual):
            return 0
        if span.entity != NONE and not self.steering.allows(span.entity):
            span.entity = NONE
        ranked: cython.float = min(span.score / span.confidence, 1) if span.entity != NONE else 0
        seen: cython.float = self.senses.get(mix(key, span.entity))
        for_ranked: cython.float = (seen + _UNSEEN) * max(ranked, _UNSEEN)
        for_usual: cython.float = self.senses.get(mix(key, usual)) * (1.3 - ranked)
        if span.entity == usual or for_ranked >= for_usual:
            return self._prefer(span, span.entity, 1 - (1 - ranked) / (1 + seen))
        return self._prefer(span, usual, for_usual / (for_usual + for_ranked))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _prefer(self, span: cython.pointer[Span], entity: cython.int, probability: cython.float) -> cython.int:
        """Put this entity first. The other candidates share what it leaves."""
        span.entity, span.score = entity, probability * span.confidence
        if not self.choices.wanted:
            return 0
        first: cython.int = span.first_choice
        end: cython.int = first + span.choices
        span.choices = 0
        self.choices.add(span, entity, probability)
        others: cython.float = 0
        number: cython.int
        for number in range(first, end):
            others += self.choices.items[number].score if self.choices.items[number].entity != entity else 0
        for number in range(first, end):
            choice: Choice = self.choices.items[number]
            if choice.entity == entity:
                self.choices.items[span.first_choice].reasons = choice.reasons
            elif span.choices < self.choices.wanted:
                self.choices.add(span, choice.entity, choice.score * (1 - probability) / max(others, 1 - probability))
        return 0
