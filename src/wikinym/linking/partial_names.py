# cython: language_level=3
"""Short forms by rule: "Obama" is the "Barack Obama" beside it, and an acronym is its full form.

This serves only where no ranker weighs fuller names: in a wiki too small to train one, and in format 1.
"""

import cython
from cython.cimports.wikinym.kb.entities import LOC, PER, EntityTable
from cython.cimports.wikinym.linking.genders import Genders, are_opposite
from cython.cimports.wikinym.linking.spans import NAME, NONE, Span, SpanList
from cython.cimports.wikinym.spotting.name_forms import NameForms
from cython.cimports.wikinym.spotting.short_forms import NO_FORM, ShortForm, ShortForms
from cython.cimports.wikinym.text import traits

# How many mentions away the "Mary Smith" of a "Mrs Smith" is looked for, where "John Smith" is the nearer.
_NAMESAKE_REACH = cython.declare(cython.int, 200)


class PartialNames:
    def __init__(self, forms: NameForms, entities: EntityTable, genders: Genders, tagged: bool) -> None:
        """`tagged` says that the types of spans come from their context."""
        self.tokens, self.entities, self.genders, self.tagged = forms.tokens, entities, genders, tagged
        self.forms = ShortForms(self.tokens, forms)

    def resolve(self, spans: SpanList) -> cython.int:
        """Give each short form its full name as antecedent: the last one before it, else the first one after."""
        self._collect(spans)
        index: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            if span.kind != NAME or span.end == span.first:
                continue
            full: cython.int = NONE if span.settled else self._full_name(span.first, span.end)
            title: cython.int = self.genders.by_title(spans, index)
            # A full name says more than the word before it, which may be a band or a verb in a headline.
            words: cython.int = span.end - span.first - (self.genders.of_title(span.first) != 0)
            if title and not span.settled and (words <= 1 or full not in (NONE, index)):
                full = self._heed_title(spans, index, title, full)
            if full in (NONE, index):
                self._enter(spans, index, True)
            elif self._yields(span, spans.items + full):
                span.antecedent = full
        return 0

    def find_unspotted(self, spans: SpanList, found: SpanList) -> cython.int:
        """Put into `found` the single words that are short forms of the spans, be they known names or not."""
        self._collect(spans)
        found.count = 0
        index: cython.int
        for index in range(self.tokens.count):
            if not self.tokens.items[index].flags & traits.CAPITALISED or self.tokens.is_starter(index):
                continue
            if self._full_name(index, index + 1) != NONE:
                found.add(self.tokens, index, index + 1)
        return 0

    def _collect(self, spans: SpanList) -> cython.int:
        self.forms.clear(spans.count)
        index: cython.int
        for index in range(spans.count):
            self._enter(spans, index, False)
        return 0

    def _enter(self, spans: SpanList, index: cython.int, replace: cython.bint) -> cython.void:
        span: cython.pointer[Span] = spans.items + index
        if span.kind == NAME:
            self.forms.add(span.first, span.end, index, self._is_person(span), replace)

    def _full_name(self, first: cython.int, end: cython.int) -> cython.int:
        form: ShortForm = self.forms.find(first, end)
        return NONE if form.form == NO_FORM else form.owner

    def _heed_title(self, spans: SpanList, index: cython.int, title: cython.int, full: cython.int) -> cython.int:
        """Keep "Mrs Smith" apart from "Mr Smith" and "John Smith". Returns the full name that she may have."""
        span: cython.pointer[Span] = spans.items + index
        # A title that is part of a name, as in "Lady Bunny", is no evidence against that name's own entity.
        if are_opposite(title, self.genders.of_entity(span.entity)) and not self.genders.of_title(span.first):
            span.score = 0
        if full == NONE or not are_opposite(title, self.genders.of_full_name(spans, full)):
            return full
        if span.entity == spans.items[full].entity:
            span.score = 0
        step: cython.int
        for step in range(1, 2 * _NAMESAKE_REACH + 1):
            other: cython.int = index - step if step <= _NAMESAKE_REACH else index + step - _NAMESAKE_REACH
            is_namesake: cython.bint = 0 <= other < spans.count and self._has_surname(spans.items + other, span)
            if is_namesake and not are_opposite(title, self.genders.of_full_name(spans, other)):
                return other
        return NONE

    def _has_surname(
        self, full: cython.pointer[cython.const[Span]], surname: cython.pointer[cython.const[Span]]
    ) -> cython.bint:
        first: cython.int = full.end - (surname.end - surname.first)
        if full.kind != NAME or first <= full.first or not self._is_person(full):
            return False
        return self.tokens.folded_key(first, full.end) == self.tokens.folded_key(surname.first, surname.end)

    def _yields(
        self, span: cython.pointer[cython.const[Span]], full: cython.pointer[cython.const[Span]]
    ) -> cython.bint:
        """Whether a span gives up its own sense for the full name that it may be short for."""
        if span.entity == NONE or span.entity >= self.entities.count:
            return True
        if not self._is_person(full):
            return full.entity != NONE and (full.score > 0.5 or full.score > span.score)
        if span.score < 0.5 or self.entities.type[span.entity] != LOC:
            return True
        # A place stays one beside "William of Tyre", and wherever the tagger saw a place.
        return not (self.tokens.is_starter(full.end - 2) or (self.tagged and span.type == LOC))

    def _is_person(self, span: cython.pointer[cython.const[Span]]) -> cython.bint:
        if span.score >= 0.5 and 0 <= span.entity < self.entities.count and self.entities.type[span.entity]:
            return self.entities.type[span.entity] == PER
        return span.type == PER
