# cython: language_level=3
"""Picking statements out of N-Triples. DBpedia's files have tens of millions, and IRIs that a strict parser refuses."""

import re

import cython
from cython.cimports.libc.string import memchr, memcmp

_TERM = rb'(?:<[^>]*>|_:[\w.-]*\w\b|"(?:[^"\\]|\\.)*"(?:@[\w-]+|\^\^<[^>]*>)?)\s*'
# A fourth term is the graph, in N-Quads.
_ANY_LINE = re.compile(rb"\s*(?:(?:" + _TERM + rb"){3,4}\.\s*)?(?:#.*)?")


class BadLineError(ValueError):
    """Its arguments are the number of lines before it, and the line."""


def find_statements(text: bytes, predicates: tuple[bytes, bytes]) -> tuple[list[str], list[int], list[str]]:
    """Of whole lines, the statements that join two IRIs by one of these predicates, each in its angle brackets.

    Gives the subjects, where each one's run of statements ends, and the objects.
    """
    data: cython.p_const_char = text
    size: cython.Py_ssize_t = len(text)
    start: cython.Py_ssize_t = 0
    lines: cython.Py_ssize_t = 0
    last_start: cython.Py_ssize_t = 0
    last_length: cython.Py_ssize_t = -1
    subjects: list[str] = []
    run_ends: list[int] = []
    objects: list[str] = []
    while start < size:
        end: cython.Py_ssize_t = _find(data, ord("\n"), start, size)
        subject: cython.Py_ssize_t = _skip_space(data, start, end)
        subject_end: cython.Py_ssize_t = _iri_end(data, subject, end)
        predicate: cython.Py_ssize_t = _skip_space(data, subject_end, end)
        predicate_end: cython.Py_ssize_t = _iri_end(data, predicate, end)
        target: cython.Py_ssize_t = _skip_space(data, predicate_end, end)
        target_end: cython.Py_ssize_t = _iri_end(data, target, end)
        stop: cython.Py_ssize_t = _skip_space(data, target_end, end)
        is_plain = stop < end and data[stop] == ord(".") and _skip_space(data, stop + 1, end) == end
        if not is_plain and not _ANY_LINE.fullmatch(text, start, end):
            raise BadLineError(lines, text[start:end])
        if target_end < end and (
            _is(data, predicate, predicate_end, predicates[0]) or _is(data, predicate, predicate_end, predicates[1])
        ):
            try:
                if subject_end - subject != last_length or memcmp(data + subject, data + last_start, last_length):
                    last_start, last_length = subject, subject_end - subject
                    subjects.append(data[subject + 1 : subject_end - 1].decode("utf-8"))
                    run_ends.append(0)
                objects.append(data[target + 1 : target_end - 1].decode("utf-8"))
            except UnicodeDecodeError as error:
                raise BadLineError(lines, text[start:end]) from error
            run_ends[len(run_ends) - 1] = len(objects)
        start = end + 1
        lines += 1
    return subjects, run_ends, objects


@cython.cfunc
def _find(
    data: cython.p_const_char, byte: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    found = cython.cast(cython.p_const_char, memchr(data + start, byte, end - start))
    return found - data if found else end


@cython.cfunc
def _skip_space(data: cython.p_const_char, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
    while start < end and data[start] in b" \t\r":
        start += 1
    return start


@cython.cfunc
def _iri_end(data: cython.p_const_char, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """The position after the IRI at `start`, or `end` if there is none."""
    if start == end or data[start] != ord("<"):
        return end
    return min(_find(data, ord(">"), start, end) + 1, end)


@cython.cfunc
def _is(data: cython.p_const_char, start: cython.Py_ssize_t, end: cython.Py_ssize_t, iri: bytes) -> cython.bint:
    return end - start == len(iri) and memcmp(data + start, cython.cast(cython.p_const_char, iri), len(iri)) == 0
