# cython: language_level=3
"""The text that a browser shows of HTML, less its code."""

import re
from typing import Any

import cython
from cython.cimports.wikinym.linking.layout.edits import Edits
from cython.cimports.wikinym.linking.layout.page import BLOCK, LINE, NOTHING, SPACE, Page
from cython.cimports.wikinym.linking.layout.signs import code_at, kind_at
from cython.cimports.wikinym.text import traits

from wikinym.text.code import PLACEHOLDER, is_prose

# Any other element is a block, so that the fields of an XML record or of a web component stay apart.
_INLINE = cython.declare(
    frozenset,
    frozenset(
        "a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd mark math nobr q rb rp rt ruby s "  # noqa: SIM905
        "samp small span strike strong sub sup svg time tt u var wbr script style noscript template link meta".split()
    ),
)
_CODE = cython.declare(frozenset, frozenset(["code", "kbd", "math", "samp", "tt", "var"]))
_UNSEEN = cython.declare(
    frozenset,
    frozenset("datalist iframe noembed noframes noscript pre rp rt script style svg template xmp".split()),  # noqa: SIM905
)
# These may lack an end tag, so that one cannot tell from the tags alone how much an attribute of theirs hides.
_OPEN_ENDED = cython.declare(
    frozenset,
    frozenset(
        "area base body br col colgroup dd dt embed head hr html img input li link meta optgroup option p source "  # noqa: SIM905
        "tbody td tfoot th thead tr track wbr".split()
    ),
)
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
# XHTML closes these at once, where an HTML tokeniser would take the rest of the page for their content.
_CLOSED_AT_ONCE = re.compile(r"<(?:script|style|title|textarea|iframe)\b[^<>]*/>")
_FOOTNOTE_MARK = re.compile(r"<sup[^<>]*>\s*(?:<[^<>]*>\s*){0,3}(?:[\[\d*†]|&#91;)", re.IGNORECASE)
_PREFORMATTED = re.compile(r"<pre[^<>]*>((?:[^<]++|</?[abi]\b[^<>]*>)*+)</pre", re.IGNORECASE)
_TAG_OR_REFERENCE = re.compile(r"<[^<>]*>|&\w+;|https?://\S+")

_KNOWN_TAG = "(?:a|article|b|blockquote|body|div|em|font|h[1-6]|i|li|ol|p|section|span|strong|table|td|tr|ul)"
_START_OF_PAGE = re.compile(
    r"(?:[\s\ufeff]|<\?xml[^<>]*>|<!--.*?-->)*+<(?:(!doctype\s+html|html|head|body)|[a-z][a-z\d]*)[\s>/]",
    re.IGNORECASE | re.DOTALL,
)
_END_TAG = re.compile(rf"</{_KNOWN_TAG}>|<br ?/?>", re.IGNORECASE)
_SAMPLE = 100_000


def is_html(text: str) -> bool:
    """Whether a text starts as a page does, or is thick with tags. Prose that speaks of a tag or two is not."""
    start = _START_OF_PAGE.match(text, 0, _SAMPLE)
    if start and start[1]:
        return True
    tags = len(_END_TAG.findall(text, 0, _SAMPLE))
    return tags > 0 if start else tags > max(min(len(text), _SAMPLE) // 300, text.count("\n", 0, _SAMPLE) // 3)


def read_html(source: str) -> Edits:
    page: Page = Page(source)
    reader: HtmlReader = HtmlReader(page)
    reader.read(0, len(source))
    return page.finish()


class HtmlReader:
    """Goes by the tags alone. It builds no tree, so that no nesting is too deep and no tag needs to be closed."""

    def __init__(self, page: Page) -> None:
        from turbohtml import tokenize

        self.page, self.tokenize, self.link_end, self.span_end = page, tokenize, -1, -1
        self.hidden_by: str | None = None
        self.depth = 0

    def read(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.int:
        # The tokeniser gives lines and columns. With all on one line, a column is an offset.
        source = self.page.source[start:end].replace("\n", " ").replace("\r", " ")
        source = _CLOSED_AT_ONCE.sub(_blanks, source).replace("</>", "<!>")
        reference: str | None = None
        reference_start: cython.Py_ssize_t = 0
        for token in self.tokenize(source, resolve_references=False):
            at: cython.Py_ssize_t = start + token.col
            if reference is not None:
                self.page.show_as(reference_start, at, reference)
                reference = None
            tag = token.tag
            if tag is not None:
                if code_at(self.page.source, at + 1) == "/":
                    self._close(tag)
                else:
                    self._open(token, tag, at)
            elif self.hidden_by is None:
                kind = token.type.name
                if kind == "TEXT":
                    self._text(at, min(at + len(token.data or ""), end))
                elif kind == "CHARACTER_REFERENCE":
                    reference, reference_start = token.data, at
        if reference is not None:
            self.page.show_as(reference_start, end, reference)
        return 0

    def end_block(self) -> cython.int:
        """Code that was left open ends with its block."""
        self.page.part(BLOCK)
        self.has_prose = False
        if self.hidden_by in _CODE or self.hidden_by in ("rp", "rt", "sup"):
            self.hidden_by = None
        return 0

    def _text(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.int:
        page: Page = self.page
        if self.keeps_lines:
            return page.show_as(start, end, page.source[start:end])
        # Styles set the links of a menu or the labels of a list apart, where the tags alone would run them together.
        follows_span: cython.bint = page.gap == NOTHING and page.done == self.span_end
        if follows_span and page.last.islower() and kind_at(page.source, start) & traits.HAS_UPPER:
            page.part(BLOCK)
        done: cython.Py_ssize_t = page.done
        page.show(start, end)
        self.has_prose |= page.done > done and not self.in_link
        return 0

    def _open(self, token: Any, tag: str, at: cython.Py_ssize_t) -> cython.int:
        page: Page = self.page
        if self.hidden_by is not None and not (tag == "rt" and self.hidden_by == "rp"):
            if tag == self.hidden_by and tag not in ("rp", "rt"):
                self.depth += not token.self_closing
            if tag in _INLINE or tag == "br" or self.hidden_by not in _CODE:
                return 0
        if tag == "br":
            page.part(LINE)
        elif tag not in _INLINE:
            self.end_block()
        elif tag == "a":
            self.in_link = True
            if page.done == self.link_end and not self.has_prose:  # a menu, unless the words run on
                page.gap = max(page.gap, LINE)
        elif tag == "img":
            page.part(SPACE)
        elif tag in _CODE:
            page.show_as(at, at, PLACEHOLDER)
            self.has_prose = True
        if (
            tag == "pre"
            and (whole := _PREFORMATTED.match(page.source, at))
            and is_prose(_TAG_OR_REFERENCE.sub("", whole[1]))
        ):
            self.keeps_lines = True
        elif tag not in _OPEN_ENDED and not token.self_closing:
            is_footnote = tag == "sup" and _FOOTNOTE_MARK.match(page.source, at)
            if tag in _CODE or tag in _UNSEEN or is_footnote or _is_hidden(token):
                self.hidden_by, self.depth = tag, 1
        return 0

    def _close(self, tag: str) -> cython.int:
        if self.hidden_by is not None:
            self.depth -= tag == self.hidden_by
            if self.depth == 0 or (tag == "ruby" and self.hidden_by in ("rp", "rt")):
                self.hidden_by = None
            elif tag in _INLINE or (self.hidden_by not in _CODE and self.hidden_by != "sup"):
                return 0
        if tag == "a":
            self.in_link, self.link_end, self.span_end = False, self.page.done, self.page.done
        elif tag in ("span", "time"):
            self.span_end = self.page.done
        elif tag not in _INLINE:
            self.keeps_lines = False
            self.end_block()
        return 0


def _blanks(found: re.Match[str]) -> str:
    return f"<!{' ' * (len(found[0]) - 3)}>"


@cython.cfunc
def _is_hidden(token: Any) -> cython.bint:
    style = token.attr("style")
    return token.attr("hidden") is not None or (style is not None and _NOT_DISPLAYED.search(style) is not None)
