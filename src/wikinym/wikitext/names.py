"""The names that a page gives its own subject, in bold in the lead and in the infobox."""

import re

_LONGEST_NAME = 150
_QUOTES = '"“”„«»'
# Not inside brackets, as in "Gull (1906, 1912)".
_SEPARATOR = re.compile(r"[,;、，،](?![^()]{0,100}\))")


def bold_names(text: str, spans: list[tuple[int, int]]) -> list[str]:
    joined: list[tuple[int, int]] = []
    for start, end in spans:
        # The parts of `Robert "Bob" Gull` are often bold one by one.
        if joined and end - joined[-1][0] <= _LONGEST_NAME and not text[joined[-1][1] : start].strip(" " + _QUOTES):
            start = joined.pop()[0]
        joined.append((start, end))
    names = _distinct([text[start:end] for start, end in joined])
    # A single letter is bold to spell out an acronym, but a single ideograph is a name.
    return [name for name in names if len(name) > 1 or (name.isalpha() and name.lower() == name.upper())]


def field_names(values: list[tuple[str, bool]]) -> list[str]:
    """The names in the rendered fields of an infobox. With each field comes whether it holds a list."""
    lines = "\n".join(_SEPARATOR.sub("\n", value) if is_list else value for value, is_list in values).split("\n")
    # A line in brackets is a remark on the line before it.
    return [name for name in _distinct(lines) if not name.startswith(("(", "（"))]


def _distinct(names: list[str]) -> list[str]:
    trimmed = (name.strip(" ,;:\n") for name in names)
    return list(dict.fromkeys(name for name in trimmed if 0 < len(name) <= _LONGEST_NAME))
