# cython: language_level=3
"""The ranked candidates of spans and the reasons for their winners, kept only for callers who ask."""

import cython
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.linking import choices as records
from cython.cimports.wikinym.linking.spans import NONE, Span
from cython.cimports.wikinym.text.memory import Buffer

REASONS = (
    "commonness",
    "spelling",
    "popularity",
    "type",
    "title_words",
    "context_words",
    "related_entities",
    "other_mentions",
)


class ChoiceList:
    def __init__(self) -> None:
        self.memory, self.count = Buffer(), 0

    def add(
        self, span: cython.pointer[Span], entity: cython.int, score: cython.float
    ) -> cython.pointer[records.Choice]:
        """Give the span its next best choice. A span's choices must be added one after the other."""
        memory: cython.p_void = self.memory.reserve((self.count + 1) * cython.sizeof(records.Choice))
        self.items = cython.cast(cython.pointer[records.Choice], memory)
        choice: cython.pointer[records.Choice] = self.items + self.count
        memset(choice, 0, cython.sizeof(records.Choice))
        choice.entity, choice.score = entity, score
        if span.choices == 0:
            span.first_choice = self.count
        span.choices += 1
        self.count += 1
        return choice


def take_best(odds: cython.p_float, count: cython.int) -> cython.int:
    """The place of the highest odds not yet taken, or NONE. Taking makes them negative."""
    best: cython.int = NONE
    index: cython.int
    for index in range(count):
        if odds[index] > 0 and (best == NONE or odds[index] > odds[best]):
            best = index
    if best != NONE:
        odds[best] = -odds[best]
    return best
