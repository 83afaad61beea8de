# cython: language_level=3
"""Marked wikitext as a list of nodes: plain strings, parameters, and calls of templates or functions."""

import cython
from cython.cimports.wikinym.wikitext.buffer import Buffer
from cython.cimports.wikinym.wikitext.codes import (
    COMMENT,
    CONVERSION,
    FIRST_NODE,
    KIND_SHIFT,
    LENGTH_MASK,
    LINK,
    MAX_DEPTH,
    PARAMETER,
    TEMPLATE,
)


class OverLimitError(Exception):
    """An expansion is too deep or too large."""


@cython.final
@cython.cclass
class Parameter:
    """`{{{name|default}}}`."""

    def __init__(self) -> None:
        self.name: list[object] = []
        self.default: list[object] | None = None


@cython.final
@cython.cclass
class Call:
    """`{{head|name=value|value}}`. The name of an unnamed argument is None."""

    def __init__(self) -> None:
        self.head: list[object] = []
        self.names: list[list[object] | None] = []
        self.values: list[list[object]] = []


def read_nodes(source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t, depth: cython.int) -> list[object]:
    if depth > MAX_DEPTH:
        raise OverLimitError
    nodes: list[object] = []
    position: cython.Py_ssize_t = start
    while position < end:
        code: cython.uint = source.chars[position]
        kind: cython.uint = code >> KIND_SHIFT
        if kind in (0, LINK, CONVERSION):
            position += 1
            continue
        after: cython.Py_ssize_t = position + (code & LENGTH_MASK)
        if kind in (TEMPLATE, PARAMETER, COMMENT):
            if start < position:
                nodes.append(wikitext_of(source, start, position))
            if kind == TEMPLATE:
                nodes.append(_call(source, position + 2, after - 2, depth + 1))
            elif kind == PARAMETER:
                nodes.append(_parameter(source, position + 3, after - 3, depth + 1))
            start = after
        position = after
    if start < end:
        nodes.append(wikitext_of(source, start, end))
    return nodes


@cython.cfunc
def _parameter(source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t, depth: cython.int) -> Parameter:
    parameter: Parameter = Parameter()
    pipe: cython.Py_ssize_t = source.find("|", start, end)
    parameter.name = read_nodes(source, start, pipe, depth)
    parameter.default = read_nodes(source, pipe + 1, source.find("|", pipe + 1, end), depth) if pipe < end else None
    return parameter


@cython.cfunc
def _call(source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t, depth: cython.int) -> Call:
    call: Call = Call()
    pipe: cython.Py_ssize_t = source.find("|", start, end)
    call.head = read_nodes(source, start, pipe, depth)
    while pipe < end:
        after: cython.Py_ssize_t = source.find("|", pipe + 1, end)
        equals: cython.Py_ssize_t = source.find("=", pipe + 1, after)
        call.names.append(read_nodes(source, pipe + 1, equals, depth) if equals < after else None)
        call.values.append(read_nodes(source, (equals if equals < after else pipe) + 1, after, depth))
        pipe = after
    return call


def wikitext_of(source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> str:
    """A stretch as it was written, before its constructs were marked."""
    pieces: list[str] = []
    position: cython.Py_ssize_t
    for position in range(start, end):
        code: cython.uint = source.chars[position]
        if code >= FIRST_NODE:
            kind: cython.uint = code >> KIND_SHIFT
            pieces.append(source.text(start, position))
            pieces.append("[" if kind == LINK else "-" if kind == CONVERSION else "{" if kind <= PARAMETER else "<")
            start = position + 1
    pieces.append(source.text(start, end))
    return "".join(pieces)
