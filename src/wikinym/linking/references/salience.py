# cython: language_level=3
"""How strongly a phrase draws a reference to itself, before gender and number are looked at.

The weights are logarithms and add up. They are the same in all languages, set by reasoning and fitted to no data.
"""

import cython
from cython.cimports.libc.math import expf
from cython.cimports.wikinym.linking.references import phrases as syntax
from cython.cimports.wikinym.linking.references.phrases import Phrase
from cython.cimports.wikinym.linking.spans import NONE

# For a subject, an object, an oblique, a possessor and a modifier.
_BY_ROLE = cython.declare(cython.float[5], [1.5, 0.2, -0.6, -0.1, -2])
_SUBJECT_OF_SUBCLAUSE = cython.declare(cython.float, 1)
# For the subject that governs a reference, by the reference's role. "Pierre spoke to him" is seldom about Pierre.
_AS_GOVERNOR = cython.declare(cython.float[4], [0.5, 0, -1.5, 0.7])
# Fewer than 4 tokens between the two, fewer than 8, and so on.
_BY_TOKENS = cython.declare(cython.float[7], [0.2, 0.1, 0, -0.3, -0.7, -1.2, -1.8])
_BY_SENTENCES = cython.declare(cython.float[4], [0.8, 0, -0.8, -1.4])


def salience(
    phrases: cython.pointer[cython.const[Phrase]], reference: cython.int, candidate: cython.int, mentions: cython.int
) -> cython.float:
    """`mentions` is how often the candidate's referent has been mentioned so far."""
    this: cython.pointer[cython.const[Phrase]] = phrases + reference
    that: cython.pointer[cython.const[Phrase]] = phrases + candidate
    return expf(_by_syntax(phrases, this, candidate) + _by_distance(this, that) + _by_prominence(this, that, mentions))


def _by_syntax(
    phrases: cython.pointer[cython.const[Phrase]], this: cython.pointer[cython.const[Phrase]], candidate: cython.int
) -> cython.float:
    that: cython.pointer[cython.const[Phrase]] = phrases + candidate
    weight: cython.float = _BY_ROLE[that.role]
    if that.role == syntax.SUBJECT and that.flags & syntax.IN_SUBCLAUSE:
        weight = _SUBJECT_OF_SUBCLAUSE
    if candidate == this.governor and this.role != syntax.SUBJECT and that.role != syntax.SUBJECT:
        weight = _SUBJECT_OF_SUBCLAUSE  # of "who ..." or "to ..."
    elif that.role == syntax.OBJECT and this.role in (syntax.OBJECT, syntax.OBLIQUE):
        if this.clause == that.clause:
            weight -= 2  # "introduced Pierre to him"
        elif this.role == syntax.OBJECT:
            weight += 0.5  # "met Pierre and thanked him"
    if this.governor != NONE and phrases[this.governor].referent == that.referent:
        weight += _AS_GOVERNOR[this.role]
    if this.previous == candidate:
        weight += 3.8 if this.flags & syntax.IS_JOINED else 0.3  # "Pierre and his wife"
    return weight


def _by_distance(
    this: cython.pointer[cython.const[Phrase]], that: cython.pointer[cython.const[Phrase]]
) -> cython.float:
    step: cython.int = 0
    while step < 6 and max(this.first - that.end, that.first - this.end) >= 4 << step:
        step += 1
    return (
        _BY_TOKENS[step]
        + _BY_SENTENCES[min(this.sentence - that.sentence, 3)]
        + 0.2 * (this.clause == that.clause)
        - 0.3 * (this.paragraph != that.paragraph)
        - 0.5 * (that.first > this.first)
    )


def _by_prominence(
    this: cython.pointer[cython.const[Phrase]], that: cython.pointer[cython.const[Phrase]], mentions: cython.int
) -> cython.float:
    weight: cython.float = 0.2 * (that.previous == NONE) + 0.2 * (that.flags & syntax.BEFORE_VERB != 0)
    if that.span != NONE:
        # A text shortens the names of those whom it is about, and introduces the others.
        weight += 0.3 * (that.end - that.first == 1) - 0.3 * (mentions <= 1) - 0.2 * (that.noun != NONE)
    elif not that.flags & syntax.IS_PRONOUN:
        weight -= 0.7
    if that.flags & syntax.IN_LIST:
        weight -= 0.7
    if that.flags & ~this.flags & syntax.IN_BRACKETS:
        weight -= 1.5
    if (that.flags ^ this.flags) & syntax.IN_QUOTATION:
        weight -= 1 if that.flags & syntax.IN_QUOTATION else 0.5
    return weight
