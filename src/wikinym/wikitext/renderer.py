# cython: language_level=3
"""The second pass: writes a draft of the prose, with marks for links, lines and what was dropped."""

import cython
from cython.cimports.wikinym.wikitext.buffer import Buffer
from cython.cimports.wikinym.wikitext.codes import (
    ASIDE,
    BOLD,
    COMMENT,
    CONVERSION,
    FILE,
    FIRST_MARK,
    FIRST_NODE,
    FORMULA,
    HEADING,
    HOLE,
    ITEM,
    KIND_SHIFT,
    LENGTH_MASK,
    LINK,
    LINK_END,
    LINK_START,
    LITERAL,
    LOST,
    MAX_DEPTH,
    NEWLINE,
    PARAGRAPH,
    PARAMETER,
    PICTURE,
    POEM,
    QUOTATION,
    TABLE_END,
    TEMPLATE,
    UNKNOWN,
    UNKNOWN_ROLE,
    WORDS,
)
from cython.cimports.wikinym.wikitext.inline import (
    address_end,
    restore_apostrophe,
    shown_variant,
    switch_end,
    write_character,
    write_html_tag,
    write_literal,
    write_text,
)
from cython.cimports.wikinym.wikitext.lines import (
    ends_paragraph,
    has_construct,
    is_framed,
    is_in_italics,
    is_table_row,
    skip_spaces,
    term_end,
)
from cython.cimports.wikinym.wikitext.links import Links, starts_italics
from cython.cimports.wikinym.wikitext.raised import write_raised
from cython.cimports.wikinym.wikitext.rulebook import Template
from cython.cimports.wikinym.wikitext.structure import tag_body
from cython.cimports.wikinym.wikitext.titles import Target

# How far back a line is searched for a word.
_MOST_MARKS = cython.declare(cython.Py_ssize_t, 64)


@cython.final
@cython.cclass
class Renderer:
    """Methods that read the source return where they stopped. What is not prose is handed to `links`."""

    def __init__(self, links: Links) -> None:
        self.source = links.source
        self.templates = links.templates
        self.links = links
        self.draft = Buffer()

    def render(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, is_page: cython.bint) -> cython.int:
        """Draft a whole page, or a part of a line such as a label."""
        if is_page:
            # Where the page first calls each template, outside any other.
            self.first_calls: dict[Template, int] = {}
            self.lead_end = end
            self.has_disambiguation_switch = False
        # One of each for every link in the draft.
        self.targets: list[str] = []
        self.italics: list[bool] = []
        self.draft.length = self.line_start = self.open_tables = 0
        self.depth = 0 if is_page else 1
        self.in_paragraph = True
        self.in_link = self.in_external_link = self.is_italic = self.is_bold = False
        self._lines(start, end, is_page)
        return self._end_line()

    def _lines(self, position: cython.Py_ssize_t, end: cython.Py_ssize_t, at_line_start: cython.bint) -> cython.int:
        position = self._line(position, end) if at_line_start else self._inline(position, end)
        while position < end:
            self._end_line()
            position = self._line(position + 1, end)
        return 0

    def _nested(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.int:
        if self.depth >= MAX_DEPTH:
            return self.draft.add(LOST)
        open_tables: cython.Py_ssize_t = self.open_tables
        self.open_tables = 0
        self.depth += 1
        self._lines(start, end, False)
        self.depth -= 1
        self.open_tables = open_tables
        return 0

    def _line(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        source: Buffer = self.source
        indent_end: cython.Py_ssize_t = skip_spaces(source, start, end)
        position: cython.Py_ssize_t = indent_end
        while position < end and source.chars[position] in "*#:;":
            position += 1
        is_item: cython.bint = position > indent_end
        is_term: cython.bint = is_item and source.chars[position - 1] == ";"
        position = skip_spaces(source, position, end)

        if position == end or source.chars[position] == "\n":
            # A comment takes its line with it, so it parts no paragraphs.
            if is_item or not has_construct(source, start, position):
                self._start_block(PARAGRAPH)
            return position
        if source.chars[position] == "=" and not is_item:
            after: cython.Py_ssize_t = self._heading(position, end)
            if after > position:
                return after
        if source.has("{|", position, end):
            self.open_tables += 1
        if self.open_tables or (not is_item and is_table_row(source, position, end)):
            return self._table_line(position, end)
        if source.has("----", position, end):
            while source.has("-", position, end):
                position += 1
            self._start_block(PARAGRAPH)
        # Text that starts with a space is shown as it was typed, like code.
        if is_item or (self.depth == 0 and source.chars[start] == " " and source.chars[position] < FIRST_NODE):
            self._start_block(ITEM)
        elif not self.in_paragraph:
            self._start_block(PARAGRAPH)
        # Of the templates that carry words, only quotations and lists have lines of their own.
        if self.depth or (source.chars[position] == "'" and is_in_italics(source, position, end)):
            self.draft.add(QUOTATION)
        if is_term and (colon := term_end(source, position, end)) < end:
            self._inline(position, colon)
            self._start_block(ITEM)
            position = colon + 1
        return self._inline(position, end)

    def _heading(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Stays at `start` if the line is no heading."""
        line_end: cython.Py_ssize_t = self.source.find("\n", start, end)
        last: cython.Py_ssize_t = self.source.trim_blanks(start, line_end)
        level: cython.Py_ssize_t = 0
        while 2 * level + 2 < last - start and self.source.chars[start + level] == "=":
            if self.source.chars[last - level - 1] != "=":
                break
            level += 1
        if level == 0:
            return start
        # A table that is still open was closed by some template.
        self.open_tables = 0
        self.lead_end = min(self.lead_end, start) if self.depth == 0 else self.lead_end
        self._start_block(HEADING)
        self._inline(start + level, last - level)
        return line_end

    def _table_line(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        self._start_block(PARAGRAPH)
        if self.source.has("|}", start, end):
            self.open_tables = max(self.open_tables - 1, 0)
            if not self.open_tables:
                return self._inline(start + 2, end)
        position: cython.Py_ssize_t = start
        has_constructs: cython.bint = False
        while position < end and self.source.chars[position] != "\n":
            code: cython.uint = self.source.chars[position]
            if code < FIRST_NODE:
                position += 1
                continue
            has_constructs = True
            after: cython.Py_ssize_t = position + (code & LENGTH_MASK)
            if code >> KIND_SHIFT == TEMPLATE and self._called(position, after).role == TABLE_END:
                self.open_tables = max(self.open_tables - 1, 0)
            position = after
        if has_constructs:
            self.links.collect(start, position, self.depth)
        return position

    def _start_block(self, kind: cython.uint) -> cython.int:
        self.in_paragraph = kind == PARAGRAPH
        return self.draft.add(kind)

    def _end_line(self) -> cython.int:
        if self.is_italic and self.is_bold:
            restore_apostrophe(self.draft, self.line_start)
        self.is_italic = self.is_bold = self.in_external_link = False
        self.draft.add(NEWLINE)
        self.line_start = self.draft.length
        return 0

    def _inline(self, position: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Draft the rest of a line."""
        while True:
            position = write_text(self.source, position, end, self.draft)
            if position >= end:
                return end
            char: cython.Py_UCS4 = self.source.chars[position]
            if char >= FIRST_NODE:
                position = self._construct(position, end)
            elif char == "\n":
                return position
            elif char == "'":
                position = self._apostrophes(position, end)
            elif char == "<":
                position = self._tag(position, end)
            elif char == "[":
                position = self._external_link(position, end)
            elif char == "]" and self.in_external_link:
                self.in_external_link = False
                self.draft.add(HOLE)
                position += 1
            elif char == "_" and switch_end(self.source, position, end) > position:
                switch = self.source.text(position, switch_end(self.source, position, end))
                self.has_disambiguation_switch |= switch in self.templates.rulebook.disambiguation_switches
                position = switch_end(self.source, position, end)
            else:
                position = write_character(self.source, position, end, self.draft)

    def _tag(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        if self.source.has("<su", start, end) or self.source.has("<SU", start, end):
            after: cython.Py_ssize_t
            is_note: cython.bint
            after, is_note = write_raised(self.source, start, end, self.draft)
            if is_note:
                self.links.collect(start, after, self.depth)
            if after > start:
                return after
        return write_html_tag(self.source, start, end, self.draft)

    def _apostrophes(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        after: cython.Py_ssize_t = start + 1
        while after < end and self.source.chars[after] == "'":
            after += 1
        run: cython.Py_ssize_t = after - start
        markup: cython.Py_ssize_t = 0 if run == 1 else 3 if run == 4 else min(run, 5)
        _: cython.Py_ssize_t
        for _ in range(run - markup):
            self.draft.add("'")
        if markup in (2, 5):
            self.is_italic = not self.is_italic
        if markup >= 3:
            self.is_bold = not self.is_bold
            self.draft.add(BOLD)
        return after

    def _external_link(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        after: cython.Py_ssize_t = address_end(self.source, start + 1, end)
        if after == start + 1:
            self.draft.add("[")
            return after
        self.in_external_link = True
        return after + self.source.has(" ", after, end)

    def _construct(self, start: cython.Py_ssize_t, limit: cython.Py_ssize_t) -> cython.Py_ssize_t:
        code: cython.uint = self.source.chars[start]
        kind: cython.uint = code >> KIND_SHIFT
        end: cython.Py_ssize_t = start + (code & LENGTH_MASK)
        first: cython.Py_ssize_t
        last: cython.Py_ssize_t
        if kind == LINK:
            return self._link(start, end, limit)
        if kind == TEMPLATE:
            self._template(start, end, limit)
        elif kind == LITERAL:
            first, last = tag_body(self.source, start, end)
            write_literal(self.source, first, last, self.draft)
        elif kind == POEM:
            first, last = tag_body(self.source, start, end)
            self.draft.add(QUOTATION)
            self._nested(first, last)
        elif kind == CONVERSION:
            first, last = shown_variant(self.source, start + 2, end - 2)
            self._nested(first, last)
        elif kind != COMMENT:
            if kind in (ASIDE, PARAMETER):
                self.links.collect(start, end, self.depth)
            self.draft.add(LOST if kind == FORMULA else UNKNOWN if kind == PARAMETER else HOLE)
        return end

    def _link(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, limit: cython.Py_ssize_t) -> cython.Py_ssize_t:
        links: Links = self.links
        pipe: cython.Py_ssize_t = self.source.find("|", start + 2, end - 2)
        target: Target = links.target(start, pipe, end)
        if target is None and self.depth == 0:
            self.draft.add("[")
            return start + 1
        if target is not None and not links.is_shown(target):
            links.collect(start, end, self.depth)
            self.draft.add(PICTURE if target.namespace == FILE and is_framed(self.source, pipe, end) else HOLE)
            return end

        label: cython.Py_ssize_t
        label_end: cython.Py_ssize_t
        label, label_end = links.label(start, pipe, end)
        if target is None or self.in_link or not links.is_article(target) or links.holds_link(pipe, end):
            self._nested(label, label_end)
            return end
        self._start_anchor(start)
        self.targets.append(target.title)
        self.italics.append(self.is_italic != starts_italics(self.source, label, label_end))
        self.in_link = True
        anchor: cython.Py_ssize_t = self.draft.length
        was_italic: cython.bint = self.is_italic
        was_bold: cython.bint = self.is_bold
        self._nested(label, label_end)
        # MediaWiki pairs the apostrophes of a label among themselves.
        if self.is_italic != was_italic and self.is_bold != was_bold and not self.source.has("'''", label, label_end):
            restore_apostrophe(self.draft, anchor)
            self.is_italic, self.is_bold = was_italic, was_bold
        self.in_link = False
        after: cython.Py_ssize_t = links.trail_end(end, limit)
        write_literal(self.source, end, after, self.draft)
        self.draft.add(LINK_END)
        return after

    def _start_anchor(self, link: cython.Py_ssize_t) -> cython.int:
        """Put the mark before the letters that the language joins to the front of a link."""
        draft: Buffer = self.draft
        position: cython.Py_ssize_t = draft.length
        draft.add(LINK_START)
        while position > 0 and link > 0 and draft.chars[position - 1] == self.source.chars[link - 1]:
            if not self.links.prefix.has(draft.chars[position - 1]):
                break
            draft.chars[position] = draft.chars[position - 1]
            draft.chars[position - 1] = LINK_START
            position -= 1
            link -= 1
        return 0

    def _called(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> Template:
        template: Template = self.templates.identify(start, end)
        if self.depth == 0 and template not in self.first_calls:
            self.first_calls[template] = start
        return template

    def _stands_alone(self, end: cython.Py_ssize_t, limit: cython.Py_ssize_t) -> cython.bint:
        """Whether the template that ends here is in no sentence or list item. It is then a box or a notice."""
        if self.depth or not self.in_paragraph:
            return False
        position: cython.Py_ssize_t
        for position in range(self.draft.length - 1, max(self.line_start, self.draft.length - _MOST_MARKS) - 1, -1):
            if self.draft.chars[position] < FIRST_MARK and self.draft.chars[position] != " ":
                return False
        return ends_paragraph(self.source, end, limit)

    def _template(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, limit: cython.Py_ssize_t) -> cython.int:
        template: Template = self._called(start, end)
        expansion: cython.Py_ssize_t = self.source.length
        may_be_words: cython.bint = template.body is not None and not self._stands_alone(end, limit)
        if may_be_words and self.templates.transclude(template, start, end):
            if expansion < self.source.length:
                return self._nested(expansion, self.source.length)
            self.links.collect(start, end, self.depth)
            return self.draft.add(HOLE)
        left_out = self.templates.expand(template, start, end) if template.role == WORDS else None
        if left_out is None:
            self.links.collect(start, end, self.depth)
            return self.draft.add(UNKNOWN if template.role in (UNKNOWN_ROLE, WORDS) else HOLE)
        if expansion == self.source.length:
            self.draft.add(HOLE)
        self._nested(expansion, self.source.length)
        for span in left_out:
            self.links.collect(span[0], span[1], self.depth)
        return 0
