# cython: language_level=3
"""Tells the line breaks inside a sentence from those between items, and spaces from the gaps between columns.

Three things show that a break is soft: the line is full, the words beside it run on, or a known name lies across it.
"""

import re

import cython
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.wikinym.linking.layout.edits import Edits
from cython.cimports.wikinym.linking.layout.lines import Line, Lines, next_break_or_gap
from cython.cimports.wikinym.linking.layout.signs import code_at, is_hyphen, kind_at
from cython.cimports.wikinym.linking.layout.vocabulary import Vocabulary
from cython.cimports.wikinym.text import traits

from wikinym.linking.layout.edits import BOUND

# A longer line is a whole paragraph, and tells nothing of where lines are wrapped.
_WIDEST = cython.declare(cython.int, 250)
# Letters differ in width, so the full lines of a printed page differ in length.
_PRINTED_FILL = cython.declare(cython.float, 0.8)
_MOST_SLACK = cython.declare(cython.int, 16)
_BULLET = re.compile(r"(?:[-*+•◦▪‣·●○■□☐☑✓→]|\(?(?:\d{1,2}|[a-z])\)|\d{1,2}\.|\[\d{1,3}\])\s")
_LABEL = re.compile(r"[^\W\d][\w-]{0,30}(?: [\w-]{1,20})?(?::\s|：)")


class Unwrapper:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.lines = Lines(vocabulary)

    def edits(self, text: str, markup: str) -> Edits | None:
        """Soft breaks become spaces, and other breaks and gaps become bounds. One after a hyphen becomes "\\n"."""
        if next_break_or_gap(text, 0) == len(text):
            return None
        self.text, self.markup = text, markup
        self.lines.cut(text)
        items: cython.pointer[Line] = self.lines.items
        count: cython.int = self.lines.count
        self._read_breaks()
        first: cython.int = 0
        last: cython.int
        index: cython.int
        while first < count - 1:
            last = first
            while last < count - 1 and self._may_be_wrapped(items + last):
                last += 1
            in_paragraph: cython.bint = last > first and self._is_paragraph(first, last)
            for index in range(first, min(last + 1, count - 1)):
                items[index].is_soft = self._is_soft(index, in_paragraph and index < last)
            first = last + 1
        edits: Edits = Edits(text)
        if count and items[0].is_untidy:
            edits.replace(0, items[0].start, "")
        for index in range(count):
            if items[index].has_gaps:
                self._edit_gaps(index, edits)
            if index < count - 1:
                self._edit_break(items + index, edits)
        self.text = self.lines.text = ""
        return edits

    def _read_breaks(self) -> cython.int:
        single: cython.int = 0
        double: cython.int = 0
        index: cython.int
        for index in range(self.lines.count - 1):
            line: cython.pointer[Line] = self.lines.items + index
            single += (line + 1).blanks == 0
            if not line.is_closed:
                line.runs_on = (
                    self.lines.starts_in_lower_case(line + 1)
                    # In a short line, a comma is more often that of a greeting.
                    or (code_at(self.text, line.end - 1) in ",،，、" and line.end - line.start > 30)
                    or self.lines.ends_in_dash(line)
                    or self.lines.ends_in_function_word(line)
                )
                double += line.runs_on and (line + 1).blanks == 1 and line.width >= 20
        self.spacing = self.markup == "plain" and double > 2 * single + 1 and 3 * double > self.lines.count
        self._measure()
        for index in range(self.lines.count - 1):
            if not self.lines.items[index].is_closed or self.lines.starts_in_lower_case(self.lines.items + index + 1):
                self.lines.items[index].is_full = self._is_full(index)
        return 0

    def _measure(self) -> cython.int:
        """Learn the width of the column from the lines that run on, if they agree on one."""
        self.column, self.fill = 0, _PRINTED_FILL
        widths, with_next_word = [], []
        index: cython.int
        for index in range(self.lines.count - 1):
            line: cython.pointer[Line] = self.lines.items + index
            if line.runs_on and line.width <= _WIDEST and self._is_adjacent(line):
                widths.append(line.width)
                with_next_word.append(self._with_next_word(line))
        if len(widths) < 3 or 5 * len(widths) < self.lines.count:
            return 0
        column: cython.int = sorted(widths)[len(widths) * 19 // 20]
        reached: cython.int = sorted(with_next_word)[len(widths) // 10]
        if column >= 16 and reached > column * _PRINTED_FILL:
            self.column = column
            if reached > column and len(widths) >= 10:
                self.fill = 1
        return 0

    def _with_next_word(self, line: cython.pointer[cython.const[Line]]) -> cython.int:
        """How wide the line would be if the first word of the next had stayed on it."""
        following: cython.pointer[cython.const[Line]] = line + 1
        end: cython.Py_ssize_t = following.start + 1
        while end < following.end and not kind_at(self.text, end) & (traits.SPACE | traits.UNSPACED):
            end += 1
        return line.width + 1 + end - following.start

    def _is_full(self, index: cython.int) -> cython.bint:
        """Against the widest of the lines around it, since a page may hold columns of several widths."""
        items: cython.pointer[Line] = self.lines.items
        width: cython.int = items[index].width
        other: cython.int = index
        while other > max(0, index - 2) and self._is_adjacent(items + other - 1):
            other -= 1
            width = max(width, items[other].width)
        other = index
        while other < min(self.lines.count - 1, index + 2) and self._is_adjacent(items + other):
            other += 1
            width = max(width, items[other].width)
        if self.column and (self.fill == 1 or width > self.column):
            width = self.column
        return items[index].width <= _WIDEST and self._fills(items + index, width)

    def _fills(self, line: cython.pointer[cython.const[Line]], width: cython.int) -> cython.bint:
        return self._with_next_word(line) > max(width * self.fill, width - _MOST_SLACK)

    def _is_adjacent(self, line: cython.pointer[cython.const[Line]]) -> cython.bint:
        return (line + 1).blanks <= self.spacing and (line + 1).depth == line.depth

    def _may_be_wrapped(self, line: cython.pointer[cython.const[Line]]) -> cython.bint:
        if line.is_closed or not line.is_full or not self._is_adjacent(line):
            return False
        if self.lines.starts_in_lower_case(line + 1):
            return True
        return not (self._starts_item(line + 1) or self.lines.is_row(line) or self.lines.is_row(line + 1))

    def _starts_item(self, line: cython.pointer[cython.const[Line]]) -> cython.bint:
        """With a bullet, or with a label as the line before does: "Subject: ..."."""
        if not kind_at(self.text, line.start) & traits.LETTER or code_at(self.text, line.start + 1) == ")":
            return _BULLET.match(self.text, line.start) is not None
        if self.text.find(":", line.start, line.end) < 0 and self.text.find("：", line.start, line.end) < 0:
            return False
        return bool(_LABEL.match(self.text, line.start) and _LABEL.match(self.text, (line - 1).start))

    def _is_paragraph(self, first: cython.int, last: cython.int) -> cython.bint:
        """Whether these lines, all full but the last, are wrapped prose. The lines of a list can look full too."""
        items: cython.pointer[Line] = self.lines.items
        breaks: cython.int = last - first
        running: cython.int = 0
        prose: cython.int = 0
        characters: cython.int = 0
        index: cython.int
        for index in range(first, last):
            running += items[index].runs_on
            prose += self.lines.is_prose(items + index)
            characters += items[index].end - items[index].start
        ends_sentence: cython.bint = items[last].is_closed
        if 3 * running >= breaks:
            return ends_sentence or characters >= 16 * breaks
        if 2 * prose <= breaks:
            return False
        seen: uint32_t = self.lines.kinds(items[first].start, items[last].end)
        if not seen & traits.HAS_LOWER or seen & traits.UNSPACED:  # there is no case that could have told more
            return seen & traits.TERMINAL != 0
        is_in_capitals: cython.bint = not self.lines.kinds(items[first].start, items[first].end) & traits.HAS_LOWER
        return ends_sentence and not is_in_capitals and (breaks <= 2 or running > 0)

    def _is_soft(self, index: cython.int, in_paragraph: cython.bint) -> cython.bint:
        line: cython.pointer[Line] = self.lines.items + index
        following: cython.pointer[Line] = line + 1
        in_lower_case: cython.bint = self.lines.starts_in_lower_case(following)
        if following.blanks > self.spacing:  # a word may be broken at the foot of a page
            return self.markup == "plain" and in_lower_case and is_hyphen(code_at(self.text, line.end - 1))
        if line.is_closed:
            return in_lower_case and line.is_full
        if line.runs_on and following.depth <= line.depth:
            if self.lines.ends_in_dash(line):
                return True
            if self.lines.ends_in_function_word(line) and line.width <= _WIDEST:
                return not self._starts_item(following) and not self.lines.is_row(line)
            if in_lower_case and (following.is_closed or max(line.width, following.width) >= 16):
                return line.is_full or not self.lines.is_row(line)
        if self.column and self._may_be_wrapped(line) and self._fills(line, self.column):
            in_paragraph |= self.fill == 1 or self.lines.is_prose(line)
        elif self.markup == "markdown" and not _LABEL.match(self.text, following.start):
            in_paragraph |= self.lines.is_prose(line) or self.lines.is_prose(following)
        if in_paragraph:
            in_doubt: cython.bint = not self.column and not line.runs_on and not (index and (line - 1).is_soft)
            if in_doubt and kind_at(self.text, self.lines.word_start(line.end)) & traits.HAS_LOWER:
                return self._splits_name(index)  # else little would be won by joining them
            if in_lower_case or not self._opens_sentence(following, in_doubt):
                return True
        return self._splits_name(index)

    def _opens_sentence(self, line: cython.pointer[cython.const[Line]], in_doubt: cython.bint) -> cython.bint:
        """A common word with a capital shows that the line before is a heading, though it looks full."""
        end: cython.Py_ssize_t = self.lines.word_end(line.start)
        if not kind_at(self.text, line.start) & traits.HAS_UPPER or not kind_at(self.text, end - 1) & traits.HAS_LOWER:
            return False
        vocabulary: Vocabulary = self.lines.vocabulary
        if vocabulary.tokens.sentence_starters.has(vocabulary.folded(self.text, line.start, end)):
            return True
        return in_doubt and vocabulary.capital_share(self.text[line.start : end]) < 0.15

    def _splits_name(self, index: cython.int) -> cython.bint:
        """Two items of a list may happen to spell a name, so there it takes a long one."""
        line: cython.pointer[Line] = self.lines.items + index
        following: cython.pointer[Line] = line + 1
        are_paragraphs: cython.bint = self.markup == "plain" and max(line.width, following.width) > _WIDEST
        if are_paragraphs or self.lines.is_row(line) or self.lines.is_row(following):
            return False
        is_alone: cython.bint = (index == 0 or line.blanks > 0) and (
            index + 2 == self.lines.count or (following + 1).blanks > 0
        )
        is_sentence: cython.bint = following.is_closed or following.runs_on or (index > 0 and (line - 1).is_soft)
        if self.markup != "plain":  # the width of these lines tells little
            is_sentence |= self.lines.is_prose(line) and self.lines.is_prose(following)
        if is_sentence or (is_alone and self.markup != "html") or (line.is_full and self.lines.is_prose(line)):
            words: cython.int = self.lines.name_across(line, line.end, following, following.start)
            return words >= 3 or (words > 0 and (line.is_full or not self._opens_sentence(following, False)))
        return line.is_full and self.lines.name_across(line, line.end, following, following.start) >= 3

    def _edit_gaps(self, index: cython.int, edits: Edits) -> cython.int:
        line: cython.pointer[Line] = self.lines.items + index
        is_row: cython.bint = self.lines.is_row(line)
        is_sentence: cython.bint = line.is_closed or line.is_soft or (index > 0 and (line - 1).is_soft)
        is_prose: cython.bint = is_sentence or self.lines.is_prose(line)
        end: cython.Py_ssize_t = line.start
        while True:
            start: cython.Py_ssize_t = next_break_or_gap(self.text, end)
            if start >= line.end:
                return 0
            end = start + 1
            while kind_at(self.text, start - 1) & traits.SPACE:
                start -= 1
            while kind_at(self.text, end) & traits.SPACE and end < line.end:
                end += 1
            is_bound: cython.bint = self.text.find("\t", start, end) >= 0
            if not is_bound and end - start > 1 and (is_row or not is_prose):
                is_bound = end - start > 2 or not is_prose
                if is_bound and (is_sentence or end - start == 2):
                    is_bound = not self.lines.name_across(line, start, line, end)
            if is_bound:
                edits.replace(start, end, BOUND)

    def _edit_break(self, line: cython.pointer[cython.const[Line]], edits: Edits) -> cython.int:
        following: cython.pointer[cython.const[Line]] = line + 1
        if not line.is_soft:
            if following.blanks == 0 and not line.is_closed:
                edits.replace(line.end, following.start, BOUND)
            elif following.is_untidy:
                edits.replace(line.end, following.start, BOUND if following.blanks else "\n")
            return 0
        before: uint32_t = kind_at(self.text, line.end - 1)
        after: uint32_t = kind_at(self.text, following.start)
        if self.lines.ends_in_dash(line):
            is_broken_word: cython.bint = is_hyphen(code_at(self.text, line.end - 1)) and after & traits.LETTER
            if code_at(self.text, following.start) == "-" and kind_at(self.text, following.start + 1) & traits.LETTER:
                # Portuguese, Polish and others repeat a word's own hyphen on the next line.
                return edits.replace(line.end, following.start + 1, "")
            return edits.replace(line.end, following.start, "\n" if is_broken_word else "")
        is_unspaced: cython.bint = (before | after) & traits.UNSPACED and not (
            before & after & traits.LETTER and (before ^ after) & traits.UNSPACED
        )
        return edits.replace(line.end, following.start, "" if is_unspaced else " ")
