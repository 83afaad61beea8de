# cython: language_level=3
"""Collects the pieces of a marked-up source that are shown. All else is dropped."""

import cython
from cython.cimports.wikinym.linking.layout.edits import Edits
from cython.cimports.wikinym.linking.layout.page import LINE, NOTHING, SPACE
from cython.cimports.wikinym.linking.layout.signs import code_at

from wikinym.linking.layout.edits import BOUND

_GAPS = cython.declare(tuple, ("", " ", "\n", BOUND))


class Page:
    def __init__(self, source: str) -> None:
        self.source, self.edits = source, Edits(source)
        self.done, self.gap = 0, NOTHING

    def part(self, gap: cython.int) -> cython.void:
        """Put at least this gap before the next piece. Two line breaks make a blank line."""
        self.gap = self.gap + 1 if gap == self.gap == LINE else max(gap, self.gap)

    def show(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.int:
        """Show this part of the source, with one space for each run of white space."""
        at: cython.Py_ssize_t = max(start, self.done)
        while at < end:
            if code_at(self.source, at) in " \t\n\r\f":
                self.part(SPACE)
                at += 1
                continue
            self._close_gap(at)
            while at < end and (
                code_at(self.source, at) > " "
                or (code_at(self.source, at) == " " and at + 1 < end and code_at(self.source, at + 1) > " ")
                or code_at(self.source, at) not in " \t\n\r\f"
            ):
                at += 1
            self.done, self.last = at, code_at(self.source, at - 1)
        return 0

    def show_as(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, text: str) -> cython.int:
        if text and start >= self.done:
            self._close_gap(start)
            self.edits.replace(start, end, text)
            self.done, self.last = end, text[len(text) - 1]
        return 0

    def _close_gap(self, start: cython.Py_ssize_t) -> cython.int:
        if start > self.done or self.gap:
            self.edits.replace(self.done, start, _GAPS[self.gap] if self.last else "")
        self.gap = NOTHING
        return 0

    def finish(self) -> Edits:
        self.edits.replace(self.done, len(self.source), "")
        return self.edits
