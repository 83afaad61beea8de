# cython: language_level=3
"""The last pass: turns the draft into text, cleans up after what was dropped, and only then counts offsets."""

import cython
from cython.cimports.wikinym.wikitext.buffer import Buffer
from cython.cimports.wikinym.wikitext.codes import (
    BOLD,
    FIRST_MARK,
    HEADING,
    HOLE,
    ITEM,
    LINE_BREAK,
    LINK_END,
    LINK_START,
    LOST,
    NEWLINE,
    PARAGRAPH,
    PICTURE,
    QUOTATION,
    UNKNOWN,
)

_LONGEST_FILLING = cython.declare(cython.Py_ssize_t, 16)


@cython.final
@cython.cclass
class Prose:
    """The text never outgrows the draft, so it is written over the part that has been read."""

    def __init__(self, draft: Buffer) -> None:
        self.draft = draft

    def tidy(self) -> cython.int:
        """Fill the public fields from the draft."""
        self.heading_starts: list[int] = []
        self.item_starts: list[int] = []
        self.gaps: list[int] = []
        self.bold_spans: list[tuple[int, int]] = []
        self.link_starts: list[int] = []
        self.link_ends: list[int] = []
        # The numbers of the draft's links that turned out to have no text.
        self.empty_links: list[int] = []
        # Where the first paragraph starts that is neither a quotation nor a note in italics.
        self.opening = -1
        self.length = self.line_start = self.source_line_start = self.floor = 0
        self.in_link = self.after_hole = self.after_unknown = self.has_lost_words = self.in_quotation = False
        self.bold_start = -1
        self.line_kind = PARAGRAPH
        self.wants_bold = True

        self.draft.add(PARAGRAPH)
        chars: cython.Py_UCS4[::1] = self.draft.chars
        position: cython.Py_ssize_t = 0
        while position < self.draft.length:
            if chars[position] >= FIRST_MARK:
                self._mark(chars[position])
                position += 1
            elif self.after_hole:
                self._after_hole(position)
                position += 1
            else:
                length: cython.Py_ssize_t = self.length
                after_space: cython.bint = length == self.line_start or chars[length - 1] == " "
                while chars[position] < FIRST_MARK:
                    is_space: cython.bint = chars[position] == " "
                    chars[length] = chars[position]
                    length += 1 - (is_space & after_space)
                    after_space = is_space
                    position += 1
                self.length = length
        self.text = self.draft.text(0, max(self.length - 1, 0))
        return 0

    def _mark(self, mark: cython.uint) -> cython.int:
        if mark == LINK_START:
            self.in_link = True
            self.link_start = self.length
        elif mark == LINK_END:
            self._end_link()
        elif mark == BOLD:
            if self.bold_start < 0:
                self.bold_start = self.length
            else:
                self._end_bold()
        elif mark in (HOLE, UNKNOWN, LOST):
            self.after_hole = True
            # What clings to the end of a clause is a note of some kind.
            clings: cython.bint = self.length > self.line_start and _is_stop(self.draft.chars[self.length - 1])
            if mark == LOST or (mark == UNKNOWN and not clings):
                self.after_unknown = True
            self.has_lost_words |= mark == LOST
            if _is_opener(self._last()):
                self._drop_space()
        elif mark == QUOTATION:
            self.in_quotation |= self.length == self.line_start
        elif self.in_link:
            self._add_space()
        elif mark == PICTURE:
            if _ends_sentence(self._last()):
                self._end_line()
            elif self._last().isalnum() and _is_spaced(self._last()):
                self._add_space()
            self._mark(HOLE)
        elif mark == NEWLINE:
            self._end_source_line()
        else:
            self._end_line()
            if mark != LINE_BREAK:
                self.line_kind = mark
        return 0

    def _after_hole(self, position: cython.Py_ssize_t) -> cython.int:
        """Write or drop a character that follows something dropped."""
        char: cython.Py_UCS4 = self.draft.chars[position]
        last: cython.Py_UCS4 = self._last()
        if char == " ":
            return 0 if _is_opener(last) else self._add_space()

        following: cython.Py_UCS4 = self.draft.chars[position + 1]
        # Not the dot of ".303" or of "...".
        is_stop: cython.bint = _is_stop(char) and (char > "\x7f" or following in ' ")' or following >= FIRST_MARK)
        if last == "\n" and (is_stop or (char in "-–—" and following == " ")):
            return 0
        if is_stop and _is_separator(char) and (_is_opener(last) or _is_separator(last)):
            return 0
        if is_stop and char == last:
            return 0
        if self._drop_empty_pair(char, following):
            return 0
        if _is_closer(char) or (is_stop and _ends_sentence(char)):
            self._drop_separators()
        # What was dropped stood between two sentences, in place of a space.
        if last in ".!?" and char.isupper() and self.length > self.line_start + 2:
            before: cython.Py_UCS4 = self.draft.chars[self.length - 2]
            if not before.isupper() and before != ".":
                self._add_space()
        # French sets a space before some marks, and that one stands right before the mark.
        if is_stop and (char in ",." or self.draft.chars[position - 1] != " "):
            self._drop_space()

        if self.after_unknown:
            self._add_gap(self.length)
        self.after_hole = self.after_unknown = False
        self.draft.chars[self.length] = char
        self.length += 1
        return 0

    def _last(self) -> cython.Py_UCS4:
        """The last character of the line that is not a space, or a newline if there is none."""
        if self.length == self.line_start:
            return "\n"
        return self.draft.chars[self.length - 1 - (self.draft.chars[self.length - 1] == " ")]

    def _drop_space(self) -> cython.int:
        if self.length > self.line_start and self.draft.chars[self.length - 1] == " ":
            self._drop_last()
        return 0

    def _drop_last(self) -> cython.int:
        self.length -= 1
        self.link_start = min(self.link_start, self.length)
        self.bold_start = min(self.bold_start, self.length)
        if self.gaps and self.gaps[len(self.gaps) - 1] == self.length:
            self.gaps.pop()
            self.after_unknown = True
        return 0

    def _drop_empty_pair(self, closer: cython.Py_UCS4, following: cython.Py_UCS4) -> cython.bint:
        """If a character closes brackets or quotes that hold no word, drop them."""
        is_bracket: cython.bint = _is_closer(closer)
        if not is_bracket and (closer not in '»«›”“’‘"' or (following < FIRST_MARK and _is_word_start(following))):
            return False
        position: cython.Py_ssize_t = self.length - 1
        lowest: cython.Py_ssize_t = max(self.floor, self.length - _LONGEST_FILLING)
        while position >= lowest and _is_filling(self.draft.chars[position], is_bracket, closer):
            position -= 1
        if position < lowest:
            return False
        opener: cython.Py_UCS4 = self.draft.chars[position]
        if not (_is_opener(opener) if is_bracket else _are_quotes(opener, closer)):
            return False
        # Some of these also close a quotation, and then they cling to its last word.
        before: cython.Py_UCS4 = self.draft.chars[position - 1] if position > self.line_start else " "
        if opener in '»"”' and before != " " and not _is_opener(before):
            return False
        while self.length > position:
            self._drop_last()
        return True

    def _drop_separators(self) -> cython.int:
        """Never goes below the `floor`, where an offset has been given out."""
        self._drop_space()
        while self.length > self.floor and _is_separator(self._last()):
            self._drop_last()
            self._drop_space()
        return 0

    def _add_space(self) -> cython.int:
        if self.length > self.line_start and self.draft.chars[self.length - 1] != " ":
            self.draft.chars[self.length] = " "
            self.length += 1
        return 0

    def _add_gap(self, position: cython.Py_ssize_t) -> cython.int:
        if not self.gaps or self.gaps[len(self.gaps) - 1] < position:
            self.gaps.append(position)
        return 0

    def _end_link(self) -> cython.int:
        start: cython.Py_ssize_t = self.link_start
        end: cython.Py_ssize_t = self.length
        if start < end and self.draft.chars[start] == " ":
            start += 1
        if start < end and self.draft.chars[end - 1] == " ":
            end -= 1
        if start < end:
            self.link_starts.append(start)
            self.link_ends.append(end)
            self.floor = end
        else:
            self.empty_links.append(len(self.link_starts) + len(self.empty_links))
        self.in_link = False
        return 0

    def _end_bold(self) -> cython.int:
        """Bold text counts only in the first paragraph of the lead that has any."""
        # A definition that is indented by mistake counts as an item.
        if self.opening < 0 and self.line_kind == ITEM and self.bold_start == self.line_start < self.length:
            self.opening = -1 if self.in_quotation else self.line_start
        is_own_voice: cython.bint = self.line_kind == PARAGRAPH and not self.in_quotation
        if self.wants_bold and is_own_voice and 0 <= self.bold_start < self.length:
            self.bold_spans.append((self.bold_start, self.length))
            self.floor = self.length
        self.bold_start = -1
        return 0

    def _end_source_line(self) -> cython.int:
        self._end_bold()
        has_text: cython.bint = self.length > self.source_line_start
        if self.after_hole and not has_text and _ends_sentence(self._last()):
            # An image or a box on a line of its own parts two paragraphs.
            return self._end_line()
        if self.length == self.line_start or _ends_sentence(self._last()):
            self.after_unknown = False
        self._add_space()
        self.source_line_start = self.length
        return 0

    def _end_line(self) -> cython.int:
        self._end_bold()
        self._drop_space()
        if self.length > self.line_start:
            if self.after_unknown and self.line_kind != HEADING and not _ends_sentence(self._last()):
                self._add_gap(self.length - 1)
            if self.line_kind == HEADING:
                self.heading_starts.append(self.line_start)
            elif self.line_kind == ITEM:
                self.item_starts.append(self.line_start)
            elif self.opening < 0 and not self.in_quotation:
                self.opening = self.line_start
            self.in_quotation = False
            if (self.line_kind == HEADING and self.opening >= 0) or self.bold_spans:
                self.wants_bold = False
            self.draft.chars[self.length] = "\n"
            self.length += 1
        elif self.has_lost_words and self.length > 0 and not _ends_sentence(self.draft.chars[self.length - 2]):
            # A formula on a line of its own is the end of the sentence before it.
            self._add_gap(self.length - 2)
        self.line_start = self.source_line_start = self.floor = self.length
        self.after_hole = self.after_unknown = self.has_lost_words = False
        return 0


@cython.cfunc
@cython.exceptval(check=False)
def _is_opener(char: cython.Py_UCS4) -> cython.bint:
    return char in "([（【「『《"


@cython.cfunc
@cython.exceptval(check=False)
def _is_closer(char: cython.Py_UCS4) -> cython.bint:
    return char in ")]）】」』》"


@cython.cfunc
@cython.exceptval(check=False)
def _is_separator(char: cython.Py_UCS4) -> cython.bint:
    return char in ",;:，；：、،؛"


@cython.cfunc
@cython.exceptval(check=False)
def _ends_sentence(char: cython.Py_UCS4) -> cython.bint:
    return char in ".!?。！？؟।"


@cython.cfunc
@cython.exceptval(check=False)
def _is_stop(char: cython.Py_UCS4) -> cython.bint:
    return _is_separator(char) or _ends_sentence(char)


@cython.cfunc
@cython.exceptval(check=False)
def _is_filling(char: cython.Py_UCS4, in_brackets: cython.bint, closer: cython.Py_UCS4) -> cython.bint:
    """What may be left between brackets or quotes that have lost all their words."""
    if in_brackets:
        return char in " -–—−~〜/·•*†" or _is_separator(char)
    # In French, the space in `» «` parts two quotations.
    return char == " " and closer != "«"


@cython.cfunc
@cython.exceptval(check=False)
def _are_quotes(opener: cython.Py_UCS4, closer: cython.Py_UCS4) -> cython.bint:
    if closer in "»«›":
        return opener == ("«" if closer == "»" else "»" if closer == "«" else "‹")
    if closer in "”“":
        return opener == "„" or (closer == "”" and opener in "“”")
    return opener == '"' if closer == '"' else opener in "‘‚"


@cython.cfunc
@cython.exceptval(check=False)
def _is_spaced(char: cython.Py_UCS4) -> cython.bint:
    """Chinese and Japanese put no spaces between words."""
    return not "\u2e80" <= char <= "\u9fff"


@cython.cfunc
@cython.exceptval(check=False)
def _is_word_start(char: cython.Py_UCS4) -> cython.bint:
    return char.isalnum() and _is_spaced(char)
