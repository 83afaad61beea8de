# cython: language_level=3
"""Gives each mention one of the user's labels, by its words, its context and the entity that it is linked to."""

import cython
from cython.cimports.libc.math import expf, sqrtf
from cython.cimports.libc.stdint import int16_t, int32_t, uint64_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.wikinym.kb.profiles import word_id
from cython.cimports.wikinym.linking.ranking.contexts import DIMENSIONS
from cython.cimports.wikinym.linking.ranking.vectors import Sum, beside_vector, topic_vector
from cython.cimports.wikinym.linking.spans import NAME, NONE, Span, SpanList
from cython.cimports.wikinym.linking.tagging.survey import TokenFacts
from cython.cimports.wikinym.linking.taught.evidence import Evidence, after, before, class_as, word_class
from cython.cimports.wikinym.linking.taught.labeller import (
    BESIDE,
    CACHED_ENTITIES,
    ENTITY_BESIDE,
    ENTITY_TOPIC,
    FIRST_LABEL,
    MOST_WIDTH,
    TOPIC,
    VECTORS,
)
from cython.cimports.wikinym.linking.taught.table import (
    MOST_FEATURES,
    WEIGHT_STEPS,
    Features,
    Table,
    feature_key,
    put,
    put_amount,
    row_of,
)
from cython.cimports.wikinym.text.hashing import prefetch
from cython.cimports.wikinym.text.memory import Buffer

# A link with a lower score is more often wrong than helpful.
_LEAST_LINK = cython.declare(cython.float, 0.1)
_LONGEST_GAP = cython.declare(cython.int, 3)
# F1 is highest if a span stays whose bounds and label are both right with about this probability.
_LEAST_CHANCE = cython.declare(cython.float, 0.43)
# A span that is surely a mention stays, however doubtful its label, since its link is still of use.
_LEAST_LABEL = cython.declare(cython.float, 0.5)
_REACH = cython.declare(cython.int, 12)


class Labeller:
    def __init__(self, evidence: Evidence, lexicon: Table, weights: Table, count: int) -> None:
        self.tokens, self.evidence, self.count = evidence.tokens, evidence, count
        self.lexicon, self.weights = lexicon, weights
        self.entity_memory, self.score_memory, self.belief_memory = Buffer(), Buffer(), Buffer()
        self.cached_entities = cython.cast(cython.pointer[int32_t], self.entity_memory.zeroed(4 * CACHED_ENTITIES))
        self.cached_scores = cython.cast(cython.p_float, self.score_memory.reserve(4 * CACHED_ENTITIES * weights.width))
        self.features: Features
        self.vector_memory = Buffer()
        memory: cython.p_void = self.vector_memory.reserve(2 * VECTORS * DIMENSIONS * weights.width)
        self.vector_weights = cython.cast(cython.pointer[int16_t], memory)
        place: cython.int
        label: cython.int
        for place in range(VECTORS * DIMENSIONS):
            row: cython.pointer[int16_t] = row_of(weights, feature_key(b"vector", place))
            for label in range(weights.width):
                start: cython.Py_ssize_t = (place // DIMENSIONS * weights.width + label) * DIMENSIONS
                self.vector_weights[start + place % DIMENSIONS] = row[label]

    def label(self, spans: SpanList, given: cython.bint) -> cython.int:
        """Neighbours in a list mostly share a label, so the spans are a chain, and beliefs pass along it both ways."""
        count: cython.Py_ssize_t = self.count
        beliefs = cython.cast(cython.p_float, self.belief_memory.reserve(4 * (2 * count + 2) * spans.count))
        forward: cython.p_float = beliefs + count * spans.count
        ties: cython.p_float = forward + count * spans.count
        chances: cython.p_float = ties + spans.count
        self.read(spans)
        index: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            ties[index] = 0
            if _takes_label(span, given):
                chances[index] = _believe(self, span, index, beliefs + count * index)
                if index and _takes_label(span - 1, given):
                    ties[index] = row_of(self.lexicon, self.gap_key(span - 1, span))[0] / 100.0
                memcpy(forward + count * index, beliefs + count * index, 4 * count)
                _pass_on(forward + count * (index - 1), forward + count * index, count, ties[index])
        for index in range(spans.count):
            span = spans.items + index
            if span.kind == NAME and span.antecedent != NONE:  # a name and its short form vouch for each other
                chances[index] = chances[span.antecedent] = 1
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
                span = spans.items + index
                span.type = FIRST_LABEL + best
                is_open: cython.bint = not (given or span.settled) and span.entity < self.evidence.entities.count
                if is_open and chances[index] * max(whole[best], _LEAST_LABEL) < _LEAST_CHANCE:
                    span.entity, span.score, span.may_be_unknown = NONE, 0, False
        return 0

    def read(self, spans: SpanList) -> cython.int:
        """Call this before asking for vectors."""
        index: cython.int
        for index in range(spans.count):
            entity: cython.int = self.entity_of(spans.items + index)
            if entity != NONE and self.cached_entities[entity % CACHED_ENTITIES] != entity + 1:
                self.evidence.expect_entity(entity)
            prefetch(self.cached_scores + max(entity, 0) % CACHED_ENTITIES * self.weights.width)
        if self.evidence.vectors is not None and spans.count:
            self.evidence.vectors.read(spans.items, spans.count, 0, self.tokens.count)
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
        """All but the vectors and the entity's own features. Twice as many were no more accurate."""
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

    def vector(
        self, which: cython.int, span: cython.pointer[cython.const[Span]], number: cython.int, out: cython.pointer[Sum]
    ) -> cython.void:
        """Of the span with this number. The scales are those under which the examples were learnt best."""
        if which == BESIDE:
            out[0] = self.evidence.vectors.beside[number]
            out.scale /= 55 * self.evidence.vectors.beside_unit
        elif which == TOPIC:
            self.evidence.vectors.near_topic(span, out)
            out.scale /= 30 * self.evidence.vectors.topic_unit
        else:
            values = (
                beside_vector(self.evidence.vectors, span.entity)
                if which == ENTITY_BESIDE
                else topic_vector(self.evidence.vectors, span.entity)
            )
            dimension: cython.Py_ssize_t
            for dimension in range(DIMENSIONS):
                out.values[dimension] = values[dimension]
            out.scale = 1.0 / 24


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
    first: cython.pointer[TokenFacts] = evidence.survey.facts + span.first
    last: cython.pointer[TokenFacts] = evidence.survey.facts + span.end - 1
    put(out, b"name", span.key)
    put(out, b"pattern", evidence.pattern(span.first, span.end))
    put(out, b"length", (min(span.end - span.first, 5) << 3 | last.share) << 8 | first.shape)
    put(out, b"first_word", first.word)
    put(out, b"last_word", last.word)
    put(out, b"first_class", word_class(evidence, first))
    put(out, b"last_class", word_class(evidence, last))
    put(out, b"suffix", evidence.ending(span.end - 1, 3))
    index: cython.int
    for index in range(min(span.end - span.first, _REACH)):
        put(out, b"term", word_id(first[index].word))
        if 0 < first[index].share <= 5:
            put_amount(out, b"lower_case_class", class_as(evidence, first + index, False), 0.5)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _describe_context(
    evidence: Evidence, span: cython.pointer[cython.const[Span]], out: cython.pointer[Features]
) -> cython.void:
    facts: cython.pointer[TokenFacts] = evidence.survey.facts
    left, right = before(evidence, facts + span.first), after(evidence, facts + span.end - 1)
    put(out, b"type_and_left_word", left.word + span.type)
    put_amount(out, b"left_word", left.word, 0.6)
    put_amount(out, b"right_word", right.word, 0.6)
    amount: cython.float = 1
    index: cython.int = facts[span.first].earlier
    while index >= max(0, span.first - 2 * _REACH) and amount > 0.3:
        put_amount(out, b"term", word_id(facts[index].word), amount)
        index, amount = facts[index].earlier, 0.6 * amount


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_features(labeller: Labeller, scores: cython.p_float) -> cython.void:
    """All rows are found first, and then summed four labels at a time, which the compiler does in one instruction."""
    rows = cython.declare(cython.pointer[int16_t][MOST_FEATURES])
    sums = cython.declare(cython.float[4])
    number: cython.Py_ssize_t
    block: cython.Py_ssize_t
    label: cython.Py_ssize_t
    for number in range(labeller.features.count):
        rows[number] = row_of(labeller.weights, labeller.features.keys[number])
    for block in range(0, labeller.weights.width, 4):
        memcpy(sums, scores + block, 16)
        for number in range(labeller.features.count):
            for label in range(4):
                sums[label] += labeller.features.amounts[number] * rows[number][block + label]
        memcpy(scores + block, sums, 16)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_vector(
    labeller: Labeller, which: cython.int, span: cython.pointer[Span], number: cython.int, scores: cython.p_float
) -> cython.void:
    if labeller.evidence.vectors is None:
        return
    vector = cython.declare(Sum)
    labeller.vector(which, span, number, cython.address(vector))
    label: cython.Py_ssize_t
    dimension: cython.Py_ssize_t
    for label in range(labeller.count + 1):
        weights: cython.pointer[int16_t] = (
            labeller.vector_weights + (which * labeller.weights.width + label) * DIMENSIONS
        )
        total: int32_t = 0
        for dimension in range(DIMENSIONS):
            total += vector.values[dimension] * weights[dimension]
        scores[label] += total * vector.scale


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _believe(
    labeller: Labeller, span: cython.pointer[Span], number: cython.int, belief: cython.p_float
) -> cython.float:
    """Set the probability of each label, whatever the span's neighbours are. Return that of its being a mention."""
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
            _add_features(labeller, cython.cast(cython.p_float, memset(cached, 0, 4 * width)))
            _add_vector(labeller, ENTITY_BESIDE, span, number, cached)
            _add_vector(labeller, ENTITY_TOPIC, span, number, cached)
        memcpy(scores, cached, 4 * width)
    labeller.describe(span)
    _add_features(labeller, scores)
    _add_vector(labeller, BESIDE, span, number, scores)
    _add_vector(labeller, TOPIC, span, number, scores)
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
    total: cython.float = _normalise(belief, labeller.count)
    if taught[2]:
        return 1
    # The finder and the labeller see much the same, so their odds are averaged, not multiplied.
    against: cython.float = expf(min((scores[labeller.count] - highest) / WEIGHT_STEPS, 30)) / total
    return 1 / (1 + sqrtf(against * max(1 - span.confidence, 0) / span.confidence))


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
def _normalise(values: cython.p_float, count: cython.int) -> cython.float:
    """Returns the sum that they had."""
    total: cython.float = 0
    label: cython.int
    for label in range(count):
        total += values[label]
    for label in range(count):
        values[label] /= total
    return total
