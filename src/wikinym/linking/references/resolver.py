# cython: language_level=3
"""Gives each pronoun and description to the most salient referent that agrees with it."""

import cython
from cython.cimports.libc.math import expf, logf
from cython.cimports.wikinym.kb.entities import PER, EntityTable
from cython.cimports.wikinym.linking import spans as kinds
from cython.cimports.wikinym.linking.genders import Genders
from cython.cimports.wikinym.linking.own_entities.index import OwnEntities
from cython.cimports.wikinym.linking.references import lexicon as grammar
from cython.cimports.wikinym.linking.references import phrases as syntax
from cython.cimports.wikinym.linking.references.phrases import Phrase
from cython.cimports.wikinym.linking.references.referents import Referent, Referents
from cython.cimports.wikinym.linking.references.resolver import DESCRIPTION_REACH, PRONOUN_REACH, Vote
from cython.cimports.wikinym.linking.references.salience import salience
from cython.cimports.wikinym.linking.references.words import Words
from cython.cimports.wikinym.linking.spans import NONE, Span, SpanList
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.models import open_model
from wikinym.kb.store import KnowledgeBase

# The weight of "none of these", and the least probability at which a choice is made.
_ABSTENTION = cython.declare(cython.float, 0.02)
_LEAST_CONFIDENCE = cython.declare(cython.float, 0.2)
# A referent that agrees less than this is not considered. Under the rule "last", it takes the second figure.
_LEAST_AGREEMENT = cython.declare(cython.float, 0.02)
_PLAIN_AGREEMENT = cython.declare(cython.float, 0.25)
_CATAPHORA_REACH = cython.declare(cython.int, 8)


class Resolver:
    """Every earlier mention of a referent votes for it, so frequency and chains of pronouns add up by themselves."""

    def __init__(
        self,
        kb: KnowledgeBase,
        tokens: Tokens,
        spans: SpanList,
        entities: EntityTable,
        own: OwnEntities | None,
        genders: Genders,
    ) -> None:
        self.spans, self.found, self.merged = spans, SpanList(), SpanList()
        self.words = Words(tokens, spans, grammar.Lexicon(kb.language))
        self.phrases = syntax.Phrases(self.words)
        self.referents = Referents(kb, self.words, entities, own, genders)
        self.takes_last = False
        model = open_model(kb, "pronouns")
        self.slope = model.setting("slope") if model else 1
        self.intercept = model.setting("intercept") if model else 0
        self.memory = Buffer()
        self.votes = cython.cast(
            cython.pointer[Vote], self.memory.reserve((DESCRIPTION_REACH + 1) * cython.sizeof(Vote))
        )

    def resolve(self, given: cython.bint) -> cython.int:
        """Add the references to the spans. If these were `given`, none is added, and some become references."""
        if self.spans.count == 0:
            return 0
        self.words.read()
        self.phrases.read()
        self.referents.clear(self.phrases.count)
        self.found.count = 0
        index: cython.int
        for index in range(self.phrases.count):
            phrase: cython.pointer[Phrase] = self.phrases.items + index
            if phrase.flags & syntax.IS_PRONOUN:
                self._pronoun(index)
            elif phrase.flags & syntax.IS_APPOSED:
                if phrase.describes != NONE and self.phrases.items[phrase.describes].referent != NONE:
                    self.referents.describe(self.phrases.items[phrase.describes].referent, phrase.noun)
            else:
                if phrase.flags & syntax.MAY_DESCRIBE and phrase.referent == NONE:
                    self._description(index)
                if phrase.referent == NONE:
                    phrase.referent = self.referents.of(phrase)
            if phrase.referent != NONE:
                referent: cython.pointer[Referent] = self.referents.items + phrase.referent
                referent.mentions += 1
        if given:
            self._apply_to_given()
            return 0
        return self._insert() if self.found.count else 0

    def _pronoun(self, index: cython.int) -> cython.int:
        phrase: cython.pointer[Phrase] = self.phrases.items + index
        self.vote_count = 0
        ahead: cython.int = NONE if self.takes_last else self._subject_ahead(index)
        place: cython.int
        for place in range(index - (ahead == NONE), max(index - PRONOUN_REACH, 0) - 1, -1):
            candidate: cython.int = ahead if place == index else place
            referent: cython.int = self.phrases.items[candidate].referent
            if referent == NONE:
                continue
            if phrase.flags & syntax.IS_REFLEXIVE and self.phrases.items[candidate].sentence != phrase.sentence:
                break
            agreement: cython.float = self.referents.agreement(referent, phrase.agreement)
            if self.takes_last:
                if agreement >= _PLAIN_AGREEMENT and self.referents.items[referent].span != NONE:
                    return self._refer(phrase, referent, kinds.PRONOUN, 1)
                continue
            is_listed: cython.bint = self.phrases.items[candidate].flags & syntax.IN_LIST != 0
            if is_listed and phrase.agreement >> grammar.PLURAL and not phrase.flags & syntax.IS_JOINED:
                self._vote(NONE, self._weigh(index, candidate), 1)  # "Marie and Pierre" are no one entity
            if agreement >= _LEAST_AGREEMENT and not self._is_bound(phrase, referent):
                self._vote(referent, agreement * self._weigh(index, candidate), 1)
        winner: Vote = self._winner(_ABSTENTION)
        if winner.referent != NONE and winner.weight >= _LEAST_CONFIDENCE:
            self.referents.observe(winner.referent, phrase.agreement, winner.weight * winner.weight)
            self._refer(phrase, winner.referent, kinds.PRONOUN, self._calibrated(winner))
        return 0

    def _calibrated(self, winner: Vote) -> cython.float:
        """The probability that the winner is right. Only pronouns for people could be calibrated."""
        if self.referents.items[winner.referent].type != PER:
            return winner.weight
        share: cython.float = min(winner.weight, 0.999)
        return 1 / (1 + expf(-self.slope * logf(share / (1 - share)) - self.intercept))

    def _description(self, index: cython.int) -> cython.int:
        phrase: cython.pointer[Phrase] = self.phrases.items + index
        if not self.referents.may_fit(phrase.end - 1) or (
            phrase.span != NONE and self.spans.items[phrase.span].settled
        ):
            return 0
        self.vote_count = 0
        candidate: cython.int
        for candidate in range(index - 1, max(index - DESCRIPTION_REACH, 0) - 1, -1):
            other: cython.pointer[Phrase] = self.phrases.items + candidate
            if other.referent == NONE:
                continue
            fit: cython.float = self.referents.fit(other.referent, phrase.end - 1)
            if not fit:
                continue
            is_named: cython.bint = self.referents.items[other.referent].is_name
            if self.takes_last:
                if is_named:
                    return self._refer(phrase, other.referent, kinds.DESCRIPTION, 1)
            elif is_named:
                # In "Obama met the president" and "Obama thanked the president's staff", that is someone else.
                if (
                    phrase.role == syntax.SUBJECT
                    or phrase.governor == NONE
                    or (self.phrases.items[phrase.governor].referent != other.referent)
                ):
                    self._vote(other.referent, fit * fit * self._weigh(index, candidate), fit)
            elif not (other.flags & syntax.MAY_DESCRIBE or other.flags & syntax.IS_PRONOUN):
                self._vote(NONE, self._weigh(index, candidate), 1)  # after "a film", "the film" is that one
        winner: Vote = self._winner(0)
        if winner.referent != NONE and winner.weight * winner.fit >= _LEAST_CONFIDENCE:
            self.referents.describe(winner.referent, phrase.end - 1)
            self._refer(phrase, winner.referent, kinds.DESCRIPTION, winner.weight * winner.fit)
        return 0

    def _subject_ahead(self, index: cython.int) -> cython.int:
        """The name that "her" looks forward to in "After her marriage, Curie moved", or NONE."""
        phrase: cython.pointer[Phrase] = self.phrases.items + index
        if not phrase.flags & syntax.IS_FRONTED:
            return NONE
        candidate: cython.int
        for candidate in range(index + 1, min(index + _CATAPHORA_REACH, self.phrases.count)):
            other: cython.pointer[Phrase] = self.phrases.items + candidate
            if other.sentence != phrase.sentence:
                break
            if other.flags & syntax.IS_FRONTED or other.role != syntax.SUBJECT:
                continue
            # In "His wife Marie left", the subject is what is possessed.
            is_possessed: cython.bint = candidate == index + 1 and phrase.role == syntax.POSSESSOR
            is_possessed &= not self.words.has(self.words.before(phrase.first), grammar.PREPOSITION)
            if other.flags & syntax.IS_PRONOUN or is_possessed:
                break
            if self.words.is_name(other.end - 1) and not other.flags & (syntax.MAY_DESCRIBE | syntax.IS_APPOSED):
                if other.referent == NONE:
                    other.referent = self.referents.of(other)
                return candidate
            if other.flags & syntax.BEFORE_VERB:
                break
        return NONE

    def _is_bound(self, phrase: cython.pointer[cython.const[Phrase]], referent: cython.int) -> cython.bint:
        """Whether grammar rules the referent out: "Pierre told him" is not about Pierre, and "told himself" is."""
        governor: cython.int = NONE if phrase.governor == NONE else self.phrases.items[phrase.governor].referent
        if phrase.flags & syntax.IS_REFLEXIVE:
            if phrase.previous != NONE and self.phrases.items[phrase.previous].end == phrase.first:
                governor = self.phrases.items[phrase.previous].referent  # "met Pierre himself"
            return governor not in (NONE, referent) and self.referents.agreement(governor, phrase.agreement) > 0.2
        if phrase.role == syntax.POSSESSOR:
            return False
        return phrase.role == syntax.OBJECT and governor == referent

    def _weigh(self, index: cython.int, candidate: cython.int) -> cython.float:
        mentions: cython.int = self.referents.items[self.phrases.items[candidate].referent].mentions
        return salience(self.phrases.items, index, candidate, mentions)

    def _vote(self, referent: cython.int, weight: cython.float, fit: cython.float) -> cython.void:
        index: cython.int = 0
        while index < self.vote_count and self.votes[index].referent != referent:
            index += 1
        if index == self.vote_count:
            self.votes[index] = Vote(referent, 0, fit)
            self.vote_count += 1
        self.votes[index].weight += weight

    def _winner(self, abstention: cython.float) -> Vote:
        """The vote with the most weight, which becomes its share of all."""
        winner = cython.declare(Vote, Vote(NONE, 0, 0))
        total: cython.float = abstention
        index: cython.int
        for index in range(self.vote_count):
            total += self.votes[index].weight
            if self.votes[index].weight > winner.weight:
                winner = self.votes[index]
        winner.weight = winner.weight / total if total else 0
        return winner

    def _refer(
        self, phrase: cython.pointer[Phrase], referent: cython.int, kind: cython.int, confidence: cython.float
    ) -> cython.int:
        phrase.referent = referent
        if self.referents.items[referent].span != NONE:
            span: cython.pointer[Span] = self.found.add(self.words.tokens, phrase.first, phrase.end)
            span.kind, span.confidence, span.type = kind, confidence, self.referents.items[referent].type
            span.antecedent, span.certainty = self.referents.items[referent].span, confidence
        return 0

    def _insert(self) -> cython.int:
        """Merge the references into the spans. Antecedents are renumbered by way of their first tokens."""
        self.merged.merge(self.found, self.spans)
        span: cython.pointer[Span]
        index: cython.int
        for index in range(self.spans.count):
            self.words.items[self.spans.items[index].first].span = NONE
        for index in range(self.merged.count):
            if self.merged.items[index].kind < kinds.PRONOUN:
                self.words.items[self.merged.items[index].first].span = index
        for index in range(self.merged.count):
            span = self.merged.items + index
            if span.antecedent != NONE:
                span.antecedent = self.words.items[self.spans.items[span.antecedent].first].span
        return self.spans.become(self.merged)

    def _apply_to_given(self) -> cython.void:
        """A given span that is a reference, with or without its article, takes that reference's antecedent."""
        next_found: cython.int = 0
        index: cython.int
        for index in range(self.spans.count):
            span: cython.pointer[Span] = self.spans.items + index
            while next_found < self.found.count and self.found.items[next_found].end <= span.first:
                next_found += 1
            if span.end - span.first == 1 and not span.settled and self.words.has(span.first, grammar.PRONOUN):
                span.kind, span.entity, span.score, span.type = kinds.PRONOUN, NONE, 0, 0
            found: cython.pointer[Span] = self.found.items + next_found
            if next_found < self.found.count and found.first <= span.first and found.end == span.end:
                span.kind, span.confidence, span.type = found.kind, found.confidence, found.type
                span.antecedent, span.certainty = found.antecedent, found.certainty
