# cython: language_level=3
"""The list of spans that the steps of linking hand to each other."""

import cython
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.linking import spans as records
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens


class SpanList:
    """Sorted, and without overlaps unless the caller gave the spans. Set `count` to 0 to empty it."""

    def __init__(self) -> None:
        self.memory = Buffer()

    def add(self, tokens: Tokens, first: cython.int, end: cython.int) -> cython.pointer[records.Span]:
        """Append a certain name with no type or entity. The pointer holds until the list next grows."""
        span = cython.declare(records.Span)
        memset(cython.address(span), 0, cython.sizeof(records.Span))
        span.first, span.end, span.start, span.stop = first, end, tokens.items[first].start, tokens.items[end - 1].end
        span.confidence, span.entity, span.antecedent, span.certainty = 1, records.NONE, records.NONE, 1
        self.append(cython.address(span))
        return self.items + self.count - 1

    def append(self, span: cython.pointer[cython.const[records.Span]]) -> cython.int:
        memory: cython.p_void = self.memory.reserve((self.count + 1) * cython.sizeof(records.Span))
        self.items = cython.cast(cython.pointer[records.Span], memory)
        self.items[self.count] = span[0]
        self.count += 1
        return 0

    def extend(self, other: records.SpanList) -> cython.int:
        index: cython.int
        for index in range(other.count):
            self.append(other.items + index)
        return 0

    def become(self, other: records.SpanList) -> cython.int:
        self.count = 0
        return self.extend(other)

    def merge(self, preferred: records.SpanList, others: records.SpanList) -> cython.int:
        """Become the preferred spans, and those others that overlap none of them. Antecedents are not renumbered."""
        self.count = 0
        other: cython.int = 0
        index: cython.int
        for index in range(preferred.count + 1):
            is_span: cython.bint = index < preferred.count
            while other < others.count and (not is_span or others.items[other].first < preferred.items[index].end):
                if not is_span or others.items[other].end <= preferred.items[index].first:
                    self.append(others.items + other)
                other += 1
            if is_span:
                self.append(preferred.items + index)
        return 0
