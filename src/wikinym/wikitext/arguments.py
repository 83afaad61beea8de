# cython: language_level=3
"""The arguments of a template."""

from typing import Any

import cython
from cython.cimports.wikinym.wikitext.buffer import Buffer


def split_arguments(source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> dict[object, Any]:
    """Where each value that is not blank starts and ends, by its number or its name in lower case.

    `start` is the position of the separator before the first argument.
    """
    arguments: dict[object, Any] = {}
    number: cython.Py_ssize_t = 0
    while start < end:
        after: cython.Py_ssize_t = source.find("|", start + 1, end)
        equals: cython.Py_ssize_t = source.find("=", start + 1, after)
        if equals == after:
            number += 1
        value: cython.Py_ssize_t = source.skip_blanks(start + 1 if equals == after else equals + 1, after)
        if value < after:
            key = number if equals == after else _key(source.plain_text(start + 1, equals) or "")
            arguments[key] = (value, source.trim_blanks(value, after))
        start = after
    return arguments


@cython.cfunc
def _key(name: str) -> object:
    name = name.strip()
    return int(name) if len(name) < 4 and name.isdecimal() else name.lower()
