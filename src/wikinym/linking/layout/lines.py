# cython: language_level=3
"""The lines of a text, and what each looks like."""

import cython
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.linking.layout.lines import Line
from cython.cimports.wikinym.linking.layout.scanner import Scanner
from cython.cimports.wikinym.linking.layout.signs import code_at, is_hyphen, kind_at
from cython.cimports.wikinym.linking.layout.vocabulary import Vocabulary
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.memory import Buffer

from wikinym.linking.layout.scanner import ANY

_BREAKS_AND_GAPS = cython.declare(Scanner, Scanner([(ANY, "\0-\x1f\x85\u2028\u2029\u3000"), (" \xa0", " \xa0")]))
_IN_WORD = cython.declare(uint32_t, traits.LETTER | traits.DIGIT | traits.MARK)
_LONGEST_WORD = cython.declare(cython.int, 40)
# How far a name is followed to either side of a break.
_REACH = cython.declare(cython.int, 40)


def next_break_or_gap(text: str, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """The next line break, control character or second space in a row, or else the end of the text."""
    return _BREAKS_AND_GAPS.next(text, start)


class Lines:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.memory = vocabulary, Buffer()

    def cut(self, text: str) -> cython.int:
        self.text, self.count = text, 0
        line = cython.declare(Line)
        memset(cython.address(line), 0, cython.sizeof(Line))
        start: cython.Py_ssize_t = 0
        at: cython.Py_ssize_t = -1
        while at < len(text):
            at = next_break_or_gap(text, at + 1)
            code: cython.Py_UCS4 = code_at(text, at)
            is_return: cython.bint = code == "\r" and code_at(text, at + 1) not in "\r\n"
            if at < len(text) and not is_return and not kind_at(text, at) & traits.NEWLINE:
                line.has_gaps |= code != "\r"
                is_wide: cython.bint = (kind_at(text, at - 2) | kind_at(text, at + 1)) & traits.SPACE != 0
                line.has_wide_gaps |= code != "\r" and (is_wide or code not in " \xa0")
                continue
            # A form feed beside a line break adds no blank line: a sentence goes on over the page.
            if at > start or not (code == "\f" or code_at(text, at - 1) == "\f"):
                self._add(start, at, cython.address(line))
            line.is_untidy |= is_return
            start = at + 1
        return 0

    def _add(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, line: cython.pointer[Line]) -> cython.int:
        """`line` holds what was seen since the last line that was added, and is then cleared."""
        line.start, line.end, line.depth = start, end, 0
        while line.start < end:
            code: cython.Py_UCS4 = code_at(self.text, line.start)
            if code == ">" or (code in "|#" and kind_at(self.text, line.start + 1) & traits.SPACE):
                line.depth += 1
                line.is_untidy = True
            elif not kind_at(self.text, line.start) & traits.SPACE:
                break
            line.start += 1
        while line.end > line.start and kind_at(self.text, line.end - 1) & traits.SPACE:
            line.end -= 1
        if line.start == line.end:
            line.blanks += 1
            line.has_gaps = line.has_wide_gaps = False
            return 0
        line.width, line.is_closed = line.end - start, self._ends_sentence(line)
        self.items = cython.cast(cython.pointer[Line], self.memory.reserve((self.count + 1) * cython.sizeof(Line)))
        self.items[self.count] = line[0]
        self.count += 1
        memset(line, 0, cython.sizeof(Line))
        return 0

    def _ends_sentence(self, line: cython.pointer[cython.const[Line]]) -> cython.bint:
        last: cython.Py_ssize_t = line.end - 1
        while last > line.start and kind_at(self.text, last) & (traits.CLOSER | traits.QUOTE | traits.APOSTROPHE):
            last -= 1
        if code_at(self.text, last) != "." or last < line.end - 1:
            return kind_at(self.text, last) & traits.TERMINAL != 0 or code_at(self.text, last) in ":："
        start: cython.Py_ssize_t = self.word_start(last)
        if kind_at(self.text, start) & traits.DIGIT:
            return not self.vocabulary.tokens.dotted_ordinals or last - start > 2
        if last - start == 1 and kind_at(self.text, start) & (traits.HAS_UPPER | traits.HAS_LOWER):
            return False
        word: uint64_t = self.vocabulary.folded(self.text, start, last)
        return not self.vocabulary.tokens.abbreviations.has(word)

    def word_end(self, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
        end: cython.Py_ssize_t = start
        while end - start < _LONGEST_WORD and kind_at(self.text, end) & _IN_WORD:
            end += 1
        return end

    def word_start(self, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        start: cython.Py_ssize_t = end
        while end - start < _LONGEST_WORD and kind_at(self.text, start - 1) & _IN_WORD:
            start -= 1
        return start

    def kinds(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> uint32_t:
        """The flags that any of these characters has."""
        seen: uint32_t = 0
        at: cython.Py_ssize_t
        for at in range(start, end):
            seen |= kind_at(self.text, at)
        return seen

    def starts_in_lower_case(self, line: cython.pointer[cython.const[Line]]) -> cython.bint:
        """Not so "iPhone", or the "a)" of a list."""
        if not kind_at(self.text, line.start) & traits.HAS_LOWER or code_at(self.text, line.start + 1) == ")":
            return False
        return not self.kinds(line.start, self.word_end(line.start)) & traits.HAS_UPPER

    def ends_in_dash(self, line: cython.pointer[cython.const[Line]]) -> cython.bint:
        """One that clings to its word, as a hyphen does."""
        if not is_hyphen(code_at(self.text, line.end - 1)) and not kind_at(self.text, line.end - 1) & traits.DASH:
            return False
        return kind_at(self.text, line.end - 2) & _IN_WORD != 0 or code_at(self.text, line.end - 2) == "."

    def ends_in_function_word(self, line: cython.pointer[cython.const[Line]]) -> cython.bint:
        """With a capital it may be a part of a name, as in "Plan A", unless the whole line is in capitals."""
        start: cython.Py_ssize_t = self.word_start(line.end)
        if not kind_at(self.text, start) & traits.LETTER or not kind_at(self.text, start - 1) & traits.SPACE:
            return False
        if kind_at(self.text, start) & traits.HAS_UPPER and (
            start == line.start or line.end - start == 1 or self.kinds(line.start, line.end) & traits.HAS_LOWER
        ):
            return False
        return self.vocabulary.is_function_word(self.text, start, line.end)

    def is_prose(self, line: cython.pointer[cython.const[Line]]) -> cython.bint:
        """Whether it has a word in lower case or, without any small letters, more words than most names."""
        seen: uint32_t = 0
        before: uint32_t = traits.SPACE
        words: cython.float = 0
        at: cython.Py_ssize_t
        for at in range(line.start, line.end):
            kind: uint32_t = kind_at(self.text, at)
            if kind & traits.UNSPACED:
                words += 0.4
            elif before & traits.UNSPACED and (kind & traits.TERMINAL or code_at(self.text, at) == "，"):
                return True
            elif before & traits.SPACE and kind & traits.LETTER:
                if kind & traits.HAS_LOWER and not kind_at(self.text, at + 1) & traits.HAS_UPPER:
                    return True
                words += 1
            seen, before = seen | kind, kind
        return words > 3.5 and (not seen & traits.HAS_LOWER or seen & traits.UNSPACED != 0)

    def is_row(self, line: cython.pointer[cython.const[Line]]) -> cython.bint:
        """Whether it is set in columns. The gaps of justified prose are all about as wide."""
        if not line.has_wide_gaps:
            return False
        narrowest: cython.int = line.width
        widest: cython.int = 0
        gap: cython.int = 0
        after_word: cython.bint = False
        at: cython.Py_ssize_t
        for at in range(line.start, line.end):
            kind: uint32_t = kind_at(self.text, at)
            if kind & traits.SPACE:
                gap = line.width if code_at(self.text, at) == "\t" else gap + 1
                continue
            if gap and after_word:  # after a bullet or a full stop, any gap is usual
                narrowest, widest = min(narrowest, gap), max(widest, gap)
            gap, after_word = 0, kind & (_IN_WORD | traits.CLOSER) != 0
        return widest >= line.width or (widest >= 3 and (widest - narrowest > 1 or not self.is_prose(line)))

    def name_across(
        self,
        left: cython.pointer[cython.const[Line]],
        end: cython.Py_ssize_t,
        right: cython.pointer[cython.const[Line]],
        start: cython.Py_ssize_t,
    ) -> cython.int:
        """The words of a known name that reaches from before `end` in one line to after `start` in the other."""
        before = self.text[max(left.start, end - _REACH) : end]
        return self.vocabulary.name_across(before + " ", self.text[start : min(right.end, start + _REACH)])
