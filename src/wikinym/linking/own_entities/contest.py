# cython: language_level=3
"""Weighs a user's entities against each other, the wiki's senses and the document's fuller names.

The wiki cannot teach what a user's list means, so the weights are set by rule. All are odds against a listed entity of
which nothing more is known.
"""

from typing import Any

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.stdint import int32_t, uint32_t
from cython.cimports.wikinym.kb import names as records
from cython.cimports.wikinym.kb.entities import ORG, PER, EntityTable
from cython.cimports.wikinym.kb.names import NameIndex
from cython.cimports.wikinym.linking.choices import Choice, ChoiceList, take_best
from cython.cimports.wikinym.linking.genders import are_opposite
from cython.cimports.wikinym.linking.own_entities.contest import MOST_SENSES, Claim
from cython.cimports.wikinym.linking.own_entities.index import ALWAYS, IS_FULL_NAME, IS_GENERIC, QUALIFIED, OwnEntities
from cython.cimports.wikinym.linking.spans import NAME, NONE, Span, SpanList
from cython.cimports.wikinym.linking.steering import Steering
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

# For a listed entity: another of its names in the text, a rare word of its description near the mention or further
# off, and being the first in the list of those that share the name.
_NAMED_ELSEWHERE = cython.declare(cython.float, 20)
_NEAR_CLUE = cython.declare(cython.float, 8)
_FAR_CLUE = cython.declare(cython.float, 3)
_FIRST = cython.declare(cython.float, 1.5)
# Against it: a type that the tagger rules out, a fuller name of something else, and a sense that editors often link.
_WRONG_TYPE = cython.declare(cython.float, 0.1)
_FULLER_NAME = cython.declare(cython.float, 12)
_LINKED_ONCE = cython.declare(cython.float, 0.3)
_WELL_KNOWN = cython.declare(cython.float, 3)
# Against a name that is not the entity's title: the wiki's other senses, and its being generic, as "Senate" is.
_IN_DOUBT = cython.declare(cython.float, 0.5)
_GENERIC = cython.declare(cython.float, 2)
# Without a tagger, nothing in the context can speak for a listed type. The list is then trusted.
_UNTAGGED = cython.declare(cython.float, 0.5)

# In tokens. Far clues lie in a mention's stretch or in one beside it.
_NEAR = cython.declare(cython.int, 30)
_STRETCH = cython.declare(cython.int, 150)
# In mentions: how far back the full name of a "Ms" is looked for.
_NAMESAKE_REACH = cython.declare(cython.int, 200)
_SEVERAL = cython.declare(cython.int, -1)
# Claims are taken in this order, so that a short name finds its fuller ones decided.
_UNCONTESTED = cython.declare(cython.int, 0)
_OF_SEVERAL_WORDS = cython.declare(cython.int, 1)
_OF_ONE_WORD = cython.declare(cython.int, 2)


class Contest:
    """For each text: `clear`, `add` its claims in order, `settle` before the ranker and `decide` after it."""

    def __init__(
        self, own: OwnEntities, tokens: Tokens, wiki_names: NameIndex, choices: ChoiceList, steering: Steering
    ) -> None:
        self.own, self.tokens, self.wiki_names = own, tokens, wiki_names
        self.choices, self.steering = choices, steering
        self.entities: EntityTable = steering.entities
        self.memory, self.named, self.words = Buffer(), KeyTable(), KeyTable()
        self.claims: Any

    def clear(self) -> cython.int:
        self.count, self.window = 0, NONE
        return 0

    def add(self, span: cython.pointer[cython.const[Span]], name: cython.int) -> cython.pointer[Claim]:
        self.claims = cython.cast(cython.pointer[Claim], self.memory.reserve((self.count + 1) * cython.sizeof(Claim)))
        self.claims[self.count] = Claim(span.first, span.end, name, NONE, 0)
        self.count += 1
        return self.claims + self.count - 1

    def is_forced(self, name: cython.int) -> cython.bint:
        """Whether the name is blocked, or always one of the user's entities."""
        index: uint32_t
        for index in range(self.own.names.names[name].first_sense, self.own.names.names[name + 1].first_sense):
            sense: records.Sense = self.own.names.senses[index]
            entity: cython.int = self.own.entity[sense.entity]
            if entity == NONE or (sense.count & ALWAYS and self.steering.allows(entity)):
                return True
        return False

    def settle(self, spans: SpanList) -> cython.int:
        """Link the names that nothing contests. The ranker leaves them alone, and takes them as clues."""
        self.named.clear(self.count)
        index: cython.int
        for index in range(self.count):
            claim: cython.pointer[Claim] = self.claims + index
            name: cython.pointer[cython.const[records.Name]] = self.own.names.names + claim.name
            sense: records.Sense = self.own.names.senses[name.first_sense]
            is_telling: cython.bint = claim.wiki_name == NONE or sense.count & (ALWAYS | IS_FULL_NAME) != 0
            if is_telling and (name + 1).first_sense - name.first_sense == 1:
                seen: cython.pointer[int32_t] = self.named.at(mix(0, sense.entity))
                seen[0] = claim.name + 1 if seen[0] in (0, claim.name + 1) else _SEVERAL
        return self._go_through(spans, _UNCONTESTED)

    def decide(self, spans: SpanList) -> cython.int:
        """Weigh each other name against what the linker has made of it without the list."""
        index: cython.int
        if self.count:
            self._go_through(spans, _OF_SEVERAL_WORDS)
            self._go_through(spans, _OF_ONE_WORD)
        for index in range(spans.count if self.count or self.own.corrects_types else 0):
            span: cython.pointer[Span] = spans.items + index
            if span.antecedent != NONE and spans.items[span.antecedent].settled:
                full: cython.pointer[Span] = spans.items + span.antecedent
                span.entity, span.score, span.type = full.entity, full.score * span.certainty, full.type or span.type
            if self.own.corrects_types and span.kind == NAME and 0 <= span.entity < self.entities.count:
                span.type = self.own.corrected(span.entity, span.type)
        return self.clear()

    def _go_through(self, spans: SpanList, stage: cython.int) -> cython.int:
        """Claims and spans are both sorted, but later steps have added some spans and may have dropped others."""
        number: cython.int = 0
        index: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            while number < self.count and self.claims[number].first < span.first:
                number += 1
            claim: cython.pointer[Claim] = self.claims + number
            # Given spans may start at one token.
            while claim < self.claims + self.count and claim.first == span.first and claim.end != span.end:
                claim += 1
            is_claimed: cython.bint = claim < self.claims + self.count and claim.first == span.first
            if is_claimed and not span.settled and self._stage(span, claim) == stage:
                self._choose(spans, span, claim, stage != _UNCONTESTED)
        return 0

    def _stage(
        self, span: cython.pointer[cython.const[Span]], claim: cython.pointer[cython.const[Claim]]
    ) -> cython.int:
        is_long: cython.bint = span.end - span.first > 1
        if self.is_forced(claim.name) or (is_long and claim.wiki_name == NONE):
            return _UNCONTESTED
        return _OF_SEVERAL_WORDS if is_long else _OF_ONE_WORD

    def _choose(
        self,
        spans: SpanList,
        span: cython.pointer[Span],
        claim: cython.pointer[cython.const[Claim]],
        is_open: cython.bint,
    ) -> cython.int:
        first: cython.int = self.own.names.names[claim.name].first_sense
        senses: cython.pointer[cython.const[records.Sense]] = self.own.names.senses + first
        count: cython.int = min(self.own.names.names[claim.name + 1].first_sense - first, MOST_SENSES)
        is_alone: cython.bint = count == 1 and span.antecedent == NONE and claim.wiki_name == NONE and not claim.title
        if (count == 1 and not is_open) or (is_alone and not self.steering.is_active):
            self._link(span, senses.entity, 1)
            return 0
        odds = cython.declare(cython.float[MOST_SENSES])
        total: cython.float = 0
        best: cython.int = 0
        index: cython.int
        for index in range(count):
            odds[index] = self._support(span, claim, senses[index].entity)
            odds[index] *= _FIRST if index == 0 and count > 1 else 1
            total += odds[index]
            best = index if odds[index] > odds[best] else best
        if total == 0:
            if claim.title and span.antecedent == NONE and span.type != PER and not self.steering.has_types:
                _make_personal(self.tokens, spans, span)
            # A name stays a mention, as the wiki's do whose entities are not allowed.
            span.may_be_unknown = True
            span.type = span.type or self.own.type[senses.entity]
            return 0
        rival: cython.float = self._rival(spans, span, claim, senses[best]) if is_open else 0
        before: Span = span[0]
        if total > rival:
            self._link(span, senses[best].entity, odds[best] / (total + rival))
            # Too even a choice leaves a name without an entity, but it is still a name.
            span.may_be_unknown = True
        if self.choices.wanted:
            for index in range(count):
                odds[index] /= total + rival
            self._list_choices(span, cython.address(before), claim, odds, rival / (total + rival))
        return 0

    def _support(
        self, span: cython.pointer[cython.const[Span]], claim: cython.pointer[cython.const[Claim]], number: uint32_t
    ) -> cython.float:
        type: cython.int = self.own.type[number]
        if not self.steering.allows(self.own.entity[number]):
            return 0
        if claim.title and (type not in (0, PER) or are_opposite(claim.title, self.own.gender[number])):
            return 0
        clues: cython.float = self._clues(span, number)
        odds: cython.float = 1 + clues + clues * clues / _NEAR_CLUE  # two words are far less often there by chance
        named: cython.int = self.named.get(mix(0, number))
        odds *= _NAMED_ELSEWHERE if named not in (0, claim.name + 1) else 1
        if self.steering.given_type(span):
            return odds * self.steering.type_fit(span, type)
        return odds * min(1, _WRONG_TYPE + 2 * span.type_probabilities[type - 1]) if type and _is_tagged(span) else odds

    def _clues(self, span: cython.pointer[cython.const[Span]], number: uint32_t) -> cython.float:
        first: uint32_t = self.own.clue_starts[number]
        end: uint32_t = self.own.clue_starts[number + 1]
        window: cython.int = max(0, span.first - span.first % _STRETCH - _STRETCH)
        index: cython.int
        if first < end and window != self.window:
            self.window = window
            self.words.clear(min(3 * _STRETCH, self.tokens.count))
            for index in range(window, min(window + 3 * _STRETCH, self.tokens.count)):
                self.words.at(mix(0, self.tokens.items[index].folded))[0] = True
        total: cython.float = 0
        clue: uint32_t
        for clue in range(first, end):
            if self.words.get(mix(0, self.own.clues[clue])):
                weight: cython.float = _FAR_CLUE
                for index in range(max(0, span.first - _NEAR), min(span.end + _NEAR, self.tokens.count)):
                    if self.tokens.items[index].folded == self.own.clues[clue]:
                        if span.first <= index < span.end:  # the name says nothing about itself
                            weight = 0
                            break
                        weight = _NEAR_CLUE
                total += weight * self.own.clue_weights[clue]
        return total

    def _rival(
        self,
        spans: SpanList,
        span: cython.pointer[cython.const[Span]],
        claim: cython.pointer[cython.const[Claim]],
        sense: records.Sense,
    ) -> cython.float:
        """The odds of what the span is without the list."""
        number: uint32_t = sense.entity
        type: cython.int = self.own.type[number]
        if span.antecedent != NONE:
            full: cython.pointer[Span] = spans.items + span.antecedent
            if full.entity == self.own.entity[number]:
                return 0
            # A listed firm and the longer name of a firm that the list lacks are most likely one.
            is_same: cython.bint = not full.settled and full.type != PER and type in (0, full.type)
            if is_same and (full.entity == NONE or self._may_be_the_same(claim, sense, full.entity)):
                return 0
            # Without a tagger, a rule has made any part of a person's name short for it. Only a surname is sure to be.
            is_last: cython.bint = self.tokens.items[span.end - 1].folded == self.tokens.items[full.end - 1].folded
            if not (is_last or _is_tagged(span)):
                return _UNTAGGED
            return _FULLER_NAME * span.certainty * span.certainty
        if claim.wiki_name == NONE:
            return 0
        share: cython.float = 0
        links: cython.int = 0
        if 0 <= span.entity < self.entities.count:
            if not self.steering.allows(span.entity) or self._may_be_the_same(claim, sense, span.entity):
                return 0
            share, links = span.score, max(self._links(claim.wiki_name, span.entity), 0)
        odds: cython.float = share * min(_LINKED_ONCE * sqrtf(1 + links), _WELL_KNOWN)
        if not _is_tagged(span):
            return min(odds, share * _UNTAGGED)
        if self.own.title_key[number] == self.own.name_key[claim.name] or self.steering.restricts:
            return odds
        # Where the ranker cannot choose among a name's senses, they speak against a mere alias all the same.
        in_doubt: cython.float = _LINKED_ONCE * sqrtf(self.wiki_names.names[claim.wiki_name].links)
        odds += _IN_DOUBT * (1 - share) * min(in_doubt, _WELL_KNOWN)
        return odds * _GENERIC if sense.count & IS_GENERIC else odds

    def _may_be_the_same(
        self, claim: cython.pointer[cython.const[Claim]], sense: records.Sense, entity: cython.int
    ) -> cython.bint:
        """Users list what the wiki has too, and want their own id for it. Only another type or title rules that out."""
        number: uint32_t = sense.entity
        if entity == self.own.entity[number]:
            return True
        type: cython.int = self.own.type[number]
        if entity >= self.entities.count or (type and self.entities.type[entity] not in (0, type)):
            return False
        name: cython.int = self.wiki_names.group(self.own.title_key[number])
        if name != NONE and self._links(name, entity) != NONE:
            return True
        # Firms go by many spellings of their full names, which is not so for places and people.
        is_firm: cython.bint = type == ORG and not (self.own.traits[number] & QUALIFIED or sense.count & IS_GENERIC)
        return is_firm or self.own.title_key[number] == self.own.name_key[claim.name]

    def _links(self, wiki_name: cython.int, entity: cython.int) -> cython.int:
        """How often editors link the entity by this name. NONE if it is no sense of it."""
        index: uint32_t
        for index in range(
            self.wiki_names.names[wiki_name].first_sense, self.wiki_names.names[wiki_name + 1].first_sense
        ):
            if self.wiki_names.senses[index].entity == cython.cast(uint32_t, entity):
                return self.wiki_names.senses[index].count
        return NONE

    def _list_choices(
        self,
        span: cython.pointer[Span],
        before: cython.pointer[cython.const[Span]],
        claim: cython.pointer[cython.const[Claim]],
        odds: cython.p_float,
        rival: cython.float,
    ) -> cython.int:
        """The winner first, and then the user's entities and the wiki's by their probabilities."""
        first: cython.int = self.own.names.names[claim.name].first_sense
        count: cython.int = min(self.own.names.names[claim.name + 1].first_sense - first, MOST_SENSES)
        if not span.settled and (span.antecedent != NONE or not before.choices):
            return 0
        scale: cython.float = rival if span.settled else 1
        own: cython.int = take_best(odds, count)
        taken: cython.int = 0
        span.choices = 0
        while span.choices < self.choices.wanted and (own != NONE or taken < before.choices):
            choice = cython.declare(Choice)
            if taken < before.choices:
                choice = self.choices.items[before.first_choice + taken]
            takes_own: cython.bint = own != NONE and (taken == before.choices or -odds[own] >= scale * choice.score)
            if span.settled if span.choices == 0 else takes_own:
                self.choices.add(span, self.own.entity[self.own.names.senses[first + own].entity], -odds[own])
                own = take_best(odds, count)
                continue
            taken += 1
            if choice.entity != span.entity or not span.settled:
                choice.score *= scale
                self.choices.add(span, choice.entity, 0)[0] = choice
        return 0

    def _link(self, span: cython.pointer[Span], number: uint32_t, score: cython.float) -> cython.void:
        span.entity, span.kind, span.settled = self.own.entity[number], NAME, True
        span.score, span.choices = 0 if span.entity == NONE else score, 0
        span.antecedent, span.certainty, span.confidence = NONE, 1, 1
        span.type = self.own.type[number] or (span.type if span.entity != NONE else 0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_tagged(span: cython.pointer[cython.const[Span]]) -> cython.bint:
    return (
        span.type_probabilities[0]
        + span.type_probabilities[1]
        + span.type_probabilities[2]
        + span.type_probabilities[3]
        > 0
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _make_personal(tokens: Tokens, spans: SpanList, span: cython.pointer[Span]) -> cython.void:
    """A title that rules out the user's firm rules out the wiki's too. The name is the last unknown person's."""
    span.entity, span.score, span.choices, span.type = NONE, 0, 0, PER
    place: cython.int = cython.cast(cython.int, span - spans.items)
    index: cython.int
    for index in range(place - 1, max(0, place - _NAMESAKE_REACH) - 1, -1):
        full: cython.pointer[Span] = spans.items + index
        is_unknown_person: cython.bint = full.type == PER and full.score < 0.5 and full.end - full.first > 1
        if is_unknown_person and tokens.items[full.end - 1].folded == tokens.items[span.first].folded:
            span.antecedent = index
            return
