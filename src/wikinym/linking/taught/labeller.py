# cython: language_level=3
"""Gives each mention one of the user's labels, by its words, its context and the entity that it is linked to."""

import cython
from cython.cimports.libc.math import expf, sqrtf
from cython.cimports.libc.stdint import int16_t, int32_t, uint64_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.wikinym.kb import gazetteer as codes
from cython.cimports.wikinym.kb.profiles import word_id
from cython.cimports.wikinym.linking.spans import NAME, NONE, Span, SpanList
from cython.cimports.wikinym.linking.tagging import survey as kinds
from cython.cimports.wikinym.linking.tagging.survey import FINE_BITS
from cython.cimports.wikinym.linking.taught.evidence import Evidence, Look, after, before, class_as, look, word_class
from cython.cimports.wikinym.linking.taught.labeller import CACHED_ENTITIES, FIRST_LABEL, MOST_WIDTH
from cython.cimports.wikinym.linking.taught.table import (
    WEIGHT_STEPS,
    Features,
    Table,
    feature_key,
    put,
    put_amount,
    row_of,
)
from cython.cimports.wikinym.text.memory import Buffer

# A link with a lower score is more often wrong than helpful.
_LEAST_LINK = cython.declare(cython.float, 0.1)
_LONGEST_GAP = cython.declare(cython.int, 3)
# The features of the words beside a mention repeat each other, so each counts for less.
_BESIDE = cython.declare(cython.float, 0.6)
_REACH = cython.declare(cython.int, 12)


class Labeller:
    def __init__(self, evidence: Evidence, lexicon: Table, weights: Table, count: int) -> None:
        self.tokens, self.evidence, self.count = evidence.tokens, evidence, count
        self.lexicon, self.weights = lexicon, weights
        self.entity_memory, self.score_memory, self.belief_memory = Buffer(), Buffer(), Buffer()
        self.cached_entities = cython.cast(cython.pointer[int32_t], self.entity_memory.zeroed(4 * CACHED_ENTITIES))
        self.cached_scores = cython.cast(cython.p_float, self.score_memory.reserve(4 * CACHED_ENTITIES * weights.width))
        self.features: Features

    def label(self, spans: SpanList, given: cython.bint) -> cython.int:
        """Neighbours in a list mostly share a label, so the spans are a chain, and beliefs pass along it both ways."""
        count: cython.Py_ssize_t = self.count
        beliefs = cython.cast(cython.p_float, self.belief_memory.reserve(4 * (2 * count + 1) * spans.count))
        forward: cython.p_float = beliefs + count * spans.count
        ties: cython.p_float = forward + count * spans.count
        index: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            ties[index] = 0
            if _takes_label(span, given):
                _believe(self, span, beliefs + count * index)
                if index and _takes_label(span - 1, given):
                    ties[index] = row_of(self.lexicon, self.gap_key(span - 1, span))[0] / 100.0
                memcpy(forward + count * index, beliefs + count * index, 4 * count)
                _pass_on(forward + count * (index - 1), forward + count * index, count, ties[index])
        for index in range(spans.count - 1, -1, -1):
            if _takes_label(spans.items + index, given):
                whole: cython.p_float = forward + count * index
                if index + 1 < spans.count:
                    _pass_on(beliefs + count * (index + 1), beliefs + count * index, count, ties[index + 1])
                    _pass_on(beliefs + count * (index + 1), whole, count, ties[index + 1])
                best: cython.int = 0
                label: cython.int
                for label in range(count):
                    best = label if whole[label] > whole[best] else best
                spans.items[index].type = FIRST_LABEL + best
        return 0

    def entity_of(self, span: cython.pointer[cython.const[Span]]) -> cython.int:
        is_known: cython.bint = 0 <= span.entity < self.evidence.entities.count
        return span.entity if is_known and span.score >= _LEAST_LINK * span.confidence else NONE

    def gap_key(self, left: cython.pointer[cython.const[Span]], right: cython.pointer[cython.const[Span]]) -> uint64_t:
        """What stands between two mentions, and whether their built-in types agree."""
        is_near: cython.bint = 0 <= right.first - left.end <= _LONGEST_GAP
        words: uint64_t = self.tokens.folded_key(left.end, right.first) if is_near else 4
        return feature_key(b"gap", words + (left.type == right.type))

    def describe(self, span: cython.pointer[cython.const[Span]]) -> cython.void:
        """All but the entity's own features."""
        out: cython.pointer[Features] = cython.address(self.features)
        out.count = 0
        put(out, b"bias", 0)
        if span.first < span.end:
            _describe_words(self.evidence, span, out)
            _describe_context(self.evidence, span, out)
        put(out, b"built_in_type", span.type << 1 | (self.entity_of(span) != NONE))
        type: cython.int
        for type in range(4):
            if span.type_probabilities[type] > 0.02:
                put_amount(out, b"type_probability", type, sqrtf(span.type_probabilities[type]))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _takes_label(span: cython.pointer[cython.const[Span]], given: cython.bint) -> cython.bint:
    return span.kind == NAME or (given and span.antecedent == NONE)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _describe_words(
    evidence: Evidence, span: cython.pointer[cython.const[Span]], out: cython.pointer[Features]
) -> cython.void:
    last: cython.int = span.end - 1
    head: Look = look(evidence, span.first)
    put(out, b"name", span.key)
    put(out, b"pattern", evidence.pattern(span.first, span.end))
    put(out, b"length", (min(span.end - span.first, 5) << 3 | evidence.survey.facts[last].share) << 8 | head.shape)
    put(out, b"first_word", head.word)
    put(out, b"last_word", look(evidence, last).word)
    put(out, b"first_class", word_class(evidence, span.first))
    put(out, b"last_class", word_class(evidence, last))
    put_amount(out, b"first_broad_class", word_class(evidence, span.first) >> FINE_BITS, 0.7)
    put_amount(out, b"last_broad_class", word_class(evidence, last) >> FINE_BITS, 0.7)
    put(out, b"suffix", evidence.ending(last, 3))
    put(out, b"known_as_first", evidence.word_profile(span.first, codes.AS_FIRST) >> 5)
    put(out, b"known_as_last", evidence.word_profile(last, codes.AS_LAST) >> 5)
    index: cython.int
    for index in range(span.first, min(span.end, span.first + _REACH)):
        put(out, b"term", word_id(look(evidence, index).word))
        if 0 < evidence.survey.facts[index].share <= 5:
            put_amount(out, b"lower_case_class", class_as(evidence, index, False), 0.5)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _describe_context(
    evidence: Evidence, span: cython.pointer[cython.const[Span]], out: cython.pointer[Features]
) -> cython.void:
    left: Look = before(evidence, span.first)
    right: Look = after(evidence, span.end - 1)
    far_left: Look = before(evidence, left.index)
    put_amount(out, b"left_word", left.word, _BESIDE)
    put_amount(out, b"right_word", right.word, _BESIDE)
    put_amount(out, b"second_left_word", far_left.word, _BESIDE)
    put_amount(out, b"left_pair", 31 * far_left.word + left.word, _BESIDE)
    put_amount(out, b"right_pair", 31 * right.word + after(evidence, right.index).word, _BESIDE)
    put(out, b"type_and_left_word", left.word + span.type)
    put(out, b"name_and_left_word", left.word + span.key)
    put_amount(out, b"left_class", word_class(evidence, left.index) or left.shape, _BESIDE)
    put_amount(out, b"right_class", word_class(evidence, right.index) or right.shape, _BESIDE)
    put_amount(out, b"type_and_right_class", word_class(evidence, right.index) >> FINE_BITS << 4 | span.type, _BESIDE)
    facts = evidence.survey.facts
    amount: cython.float = 1
    index: cython.int = span.first
    while index > max(0, span.first - 2 * _REACH) and amount > 0.3 and not facts[index].roles & kinds.OPENS_SENTENCE:
        index -= 1
        if facts[index].roles & kinds.IS_CONTENT_WORD:
            put_amount(out, b"near_word", evidence.tokens.items[index].folded, amount)
            put_amount(out, b"earlier_class", class_as(evidence, index, False), amount)
            put_amount(out, b"term", word_id(evidence.tokens.items[index].folded), amount)
            amount *= 0.6
    amount, index = 0.7, span.end
    while index < span.end + _REACH and amount > 0.3 and not facts[index].roles & kinds.OPENS_SENTENCE:
        if facts[index].roles & kinds.IS_CONTENT_WORD:
            put_amount(out, b"near_word", evidence.tokens.items[index].folded, amount)
            amount *= 0.6
        index += 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_scores(labeller: Labeller, scores: cython.p_float) -> cython.void:
    number: cython.int
    block: cython.int
    label: cython.int
    for number in range(labeller.features.count):
        row: cython.pointer[int16_t] = row_of(labeller.weights, labeller.features.keys[number])
        amount: cython.float = labeller.features.amounts[number]
        for block in range(0, labeller.weights.width, 4):
            for label in range(4):
                scores[block + label] += amount * row[block + label]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _believe(labeller: Labeller, span: cython.pointer[cython.const[Span]], belief: cython.p_float) -> cython.void:
    """The probability of each label, whatever the span's neighbours are."""
    scores = cython.declare(cython.float[MOST_WIDTH])
    width: cython.int = labeller.weights.width
    entity: cython.int = labeller.entity_of(span)
    if entity == NONE:
        memset(scores, 0, 4 * width)
    else:
        slot: cython.int = entity % CACHED_ENTITIES
        cached: cython.p_float = labeller.cached_scores + slot * width
        if labeller.cached_entities[slot] != entity + 1:
            labeller.cached_entities[slot], labeller.features.count = entity + 1, 0
            labeller.evidence.describe_entity(entity, cython.address(labeller.features))
            _add_scores(labeller, cython.cast(cython.p_float, memset(cached, 0, 4 * width)))
        memcpy(scores, cached, 4 * width)
    labeller.describe(span)
    _add_scores(labeller, scores)
    # One example would not outweigh all else, but a user who has corrected a name expects that to hold.
    taught: cython.pointer[int16_t] = row_of(labeller.lexicon, feature_key(b"taught_name", span.key))
    if 0 <= taught[1] < labeller.count:
        scores[taught[1]] += taught[2]
    highest: cython.float = scores[0]
    label: cython.int
    for label in range(labeller.count):
        highest = max(highest, scores[label])
    for label in range(labeller.count):
        belief[label] = expf((scores[label] - highest) / WEIGHT_STEPS)
    _normalise(belief, labeller.count)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _pass_on(source: cython.p_float, target: cython.p_float, count: cython.int, tie: cython.float) -> cython.void:
    """`tie` is the probability that the two have one label for no other reason than their standing together."""
    if 0 < tie < 1:
        label: cython.int
        for label in range(count):
            target[label] *= tie * source[label] + (1 - tie) / count
        _normalise(target, count)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _normalise(values: cython.p_float, count: cython.int) -> cython.void:
    total: cython.float = 0
    label: cython.int
    for label in range(count):
        total += values[label]
    for label in range(count):
        values[label] /= total
