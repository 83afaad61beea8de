# cython: language_level=3
"""How strongly a phrase draws a reference to itself, before gender and number are looked at: a log-linear model."""

import tomllib
from array import array
from itertools import product
from pathlib import Path

import cython
from cython.cimports.libc.math import expf
from cython.cimports.wikinym.linking.references import phrases as syntax
from cython.cimports.wikinym.linking.references.phrases import Phrase
from cython.cimports.wikinym.linking.spans import NONE

WEIGHTS_FILE = Path(__file__).with_name("salience.toml")

_REFERENCE_ROLES = ("subject", "object", "oblique", "possessive")
_PLACES = ("same_clause", "same_sentence", "earlier_sentence")
_ROLES = ("main_subject", "object", "oblique", "possessor", "modifier", "other_subject")
_RELATIONS = ("is_governor", "is_previous", "is_pronoun", "is_ahead", "is_joined")
_TRAITS = (
    *(f"within_{2**power}_tokens" for power in range(2, 9)),
    "two_sentences_back",
    "more_sentences_back",
    "other_paragraph",
    "common_noun",
    "one_word",
    "first_mention",
    "with_title",
    "in_list",
    "in_brackets",
    "in_quotation",
    "outside_quotation",
    "before_verb",
    "first_in_sentence",
)
FEATURES = (
    *(".".join(parts) for parts in product(_REFERENCE_ROLES, _PLACES, _ROLES)),
    *(".".join(parts) for parts in product(_REFERENCE_ROLES, _RELATIONS)),
    *(f"any.{trait}" for trait in _TRAITS),
)
_FIRST_RELATION = cython.declare(cython.int, FEATURES.index("subject.is_governor"))
_FIRST_DISTANCE = cython.declare(cython.int, FEATURES.index("any.within_4_tokens"))
_FIRST_TRAIT = cython.declare(cython.int, FEATURES.index("any.two_sentences_back"))


class Salience:
    def __init__(self) -> None:
        weights = tomllib.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
        self.weights = array("f", [weights[feature] for feature in FEATURES])

    def weigh(
        self,
        phrases: cython.pointer[cython.const[Phrase]],
        reference: cython.int,
        candidate: cython.int,
        mentions: cython.int,
    ) -> cython.float:
        """`mentions` is how often the candidate's referent has been mentioned. Features come in the order of FEATURES."""
        this: cython.pointer[cython.const[Phrase]] = phrases + reference
        that: cython.pointer[cython.const[Phrase]] = phrases + candidate
        self.count = 0
        sentences: cython.int = this.sentence - that.sentence
        place: cython.int = 2 if sentences else this.clause != that.clause
        role: cython.int = 5 if that.role == syntax.SUBJECT and that.flags & syntax.IN_SUBCLAUSE else that.role
        self._note(True, (this.role * 3 + place) * 6 + role)

        relation: cython.int = _FIRST_RELATION + this.role * 5
        self._note(this.governor != NONE and phrases[this.governor].referent == that.referent, relation)
        self._note(this.previous == candidate, relation + 1)
        self._note(that.flags & syntax.IS_PRONOUN != 0, relation + 2)
        self._note(candidate > reference, relation + 3)
        self._note(this.previous == candidate and this.flags & syntax.IS_JOINED != 0, relation + 4)

        distance: cython.int = 0
        while distance < 6 and max(this.first - that.end, that.first - this.end) >= 4 << distance:
            distance += 1
        self._note(True, _FIRST_DISTANCE + distance)

        is_named: cython.bint = that.span != NONE
        is_quoted: cython.bint = that.flags & syntax.IN_QUOTATION != 0
        self._note(sentences == 2, _FIRST_TRAIT)
        self._note(sentences > 2, _FIRST_TRAIT + 1)
        self._note(this.paragraph != that.paragraph, _FIRST_TRAIT + 2)
        self._note(not is_named and not that.flags & syntax.IS_PRONOUN, _FIRST_TRAIT + 3)
        self._note(is_named and that.end - that.first == 1, _FIRST_TRAIT + 4)
        self._note(is_named and mentions <= 1, _FIRST_TRAIT + 5)
        self._note(is_named and that.noun != NONE, _FIRST_TRAIT + 6)
        self._note(that.flags & syntax.IN_LIST != 0, _FIRST_TRAIT + 7)
        self._note(that.flags & ~this.flags & syntax.IN_BRACKETS != 0, _FIRST_TRAIT + 8)
        self._note(is_quoted and not this.flags & syntax.IN_QUOTATION, _FIRST_TRAIT + 9)
        self._note(not is_quoted and this.flags & syntax.IN_QUOTATION != 0, _FIRST_TRAIT + 10)
        self._note(that.flags & syntax.BEFORE_VERB != 0, _FIRST_TRAIT + 11)
        self._note(that.previous == NONE, _FIRST_TRAIT + 12)
        total: cython.float = 0
        index: cython.int
        for index in range(self.count):
            total += self.weights[self.features[index]]
        return expf(total)

    def _note(self, holds: cython.bint, feature: cython.int) -> cython.void:
        self.features[self.count] = feature
        self.count += holds
