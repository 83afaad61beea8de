"""What a caller may choose about one call of the linker."""

from collections.abc import Iterable
from typing import Any, Literal, get_args

import msgspec

from wikinym.errors import WikinymError

DEFAULT_THRESHOLD = 0.3
_MOST_CANDIDATES = 1_000_000
References = bool | Literal["last"]
ReferenceRule = Literal["salient", "last"]
Markup = Literal["plain", "html", "markdown", "none"]
MARKUPS: tuple[Markup, ...] = get_args(Markup)


def chosen_references(asked: bool, rule: ReferenceRule | None) -> References:
    """For a command line or a URL, where the rule is an option of its own. Naming a rule asks for references."""
    return "last" if rule == "last" else asked or rule is not None


def chosen_types(types: Iterable[str] | None) -> tuple[str, ...] | None:
    """A string lists them with commas, as on a command line."""
    if types is None:
        return None
    return tuple(filter(None, map(str.strip, types.split(",") if isinstance(types, str) else types)))


class Options(msgspec.Struct, frozen=True, gc=False):
    concepts: bool = False
    # "last" takes the last entity that fits, in place of the most salient.
    references: References = False
    # None is the default for names that the linker finds, and 0 for spans that the caller gives.
    threshold: float | None = None
    candidates: int = 0
    explain: bool = False
    # None reads a text as plain unless it is plainly HTML. "none" takes every character as it stands.
    markup: Markup | None = None
    # The types of the mentions to keep.
    types: tuple[str, ...] | None = None
    # An `allowed.Allowed`, once a linker has looked the ids up.
    only: Any = None

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise WikinymError(f"The threshold is a probability from 0 to 1, not {self.threshold}.")
        if not 0 <= self.candidates <= _MOST_CANDIDATES:
            raise WikinymError(f"The number of candidates is from 0 to {_MOST_CANDIDATES:,}, not {self.candidates}.")
        if self.references not in (False, True, "last"):
            raise WikinymError(f"`references` is True, False or 'last', not {self.references!r}.")
        if self.markup is not None and self.markup not in MARKUPS:
            raise WikinymError(f"`markup` is one of {', '.join(MARKUPS)}, not {self.markup!r}.")
