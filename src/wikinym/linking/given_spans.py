"""The spans that a caller gives, each perhaps with a type."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any

from wikinym.errors import WikinymError

GivenSpan = tuple[int, int] | tuple[int, int, str | None]


def sorted_spans(spans: Iterable[Sequence[Any]], length: int) -> list[tuple[int, int, str | None]]:
    try:
        checked = sorted((_checked(*span) for span in spans), key=operator.itemgetter(0, 1))
    except TypeError as error:
        raise TypeError(
            "`spans` takes pairs of whole numbers, each with a type or without, such as [(0, 4), (9, 15, 'PER')]."
        ) from error
    for start, end, _ in checked:
        if not 0 <= start < end <= length:
            raise WikinymError(f"The span {start}-{end} is empty or not inside its text of {length:,} characters.")
    return checked


def _checked(start: int, end: int, label: object = None) -> tuple[int, int, str | None]:
    if not isinstance(label, str | None):
        raise TypeError(label)
    return operator.index(start), operator.index(end), label or None
