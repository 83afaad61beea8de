# cython: language_level=3
"""What a link is, and the links that stand outside the prose: in templates, tables, captions and references."""

import re
import sys
from urllib.parse import unquote

import cython
from cython.cimports.wikinym.wikitext.buffer import Buffer
from cython.cimports.wikinym.wikitext.codes import (
    ARTICLE,
    ASIDE,
    CATEGORY,
    CONVERSION,
    FILE,
    FIRST_NODE,
    HATNOTE,
    KIND_SHIFT,
    LENGTH_MASK,
    LINK,
    MAX_DEPTH,
    OTHER_LANGUAGE,
    PARAMETER,
    POEM,
    TEMPLATE,
    WORDS,
)
from cython.cimports.wikinym.wikitext.rulebook import Template
from cython.cimports.wikinym.wikitext.templates import Templates
from cython.cimports.wikinym.wikitext.titles import Target

from wikinym.errors import WikinymError
from wikinym.languages.wikitext import WikitextRules

_LONGEST_FIELD = cython.declare(cython.Py_ssize_t, 80)


@cython.final
@cython.cclass
class Letters:
    """The characters that a regular expression matches, each tried when it is first met."""

    def __init__(self, pattern: str) -> None:
        try:
            self.pattern = re.compile(pattern)
        except re.error as error:
            raise WikinymError(f"The link trail or prefix {pattern!r} is no regular expression: {error}") from error
        # 0 until tried, then 1 for no and 2 for yes.
        self.answers: cython.uchar[::1] = bytearray(sys.maxunicode + 1)

    def has(self, char: cython.Py_UCS4) -> cython.bint:
        code: cython.uint = char
        if code >= self.answers.shape[0] or char in "'\n":
            return False
        if not self.answers[code]:
            self.answers[code] = 2 if self.pattern.fullmatch(char) else 1
        return self.answers[code] == 2


@cython.final
@cython.cclass
class Links:
    """A link is given by its `start`, its `end`, and its first `pipe`, which is at `end - 2` if it has none."""

    def __init__(self, rules: WikitextRules, templates: Templates) -> None:
        self.source = templates.source
        self.titles = templates.titles
        self.templates = templates
        self.trail = Letters(rules.link_trail)
        self.prefix = Letters(rules.link_prefix)

    def start_page(self, title: str) -> cython.int:
        self.page_title = title
        self.is_collecting = True
        self.last_link = -1
        self.anchors: list[str] = []
        self.targets: list[str] = []
        self.fields: list[str] = []
        # The row, start and end of each label that has yet to be rendered. Its anchor holds only the trail.
        self.marked_up_labels: list[tuple[int, int, int]] = []
        self.field_start = self.field_end = 0
        self.categories: dict[str, None] = {}
        self.languages: dict[str, str] = {}
        return 0

    def target(self, start: cython.Py_ssize_t, pipe: cython.Py_ssize_t, end: cython.Py_ssize_t) -> Target | None:
        """None if these brackets make no link. A target that depends on a template has no title."""
        # The renderer asks first, and then hands files, categories and language links to `collect`.
        if start != self.last_link:
            self.last_link, self.last_target = start, self._target(start, pipe, end)
        return self.last_target

    def _target(self, start: cython.Py_ssize_t, pipe: cython.Py_ssize_t, end: cython.Py_ssize_t) -> Target | None:
        written = self.source.plain_text(start + 2, pipe)
        if written is None:
            position: cython.Py_ssize_t = start + 2
            while self.source.chars[position] < FIRST_NODE:
                position += 1
            target: Target = self.titles.resolve(self.source.text(start + 2, position) + "x")
            if target is not None:
                target.title = ""
            return target
        target = self.titles.resolve(written)
        return None if target is None or (pipe == end - 3 and self.is_shown(target)) else target

    def is_article(self, target: Target) -> cython.bint:
        return target.namespace == ARTICLE and len(target.title) > 0 and target.title != self.page_title

    def is_shown(self, target: Target) -> cython.bint:
        return target.is_escaped or target.namespace not in (FILE, CATEGORY, OTHER_LANGUAGE)

    def label(
        self, start: cython.Py_ssize_t, pipe: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> tuple[cython.Py_ssize_t, cython.Py_ssize_t]:
        """Where the text that a link shows starts and ends. A target with `%` codes is decoded into a new place."""
        if pipe < end - 2:
            return pipe + 1, end - 2
        start += 3 if self.source.chars[start + 2] == ":" else 2
        if self.source.find("%", start, pipe) == pipe or (written := self.source.plain_text(start, pipe)) is None:
            return start, pipe
        start = self.source.length
        self.source.add_text(unquote(written))
        return start, self.source.length

    def holds_link(self, pipe: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
        """Whether a label has a link in it. MediaWiki then makes only that one."""
        while pipe < end - 2:
            code: cython.uint = self.source.chars[pipe]
            after: cython.Py_ssize_t = pipe + (1 if code < FIRST_NODE else code & LENGTH_MASK)
            if code >> KIND_SHIFT == LINK:
                inner: Target = self._target(pipe, self.source.find("|", pipe + 2, after - 2), after)
                if inner is not None and self.is_shown(inner):
                    return True
            pipe = after
        return False

    def trail_end(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        while start < end and self.trail.has(self.source.chars[start]):
            start += 1
        return start

    def collect(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, depth: cython.int) -> cython.int:
        """Note every link, category and language link in a stretch of the source."""
        if not self.is_collecting or depth >= MAX_DEPTH:
            return 0
        while start < end:
            if self.source.chars[start] < FIRST_NODE:
                start += 1
            else:
                start = self._collect_construct(start, end, depth + 1)
        return 0

    def _collect_construct(
        self, start: cython.Py_ssize_t, limit: cython.Py_ssize_t, depth: cython.int
    ) -> cython.Py_ssize_t:
        code: cython.uint = self.source.chars[start]
        kind: cython.uint = code >> KIND_SHIFT
        end: cython.Py_ssize_t = start + (code & LENGTH_MASK)
        if kind == TEMPLATE:
            self._collect_template(start, end, depth)
        elif kind in (LINK, PARAMETER, CONVERSION, ASIDE, POEM):
            if kind == LINK:
                self._collect_link(start, end, limit)
            # A caption or a reference is not about the field that it stands in.
            field_end: cython.Py_ssize_t = self.field_end
            self.field_end = 0
            self.collect(start + 1, end, depth)
            self.field_end = field_end
        return end

    def _collect_link(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, limit: cython.Py_ssize_t) -> cython.int:
        source: Buffer = self.source
        pipe: cython.Py_ssize_t = source.find("|", start + 2, end - 2)
        target: Target = self.target(start, pipe, end)
        if target is None or not target.title:
            return 0
        if self.is_article(target):
            if self.holds_link(pipe, end):
                return 0
            label: cython.Py_ssize_t
            label_end: cython.Py_ssize_t
            label, label_end = self.label(start, pipe, end)
            trail_end: cython.Py_ssize_t = self.trail_end(end, limit)
            anchor = source.text(end, trail_end) if trail_end > end else ""
            if _is_plain(source, label, label_end):
                anchor = source.text(label, label_end) + anchor
            else:
                self.marked_up_labels.append((len(self.anchors), label, label_end))
            is_italic: cython.bint = starts_italics(source, trail_end, limit) or starts_italics(
                source, label, label_end
            )
            self._add(anchor, target.title, "''" + self._field() if is_italic else self._field())
        elif target.namespace == CATEGORY and not target.is_escaped:
            self.categories[target.title] = None
        elif target.namespace == OTHER_LANGUAGE and not target.is_escaped:
            self.languages.setdefault(target.language, target.title)
        return 0

    def _collect_template(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, depth: cython.int) -> cython.int:
        template: Template = self.templates.identify(start, end)
        if template.role == HATNOTE:
            for key, span in self.templates.arguments(template, start, end).items():
                written = self.source.plain_text(span[0], span[1])
                target: Target = self.titles.resolve(written) if written and isinstance(key, int) else None
                if target is not None and self.is_article(target):
                    self._add(target.title, target.title, "")
        elif template.role == WORDS and template.pattern.makes_links:
            expansion: cython.Py_ssize_t = self.source.length
            left_out = self.templates.expand(template, start, end)
            if left_out is not None:
                self.collect(expansion, self.source.length, depth)
                for span in left_out:
                    self.collect(span[0], span[1], depth)
                return 0
        return self._collect_arguments(start + 2, end - 2, depth) if depth < MAX_DEPTH else 0

    def _collect_arguments(self, position: cython.Py_ssize_t, end: cython.Py_ssize_t, depth: cython.int) -> cython.int:
        """Like `collect`, and keeps track of the field."""
        outer_start: cython.Py_ssize_t = self.field_start
        outer_end: cython.Py_ssize_t = self.field_end
        # Where the current argument starts. It is 0 before the first one, and once its name has ended.
        argument: cython.Py_ssize_t = 0
        while position < end:
            char: cython.Py_UCS4 = self.source.chars[position]
            if char >= FIRST_NODE:
                position = self._collect_construct(position, end, depth + 1)
                continue
            if char == "|":
                argument = position + 1
                self.field_start, self.field_end = outer_start, outer_end
            elif char == "=" and argument:
                if position - argument < _LONGEST_FIELD:
                    self.field_start, self.field_end = argument, position
                argument = 0
            position += 1
        self.field_start, self.field_end = outer_start, outer_end
        return 0

    def _field(self) -> str:
        if not self.field_end:
            return ""
        return (self.source.plain_text(self.field_start, self.field_end) or "").strip().lower()

    def _add(self, anchor: str, target: str, field: str) -> cython.int:
        self.anchors.append(anchor)
        self.targets.append(target)
        self.fields.append(field)
        return 0


def starts_italics(source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
    """Whether a stretch starts with a mark that turns italics on or off."""
    return source.has("''", start, end) and (source.has("'''''", start, end) or not source.has("'''", start, end))


@cython.cfunc
def _is_plain(source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
    """Whether rendering would leave a label as it is."""
    previous: cython.Py_UCS4 = " "
    position: cython.Py_ssize_t
    for position in range(start, end):
        char: cython.Py_UCS4 = source.chars[position]
        if char < " " or char in "<&[_\xad" or (char == previous and char in " '"):
            return False
        if char >= "\x7f" and not ("\xa1" <= char < "\u1680" or "\u2010" <= char <= "\u2027" or "、" <= char <= "힣"):
            return False
        previous = char
    return previous != " "
