"""The spans that a caller gives, and what their labels say in the four built-in types."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any

from wikinym.errors import WikinymError

GivenSpan = tuple[int, int] | tuple[int, int, str | None]

# The labels of the common NER corpora. Any other is kept, but does not guide the link.
_TYPE_OF_LABEL = {
    label: type
    for type, labels in {
        "PER": "per pers person people ps",
        "ORG": "org organisation organization company corporation group og",
        "LOC": "loc location place gpe city country fac facility lc",
        "MISC": "misc norp event evt language law product prod work_of_art creative-work",
    }.items()
    for label in labels.split()
}


def built_in_type(label: str | None) -> str | None:
    return _TYPE_OF_LABEL.get(label.lower()) if label else None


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
