# cython: language_level=3
"""The learnt vectors of contexts and entities, and their sums over one passage."""

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.stdint import int8_t, int16_t, int32_t, uint8_t, uint32_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.ranking import vectors as records
from cython.cimports.wikinym.linking.ranking.contexts import DIMENSIONS, TOPIC_REACH, Contexts, topic_row
from cython.cimports.wikinym.linking.spans import Span
from cython.cimports.wikinym.text.hashing import prefetch
from cython.cimports.wikinym.text.memory import Buffer, address_of
from cython.cimports.wikinym.text.tokens import Tokens
from cython.cimports.wikinym.text.traits import TELLING, Token

from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.models import StoredModel
from wikinym.kb.store import KnowledgeBase

# More words than this make a topic no surer, since they do not come independently.
_MOST_TOPIC_WORDS = cython.declare(cython.int, 40)


class Vectors:
    def __init__(self, kb: KnowledgeBase, model: StoredModel, tokens: Tokens, words: WordIndex) -> None:
        self.arrays: tuple[object, ...] = (
            model.array("beside", "b", None, DIMENSIONS),
            model.array("topic", "b", None, DIMENSIONS),
            model.array("entities", "b", kb.entity_count, 2, DIMENSIONS),
            model.array("types", "b", len(TYPE_NAMES), DIMENSIONS),
        )
        self.beside_vectors = cython.cast(cython.pointer[int8_t], address_of(self.arrays[0]))
        self.topic_vectors = cython.cast(cython.pointer[int8_t], address_of(self.arrays[1]))
        self.entity_vectors = cython.cast(cython.pointer[int8_t], address_of(self.arrays[2]))
        self.type_vectors = cython.cast(cython.pointer[int8_t], address_of(self.arrays[3]))
        self.with_own_vectors = kb.entity_count
        if model.has("nearest"):
            # Any byte is the number of a shared vector.
            shared, nearest = (
                model.array("shared", "b", 256, 2, DIMENSIONS),
                model.array("nearest", "B", kb.entity_count),
            )
            self.arrays += (shared, nearest)
            self.shared_vectors = cython.cast(cython.pointer[int8_t], address_of(shared))
            self.nearest = cython.cast(cython.pointer[uint8_t], address_of(nearest))
            self.with_own_vectors = int(model.setting("own_share") * kb.entity_count + 0.5)
        self.beside_unit, self.topic_unit = model.setting("beside_unit"), model.setting("topic_unit")
        rows = model.shape("beside")[0], model.shape("topic")[0]
        if not all(rows):
            raise model.damaged("description", "describes an empty table")
        try:
            self.contexts = Contexts(kb, tokens, words, model.features, rows)
        except ValueError as error:
            raise model.lacking(str(error)) from error
        self.beside_memory, self.row_memory = Buffer(), Buffer()
        self.word_memory, self.running_memory = Buffer(), Buffer()
        self.topic: records.Sum

    def read(
        self,
        spans: cython.pointer[cython.const[Span]],
        count: cython.int,
        first_token: cython.int,
        end_token: cython.int,
    ) -> cython.int:
        """Sum the vectors beside each span, and those of the passage's topic."""
        self.first_token, self.end_token = first_token, end_token
        patterns: cython.int = self.contexts.count
        rows = cython.cast(cython.pointer[uint32_t], self.row_memory.reserve(4 * count * patterns))
        memory: cython.p_void = self.beside_memory.zeroed(count * cython.sizeof(records.Sum))
        self.beside = cython.cast(cython.pointer[records.Sum], memory)
        index: cython.int
        number: cython.int
        for index in range(count):
            self.contexts.beside(spans[index].first, spans[index].end, rows + index * patterns)
            for number in range(index * patterns, (index + 1) * patterns):
                prefetch(self.beside_vectors + rows[number] * cython.cast(cython.size_t, DIMENSIONS))
        for index in range(count):
            self.beside[index].scale = self.beside_unit / sqrtf(patterns)
            for number in range(index * patterns, (index + 1) * patterns):
                vector = self.beside_vectors + rows[number] * cython.cast(cython.size_t, DIMENSIONS)
                records.add_vector(self.beside[index].values, vector)
        return self._read_topic()

    def _read_topic(self) -> cython.int:
        length: cython.int = self.end_token - self.first_token
        self.words_before = cython.cast(cython.pointer[int32_t], self.word_memory.reserve(4 * (length + 1)))
        rows = cython.cast(cython.pointer[uint32_t], self.row_memory.reserve(4 * length))
        count: cython.int = 0
        index: cython.int
        tokens: cython.pointer[Token] = self.contexts.tokens.items + self.first_token
        # The telling words are listed without a branch, which the processor would often guess wrong.
        for index in range(length):
            self.words_before[index], rows[count] = count, self.first_token + index
            count += tokens[index].flags & TELLING != 0
        self.words_before[length] = count
        for index in range(count):
            rows[index] = topic_row(self.contexts, rows[index])
            prefetch(self.topic_vectors + rows[index] * cython.cast(cython.size_t, DIMENSIONS))

        self.running = cython.cast(cython.pointer[int16_t], self.running_memory.reserve(2 * DIMENSIONS * (count + 1)))
        total = cython.declare(int16_t[DIMENSIONS])
        memset(total, 0, cython.sizeof(total))
        memcpy(self.running, total, cython.sizeof(total))
        for index in range(count):
            records.add_vector(total, self.topic_vectors + rows[index] * cython.cast(cython.size_t, DIMENSIONS))
            memcpy(self.running + (index + 1) * DIMENSIONS, total, cython.sizeof(total))

        # 256 vectors can be told from the running sums before those wrap around.
        weight: cython.int = min(count, _MOST_TOPIC_WORDS)
        dimension: cython.int
        memcpy(self.topic.values, total, cython.sizeof(total))
        for dimension in range(DIMENSIONS if count > weight else 0):
            column: cython.pointer[int16_t] = self.running + dimension
            whole: cython.int = 0
            index = 0
            while index < count:
                whole += cython.cast(int16_t, column[min(index + 256, count) * DIMENSIONS] - column[index * DIMENSIONS])
                index += 256
            self.topic.values[dimension] = whole * weight // count
        self.topic.scale = self.topic_unit / sqrtf(max(weight, 1))
        return 0

    def near_topic(self, span: cython.pointer[cython.const[Span]], out: cython.pointer[records.Sum]) -> cython.void:
        """The topic of the words near the span, without its own."""
        length: cython.int = self.end_token - self.first_token
        first: cython.int = min(max(span.first - self.first_token, 0), length)
        end: cython.int = min(max(span.end - self.first_token, 0), length)
        start: cython.int = self.words_before[max(first - TOPIC_REACH, 0)]
        stop: cython.int = self.words_before[min(end + TOPIC_REACH, length)]
        first, end = self.words_before[first], self.words_before[end]
        index: cython.int
        for index in range(DIMENSIONS):
            column: cython.pointer[int16_t] = self.running + index
            out.values[index] = column[first * DIMENSIONS] - column[start * DIMENSIONS]
            out.values[index] += column[stop * DIMENSIONS] - column[end * DIMENSIONS]
        out.scale = self.topic_unit / sqrtf(max(first - start + stop - end, 1))
