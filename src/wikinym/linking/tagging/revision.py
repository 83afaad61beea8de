# cython: language_level=3
"""Revises the type of each span, and the probability that it is a name, by what the rest of the text says.

Both are log-linear models over the evidence that `gather` names. New evidence is one more line there.
"""

from typing import Any

import cython
from cython.cimports.libc.math import expf, logf
from cython.cimports.libc.stdint import int32_t
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.kb.entities import PER
from cython.cimports.wikinym.linking.spans import Span, SpanList
from cython.cimports.wikinym.linking.tagging import survey as kinds
from cython.cimports.wikinym.linking.tagging.lattice import TYPES
from cython.cimports.wikinym.linking.tagging.revision import Belief
from cython.cimports.wikinym.linking.tagging.survey import Survey
from cython.cimports.wikinym.spotting.short_forms import FIRST_PART, INITIALS, LAST_PART, NO_FORM, ShortForm, ShortForms
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.memory import Buffer

# Keeps a type that the CRF all but rules out within reach of the other evidence.
SMOOTHING = cython.declare(cython.float, 0.01)
LIKELY = cython.declare(cython.float, 0.5)
LIKELY_PERSON = cython.declare(cython.float, 0.39)


class Reviser:
    """Fill in the first part of a `Belief` for each span, and then call `revise`."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.tokens = survey, survey.tokens
        self.forms = ShortForms(self.tokens, survey.spotter.name_forms)
        self.alike, self.belief_memory = KeyTable(), Buffer()
        self.evidence_names: Any
        self.weights: Any
        self.evidence: Any
        self.text_shares: Any
        # Gathering the evidence on any span lists its names.
        spans: SpanList = SpanList()
        survey.look_at("A")
        spans.add(self.tokens, 0, 1)
        self.believe(0)
        self.pool(spans)
        self.gather(spans, 0)
        self.names = [self.evidence_names[place].decode() for place in range(self.count)]

    def weigh(self, weights: dict[str, float]) -> None:
        for place, name in enumerate(self.names):
            self.weights[place] = weights.get(name, 0)

    def believe(self, index: cython.int) -> cython.pointer[Belief]:
        """A blank belief for the span with this number."""
        memory: cython.p_void = self.belief_memory.reserve((index + 1) * cython.sizeof(Belief))
        self.beliefs = cython.cast(cython.pointer[Belief], memory)
        memset(self.beliefs + index, 0, cython.sizeof(Belief))
        return self.beliefs + index

    def revise(self, spans: SpanList, found: cython.bint) -> cython.int:
        """Set each span's type and, if the tagger `found` it, its confidence."""
        self.pool(spans)
        votes = cython.declare(cython.float[TYPES])
        index: cython.int
        place: cython.int
        type: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            if span.first == span.end or span.settled:
                continue
            self.gather(spans, index)
            memset(votes, 0, TYPES * cython.sizeof(cython.float))
            for place in range(self.first_of_confidence):
                for type in range(TYPES):
                    votes[type] += self.weights[place] * self.evidence[place][type]
            best: cython.int = 0
            for type in range(TYPES):
                span.type_probabilities[type] = self.beliefs[index].shares[type]
                best = type if votes[type] > votes[best] else best
            span.type = best + 1
            if found:
                odds: cython.float = 0
                for place in range(self.first_of_confidence, self.count):
                    odds += self.weights[place] * self.evidence[place][0]
                span.confidence = 1 / (1 + expf(-odds))
        return 0

    def pool(self, spans: SpanList) -> cython.int:
        """Sum the beliefs of spans with the same words, and enter the parts of the likely names."""
        self.alike.clear(spans.count)
        self.forms.clear(spans.count)
        memset(self.text_shares, 0, TYPES * cython.sizeof(cython.float))
        index: cython.int
        type: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            belief: cython.pointer[Belief] = self.beliefs + index
            first_alike: cython.pointer[int32_t] = self.alike.at(self.tokens.folded_key(span.first, span.end))
            first_alike[0] = first_alike[0] or index + 1
            belief.first_alike = first_alike[0] - 1
            total: cython.pointer[Belief] = self.beliefs + belief.first_alike
            total.repeats += 1
            total.highest = max(total.highest, belief.probability)
            for type in range(TYPES):
                belief.logs[type] = logf(belief.shares[type] + SMOOTHING)
                total.summed_logs[type] += belief.logs[type]
                self.text_shares[type] += belief.shares[type]
            if belief.probability > LIKELY and span.end - span.first > 1:
                self.forms.add(span.first, span.end, index, belief.shares[PER - 1] > LIKELY_PERSON, False)
        return 0

    def gather(self, spans: SpanList, index: cython.int) -> cython.void:
        span: cython.pointer[Span] = spans.items + index
        own: cython.pointer[Belief] = self.beliefs + index
        total: cython.pointer[Belief] = self.beliefs + own.first_alike
        form: ShortForm = self.forms.find(span.first, span.end)
        full: cython.pointer[Belief] = self.beliefs + (0 if form.form == NO_FORM else form.owner)
        follows: cython.bint = self._is_listed(spans, index - 1)
        leads: cython.bint = self._is_listed(spans, index)
        repeats = cython.declare(cython.float[TYPES])
        others = cython.declare(cython.float[TYPES])
        type: cython.int
        for type in range(TYPES):
            repeats[type] = (total.summed_logs[type] - own.logs[type]) / total.repeats
            others[type] = (self.text_shares[type] - own.shares[type]) / (spans.count + 2)

        self.count = 0
        self._for_types(b"own_type", own.logs, 1)
        self._for_types(b"own_type_if_repeated", own.logs, 1 - 1.0 / total.repeats)
        self._for_types(b"own_type_if_short_form", own.logs, form.form != NO_FORM)
        self._for_types(b"type_of_repeats", repeats, 1)
        self._for_types(b"type_of_name_with_this_surname", full.logs, form.form == LAST_PART)
        self._for_types(b"type_of_name_with_this_given_name", full.logs, form.form == FIRST_PART)
        self._for_types(b"type_of_name_with_these_initials", full.logs, form.form == INITIALS)
        self._for_types(b"type_listed_before", (own - follows).shares, follows)
        self._for_types(b"type_listed_after", (own + leads).shares, leads)
        self._for_types(b"types_of_text", others, 1)

        self.first_of_confidence = self.count
        is_lower: cython.bint = self.survey.facts[span.first].shape == kinds.LOWER
        doubt: cython.float = 1 - own.probability
        self._for_name(b"name_bias", 1)
        self._for_name(b"own_odds", logf(own.probability / doubt))
        self._for_name(b"surer_elsewhere", (total.highest - own.probability) * (not is_lower))
        self._for_name(b"is_short_form", doubt * (form.form != NO_FORM and not is_lower))
        self._for_name(b"is_listed", doubt * (follows or leads))

    def _for_types(
        self, name: cython.p_const_char, values: cython.pointer[cython.const[cython.float]], factor: cython.float
    ) -> cython.void:
        type: cython.int
        for type in range(TYPES):
            self.evidence[self.count][type] = values[type] * factor
        self.evidence_names[self.count] = name
        self.count += 1

    def _for_name(self, name: cython.p_const_char, value: cython.float) -> cython.void:
        self.evidence[self.count][0], self.evidence_names[self.count] = value, name
        self.count += 1

    def _is_listed(self, spans: SpanList, left: cython.int) -> cython.bint:
        """Whether the span with this number and the next are items of a list, as in "A, B and C"."""
        if (
            left < 0
            or left + 1 >= spans.count
            or self.beliefs[left].probability + self.beliefs[left + 1].probability < 1
        ):
            return False
        span: cython.pointer[Span] = spans.items + left
        gap: cython.int = (span + 1).first - span.end
        if self.survey.facts[span.end].shape == kinds.COMMA_MARK:
            return gap == 1 or (gap == 2 and self.survey.facts[span.first - 1].shape == kinds.COMMA_MARK)
        return (
            gap == 1
            and left > 0
            and (span - 1).end == span.first - 1
            and (self.survey.facts[span.first - 1].shape == kinds.COMMA_MARK)
        )
