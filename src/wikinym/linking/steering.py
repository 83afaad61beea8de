# cython: language_level=3
"""What a caller knows beforehand: the entities that may be linked, and the types of given spans."""

from typing import Any

import cython
from cython.cimports.wikinym.kb.entities import LOC, MISC, NO_TYPE, ORG, PER, EntityTable
from cython.cimports.wikinym.linking.spans import NAME, NONE, Span, SpanList

from wikinym.linking.options import DEFAULT_THRESHOLD

# What is left of a candidate's odds if its type is not the given one. The wiki's types and the caller's both err.
_IF_ONE_IS_A_PERSON = cython.declare(cython.float, 0.005)
_IF_TYPES_DIFFER = cython.declare(cython.float, 0.05)
# Taggers call a team by its town, and a language or an adjective by its country.
_IF_IT_MAY_STAND_FOR_A_PLACE = cython.declare(cython.float, 0.3)
_LEAST_SHOWN = cython.declare(cython.float, DEFAULT_THRESHOLD)


class Steering:
    """One for each engine, shared by the steps that choose between candidates."""

    def __init__(self, entities: EntityTable) -> None:
        self.entities = entities

    def set(self, allowed: Any, has_types: cython.bint) -> cython.int:
        self.restricts, self.has_types = allowed is not None, has_types
        self.is_active = self.restricts or has_types
        if self.restricts:
            self.allowed = allowed
        return 0

    def allows(self, entity: cython.int) -> cython.bint:
        if not self.restricts:
            return True
        low: cython.Py_ssize_t = 0
        high: cython.Py_ssize_t = self.allowed.shape[0]
        while low < high:
            middle: cython.Py_ssize_t = (low + high) // 2
            if self.allowed[middle] < entity:
                low = middle + 1
            else:
                high = middle
        return low < self.allowed.shape[0] and self.allowed[low] == entity

    def give_type(self, span: cython.pointer[Span], type: cython.int) -> cython.void:
        span.type = type
        index: cython.int
        for index in range(MISC):
            span.type_probabilities[index] = index + 1 == type

    def given_type(self, span: cython.pointer[cython.const[Span]]) -> cython.int:
        """A given type is one that has all the probability."""
        index: cython.int
        for index in range(MISC if self.has_types else 0):
            if span.type_probabilities[index] == 1:
                return index + 1
        return NO_TYPE

    def type_fit(self, span: cython.pointer[cython.const[Span]], type: cython.int) -> cython.float:
        given: cython.int = self.given_type(span)
        if not given or not type or given == type:
            return 1
        if PER in (given, type):
            return _IF_ONE_IS_A_PERSON
        return _IF_IT_MAY_STAND_FOR_A_PLACE if type == LOC and given in (ORG, MISC) else _IF_TYPES_DIFFER

    def weight(self, span: cython.pointer[cython.const[Span]], entity: cython.int) -> cython.float:
        """The factor for the odds of one of the wiki's entities."""
        return self.type_fit(span, self.entities.type[entity]) if self.allows(entity) else 0

    def part_from_other_types(self, spans: SpanList) -> cython.void:
        """A span that is given as a place is not short for a person's name, nor the other way round."""
        index: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            if span.antecedent != NONE and self.type_fit(span, spans.items[span.antecedent].type) < _IF_TYPES_DIFFER:
                if span.entity == spans.items[span.antecedent].entity:
                    span.entity, span.score, span.choices = NONE, 0, 0
                span.antecedent, span.certainty = NONE, 1

    def unlink_others(self, spans: SpanList) -> cython.void:
        """Until now, entities that are not allowed have been clues to the rest. Their names stay mentions."""
        index: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            if span.entity != NONE and not self.allows(span.entity):
                span.may_be_unknown |= span.kind == NAME and span.score >= _LEAST_SHOWN
                span.entity, span.score, span.choices = NONE, 0, 0
