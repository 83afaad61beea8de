# cython: language_level=3
"""Turns finished spans into the `Mention` objects that callers get."""

from array import array

import cython
from cython.cimports.libc.stdint import int32_t, uint64_t
from cython.cimports.wikinym.kb.entities import EntityTable, Identity
from cython.cimports.wikinym.linking.choices import Choice, ChoiceList
from cython.cimports.wikinym.linking.own_entities.index import OwnEntities
from cython.cimports.wikinym.linking.spans import NAME, NONE, Span
from cython.cimports.wikinym.linking.steering import Steering
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable

from wikinym.documents import Candidate, Mention
from wikinym.kb.entities import TYPE_NAMES
from wikinym.linking.choices import REASONS
from wikinym.linking.options import DEFAULT_THRESHOLD
from wikinym.text.allowance import claim

_KIND_NAMES = cython.declare(tuple, ("name", "concept", "pronoun", "description"))
_UNKNOWN = cython.declare(Identity, Identity(None, None, None, None, None, None))
_DEFAULT_THRESHOLD = cython.declare(cython.float, DEFAULT_THRESHOLD)
_CACHED_IDENTITIES = cython.declare(cython.int, 1 << 15)


class MentionMaker:
    def __init__(self, entities: EntityTable, own: OwnEntities | None, choices: ChoiceList, steering: Steering) -> None:
        self.entities, self.own, self.choices, self.steering = entities, own, choices, steering
        self.identities = [None] * _CACHED_IDENTITIES
        self.identity_rows = array("i", [NONE]) * _CACHED_IDENTITIES
        self.clusters, self.type_names = KeyTable(), TYPE_NAMES
        self.candidates, self.threshold = 0, 0.0

    def identity(self, entity: cython.int) -> Identity:
        """Cached by row. Rows are in order of popularity, so the commonest entities never evict each other."""
        slot: cython.int = entity % _CACHED_IDENTITIES
        if self.identity_rows[slot] != entity:
            self.identities[slot] = self.entities.identity(entity) if self.own is None else self.own.identity(entity)
            self.identity_rows[slot] = entity
        return self.identities[slot]

    def make(self, text: str, spans: cython.pointer[cython.const[Span]], count: cython.int) -> list[Mention]:
        """The threshold acts only here, after every choice is made. So a lower one only ever adds links."""
        if count > 100 or self.candidates:
            claim(count * (300 + 100 * self.candidates + 500 * self.choices.explain))  # about the bytes of the objects
        self.cluster_count = 0
        self.clusters.clear(count)
        mentions = []
        index: cython.int
        for index in range(count):
            span: cython.pointer[cython.const[Span]] = spans + index
            # The name that a short form or a reference goes back to. Chains are short, and one could be a loop.
            root: cython.pointer[cython.const[Span]] = span
            certainty: cython.float = 1
            for _ in range(4):
                if root.antecedent != NONE:
                    certainty *= root.certainty
                    root = spans + root.antecedent
            # Two steps that each pass the default threshold pass it together, or a text would lose its pronouns
            # wherever the link of their name is in some doubt.
            least: cython.float = min(root.score, certainty, _DEFAULT_THRESHOLD)
            if least > root.score * certainty:
                certainty = least / root.score
            score: cython.double = _rounded(root.score * certainty)
            linked: cython.bint = root.entity != NONE and _rounded(root.score) >= self.threshold
            if linked and score < self.threshold:  # a doubtful reference to a sure name
                if not span.may_be_unknown:
                    continue
                linked = False
            if not (linked or span.may_be_unknown or root.may_be_unknown):
                continue
            identity: Identity = self.identity(root.entity) if linked else _UNKNOWN
            type: cython.int = root.type or span.type
            mentions.append(
                Mention(
                    span.start,
                    span.stop,
                    text[span.start : span.stop],
                    _KIND_NAMES[span.kind],
                    identity.id,
                    identity.title,
                    self.type_names[type] if type or span.kind != NAME else identity.type,
                    identity.fine_type,
                    score,
                    self._cluster(mix(1, root.entity) if linked else root.key),
                    identity.wikidata,
                    identity.url,
                    _rounded(span.confidence),
                )
            )
            if self.choices.wanted:
                self._add_choices(mentions[len(mentions) - 1], root, certainty)
        return mentions

    def _add_choices(
        self, mention: Mention, root: cython.pointer[cython.const[Span]], certainty: cython.float
    ) -> cython.int:
        choices: cython.pointer[Choice] = self.choices.items + root.first_choice
        ranked = [(root.entity, root.score)] if root.entity != NONE else []
        for index in range(1, root.choices):
            if self.steering.allows(choices[index].entity):
                ranked.append((choices[index].entity, choices[index].score * root.confidence))
        if self.candidates:
            mention.candidates = []
            for entity, score in ranked:
                identity: Identity = self.identity(entity)
                mention.candidates.append(
                    Candidate(identity.id, identity.title, identity.type, _rounded(score * certainty))
                )
        if self.choices.explain:
            reasons = zip(REASONS, choices.reasons, strict=True) if root.choices else ()
            mention.explanation = {reason: round(share, 2) for reason, share in reasons if round(share, 2)}
        return 0

    def _cluster(self, key: uint64_t) -> cython.int:
        number: cython.pointer[int32_t] = self.clusters.at(key)
        if not number[0]:
            self.cluster_count += 1
            number[0] = self.cluster_count
        return number[0] - 1


@cython.cfunc
@cython.exceptval(check=False)
def _rounded(score: cython.double) -> cython.double:
    return cython.cast(cython.int, score * 10000 + 0.5) / 10000.0
