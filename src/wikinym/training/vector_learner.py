# cython: language_level=3
"""Fits vectors of contexts and of entities' traits by AdaGrad, so that their product tells which entity is meant.

Each mention is told from the other senses of its name, given their priors, and from the other mentions of its batch.
Both ask for the same product: the log of how much likelier the context is for this entity than for any.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import expf, logf, sqrtf
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.linking.ranking.contexts import DIMENSIONS
from cython.cimports.wikinym.text.hashing import mix, prefetch
from cython.cimports.wikinym.training import vector_examples as columns
from cython.cimports.wikinym.training import vector_learner as records
from cython.cimports.wikinym.training.vector_learner import BATCH, Bag, BagPointer, Example

from wikinym.kb.writing import Array


class Table:
    """Vectors that are summed, a few rows at a time."""

    def __init__(self, values: Array, caution: float) -> None:
        """`caution` is added to each row's squared gradients, so that a row seen once or twice stays small."""
        self.values, self.squares = values, np.full(len(values), caution, np.float32)
        self.value_view, self.square_view = self.values, self.squares
        self.rate = 0

    def fetch(self, bag: cython.pointer[cython.const[Bag]]) -> cython.void:
        index: cython.int
        for index in range(bag.count):
            prefetch(cython.address(self.value_view[bag.rows[index], 0]))
            prefetch(cython.address(self.value_view[bag.rows[index], DIMENSIONS // 2]))
            prefetch(cython.address(self.square_view[bag.rows[index]]))

    def add_up(self, bag: cython.pointer[Bag]) -> cython.void:
        total = cython.declare(cython.float[DIMENSIONS])
        memset(total, 0, cython.sizeof(total))
        index: cython.int
        dimension: cython.int
        for index in range(bag.count):
            row: cython.p_float = cython.address(self.value_view[bag.rows[index], 0])
            for dimension in range(DIMENSIONS):
                total[dimension] += row[dimension]
        scale: cython.float = 1 / sqrtf(max(bag.count, 1))
        for dimension in range(DIMENSIONS):
            bag.vector[dimension], bag.gradient[dimension] = total[dimension] * scale, 0

    def descend(self, bag: cython.pointer[Bag]) -> cython.void:
        gradient = cython.declare(cython.float[DIMENSIONS])
        scale: cython.float = 1 / sqrtf(max(bag.count, 1))
        index: cython.int
        dimension: cython.int
        for dimension in range(DIMENSIONS):
            gradient[dimension] = bag.gradient[dimension] * scale
        square: cython.float = _dot(gradient, gradient) / DIMENSIONS
        for index in range(bag.count):
            self.square_view[bag.rows[index]] += square
            step: cython.float = self.rate / sqrtf(self.square_view[bag.rows[index]])
            row: cython.p_float = cython.address(self.value_view[bag.rows[index], 0])
            for dimension in range(DIMENSIONS):
                row[dimension] -= step * gradient[dimension]

    def sums(self, offset_array: Any, row_array: Any) -> Array:
        """The vector of each run of rows."""
        offsets = cython.declare(cython.const[int64_t][::1], offset_array)
        rows = cython.declare(cython.const[uint32_t][::1], row_array)
        found = np.empty((offsets.shape[0] - 1, DIMENSIONS), np.float32)
        vectors: cython.float[:, ::1] = found
        bag = cython.declare(Bag)
        index: cython.Py_ssize_t
        dimension: cython.int
        for index in range(vectors.shape[0]):
            _fill(cython.address(bag), cython.address(rows[offsets[index]]), offsets[index + 1] - offsets[index])
            self.add_up(cython.address(bag))
            for dimension in range(DIMENSIONS):
                vectors[index, dimension] = bag.vector[dimension]
        return found


class Learner:
    def __init__(
        self, contexts: records.Table, traits: records.Table, trait_runs: tuple[Array, Array, Array], words: Any
    ) -> None:
        """With `words` it learns topics, and without them what stands beside a mention.

        `trait_runs` has each entity's place among the runs of trait rows, where each run starts, and the rows.
        """
        self.contexts, self.traits, self.learns_topics = contexts, traits, words is not None
        self.places, self.trait_offsets, self.trait_rows = trait_runs
        if self.learns_topics:
            self.words = words
        self.chance = 0
        self.context_bags: Any  # C arrays
        self.entity_bags: Any

    def learn(self, example_array: Array, order_array: Array, rate: float) -> tuple[float, float]:
        """One pass. Returns the mean log loss against a name's other senses, and what the priors alone would lose."""
        examples = cython.declare(cython.const[uint32_t][:, ::1], example_array)
        order = cython.declare(cython.const[uint32_t][::1], order_array)
        self.contexts.rate = self.traits.rate = rate
        self.loss = self.prior_loss = self.contested = 0
        batch = cython.declare(Example[BATCH])
        start: cython.Py_ssize_t
        index: cython.Py_ssize_t
        with cython.nogil:
            for start in range(order.shape[0] // BATCH):
                for index in range(BATCH):
                    batch[index] = cython.address(examples[order[start * BATCH + index], 0])
                    ahead: cython.Py_ssize_t = order[min((start + 1) * BATCH + index, order.shape[0] - 1)]
                    prefetch(cython.address(examples[ahead, 0]))
                    prefetch(cython.address(examples[ahead, examples.shape[1] - 1]))
                self._learn_batch(batch, examples.shape[1] - columns.BESIDE)
        return self.loss / max(self.contested, 1), self.prior_loss / max(self.contested, 1)

    def _learn_batch(self, batch: cython.pointer[Example], patterns: cython.int) -> cython.void:
        index: cython.int
        other: cython.int
        for index in range(BATCH):
            self._take_context(batch[index], patterns, self.context_bags + index)
            self.contexts.fetch(self.context_bags + index)
            self._take_entity(batch[index][columns.SENSES], self.entity_bags + index)
        for index in range(BATCH):
            self.contexts.add_up(self.context_bags + index)
            self.traits.add_up(self.entity_bags + index)
        rivals = cython.declare(BagPointer[BATCH])
        offsets = cython.declare(cython.float[BATCH])
        for index in range(BATCH):
            entity: uint32_t = batch[index][columns.SENSES] >> 8
            rivals[0], offsets[0] = self.entity_bags + index, 0
            count: cython.int = 1
            for other in range(BATCH):
                if batch[other][columns.SENSES] >> 8 != entity:
                    rivals[count], offsets[count] = self.entity_bags + other, 0
                    count += 1
            _contrast(self.context_bags + index, rivals, offsets, count)
            if batch[index][columns.SENSES] & 255 and batch[index][columns.SENSES + 1]:
                self._learn_senses(batch[index] + columns.SENSES, index)
        for index in range(BATCH):
            self.contexts.descend(self.context_bags + index)
            self.traits.descend(self.entity_bags + index)

    def _learn_senses(self, senses: cython.pointer[cython.const[uint32_t]], index: cython.int) -> cython.void:
        bags = cython.declare(Bag[BATCH])
        rivals = cython.declare(BagPointer[BATCH])
        priors = cython.declare(cython.float[BATCH])
        total: cython.float = 0
        count: cython.int = 0
        while count < columns.BESIDE - columns.SENSES and senses[count]:
            rivals[count] = cython.address(bags[count]) if count else cython.address(self.entity_bags[index])
            priors[count] = (senses[count] & 255) * (logf(2) / columns.STEPS_TO_DOUBLE)
            total += expf(priors[count] - priors[0])
            if count:
                self._take_entity(senses[count], bags + count)
            count += 1
        number: cython.int
        for number in range(1, count):
            self.traits.add_up(bags + number)
        self.loss += _contrast(self.context_bags + index, rivals, priors, count)
        self.prior_loss += logf(total)
        self.contested += 1
        for number in range(1, count):
            self.traits.descend(bags + number)

    def _take_entity(self, sense: uint32_t, bag: cython.pointer[Bag]) -> cython.void:
        place: cython.int = self.places[sense >> 8]
        first: int64_t = self.trait_offsets[place]
        _fill(bag, cython.address(self.trait_rows[first]), self.trait_offsets[place + 1] - first)
        self.traits.fetch(bag)

    def _take_context(
        self, example: cython.pointer[cython.const[uint32_t]], patterns: cython.int, bag: cython.pointer[Bag]
    ) -> cython.void:
        self.chance = mix(self.chance, 1)
        if not self.learns_topics:
            # A quarter of the patterns are dropped, since in other text many are ones that the wiki never has.
            bag.count = 0
            pattern: cython.int
            for pattern in range(patterns):
                bag.rows[bag.count] = example[columns.BESIDE + pattern]
                bag.count += self.chance >> 2 * pattern & 3 != 0
            return
        # Windows of many widths, since linking asks for the topic of a sentence and for that of a whole passage.
        step: int64_t = 1 + (self.chance & 3) * (self.chance >> 2 & 3)
        reach: int64_t = step * (4 + (self.chance >> 8) % (records.MOST_ROWS // 4))
        bag.count = 0
        place: int64_t = cython.cast(int64_t, example[columns.MENTION_START]) - 1
        stop: int64_t = max(cython.cast(int64_t, example[columns.ARTICLE_START]), place + 1 - reach)
        while place >= stop:
            bag.rows[bag.count] = self.words[place]
            bag.count += 1
            place -= step
        place = example[columns.MENTION_END]
        stop = min(cython.cast(int64_t, example[columns.ARTICLE_END]), place + reach)
        while place < stop:
            bag.rows[bag.count] = self.words[place]
            bag.count += 1
            place += step


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _fill(bag: cython.pointer[Bag], rows: cython.pointer[cython.const[uint32_t]], count: cython.int) -> cython.void:
    bag.count = min(count, records.MOST_ROWS)
    index: cython.int
    for index in range(bag.count):
        bag.rows[index] = rows[index]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _dot(left: cython.p_float, right: cython.p_float) -> cython.float:
    # Four sums side by side, which the compiler may not make of one, since that would round differently.
    sums = cython.declare(cython.float[4], [0, 0, 0, 0])
    block: cython.int
    lane: cython.int
    for block in range(DIMENSIONS // 4):
        for lane in range(4):
            sums[lane] += left[4 * block + lane] * right[4 * block + lane]
    return sums[0] + sums[1] + sums[2] + sums[3]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _contrast(
    context: cython.pointer[Bag],
    entities: cython.pointer[BagPointer],
    offsets: cython.p_float,
    count: cython.int,
) -> cython.float:
    """Add the gradients of a softmax over the entities, of which the first is right, and return its loss."""
    odds = cython.declare(cython.float[BATCH])
    highest: cython.float = -1e30
    total: cython.float = 0
    index: cython.int
    dimension: cython.int
    for index in range(count):
        odds[index] = offsets[index] + _dot(context.vector, entities[index].vector)
        highest = max(highest, odds[index])
    for index in range(count):
        odds[index] = expf(odds[index] - highest)
        total += odds[index]
    own = cython.declare(cython.float[DIMENSIONS])
    gradient = cython.declare(cython.float[DIMENSIONS])
    for dimension in range(DIMENSIONS):
        own[dimension], gradient[dimension] = context.vector[dimension], context.gradient[dimension]
    for index in range(count):
        error: cython.float = odds[index] / total - (index == 0)
        entity: cython.pointer[Bag] = entities[index]
        for dimension in range(DIMENSIONS):
            gradient[dimension] += error * entity.vector[dimension]
            entity.gradient[dimension] += error * own[dimension]
    for dimension in range(DIMENSIONS):
        context.gradient[dimension] = gradient[dimension]
    return logf(total / max(odds[0], 1e-20))
