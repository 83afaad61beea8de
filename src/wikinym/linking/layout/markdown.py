# cython: language_level=3
"""The text of rendered Markdown, less its code. The dialect is CommonMark with GitHub's additions."""

import re
from functools import reduce
from operator import or_

import cython
import pyromark
from cython.cimports.wikinym.linking.layout.edits import Edits
from cython.cimports.wikinym.linking.layout.html import HtmlReader
from cython.cimports.wikinym.linking.layout.page import BLOCK, LINE, SPACE, Page

from wikinym.text.allowance import claim
from wikinym.text.code import PLACEHOLDER

_ADDITIONS = (
    "TABLES FOOTNOTES STRIKETHROUGH TASKLISTS GFM HEADING_ATTRIBUTES WIKILINKS MATH "
    "YAML_STYLE_METADATA_BLOCKS PLUSES_DELIMITED_METADATA_BLOCKS"
)
_OPTIONS = reduce(or_, [pyromark.Options[f"ENABLE_{name}"] for name in _ADDITIONS.split()])
_INLINE = cython.declare(frozenset, frozenset(["Emphasis", "Strong", "Strikethrough", "Link", "Image"]))
# The parser keeps a node of up to this size for each mark, and ends the process if memory runs out.
_MARKS, _BYTES_PER_MARK = "\n*_[]`<>|&~$\\", 160
# Two prices in one sentence look like a formula between dollar signs.
_SIGN_OF_FORMULA = re.compile(r"[\\^_={}]|^\S*$")


@cython.final
@cython.cclass
class _Offsets:
    """From the parser's offsets in UTF-8 to those in code points. They are asked for nearly in order."""

    content: bytes
    byte: cython.Py_ssize_t
    character: cython.Py_ssize_t

    def __init__(self, content: bytes) -> None:
        self.content = content

    @cython.cfunc
    def of(self, byte: cython.Py_ssize_t) -> cython.Py_ssize_t:
        content: cython.p_uchar = self.content
        byte = min(byte, len(self.content))
        while self.byte < byte:
            self.character += content[self.byte] & 0xC0 != 0x80
            self.byte += 1
        while self.byte > byte:
            self.byte -= 1
            self.character -= content[self.byte] & 0xC0 != 0x80
        return self.character


def read_markdown(source: str) -> Edits:
    # Half of a surrogate pair has no UTF-8, and becomes a question mark. The parser would take a BOM for text.
    content = source.removeprefix("\ufeff").encode(errors="replace")
    claim(_BYTES_PER_MARK * sum(map(source.count, _MARKS)))
    offsets: _Offsets = _Offsets(content)
    offsets.character = source.startswith("\ufeff")
    page: Page = Page(source)
    html: HtmlReader | None = None
    # How many elements are open from the outermost one that is left out.
    hidden: cython.Py_ssize_t = 0
    is_hidden_inline = False
    for event, place in pyromark.events_with_range(content.decode(), options=_OPTIONS):
        kind, value = _parts(event)
        if hidden:
            hidden += (kind == "Start") - (kind == "End")
        elif kind in ("Start", "End"):
            element, details = _parts(value)
            if element not in _INLINE:
                page.part(BLOCK)
                if html is not None:
                    html.end_block()
                    if is_hidden_inline:  # prose that speaks of a tag, and does not close it
                        html.hidden_by, is_hidden_inline = None, False
            if kind == "End":
                continue
            if element == "HtmlBlock":
                html = html or HtmlReader(page)
                html.read(offsets.of(place["start"]), offsets.of(place["end"]))
            elif element == "Image":
                page.part(SPACE)
            is_address = element == "Link" and details["link_type"] in ("Autolink", "Email")
            if is_address:
                page.show_as(offsets.of(place["start"]), offsets.of(place["end"]), PLACEHOLDER)
            hidden = is_address or element in ("CodeBlock", "MetadataBlock", "HtmlBlock", "Image")
        elif kind == "SoftBreak":
            page.gap = max(page.gap, LINE)
        elif kind in ("HardBreak", "Rule"):
            page.part(BLOCK)
        elif kind == "InlineHtml":
            html = html or HtmlReader(page)
            html.read(offsets.of(place["start"]), offsets.of(place["end"]))
            is_hidden_inline = html.hidden_by is not None
            if value[:3].lower() == "<br":
                page.part(BLOCK)
        elif html is None or html.hidden_by is None:
            start: cython.Py_ssize_t = offsets.of(place["start"])
            end: cython.Py_ssize_t = offsets.of(place["end"])
            if kind == "Text" and len(value) != end - start:  # a character reference
                page.show_as(start, end, value)
            elif kind == "Text" or (kind == "InlineMath" and not _SIGN_OF_FORMULA.search(value)):
                page.show(start, end)
            elif kind in ("Code", "InlineMath", "DisplayMath"):
                page.show_as(start, end, PLACEHOLDER)
            if html is not None:
                html.has_prose = True
    return page.finish()


@cython.cfunc
def _parts(event: object) -> tuple:  # type: ignore[type-arg]
    """The parser gives a bare name, or a dictionary from one name to its details."""
    if isinstance(event, dict):
        for part in cython.cast(dict, event).items():
            return part
    return event, None
