"""A Word document's text: its body, then its footnotes, endnotes, headers and footers."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml import etree

from wikinym.formats.extraction import Extracted
from wikinym.formats.extraction.code import code_among
from wikinym.formats.extraction.limits import limited
from wikinym.formats.extraction.office import opened_archive

# Unlike a sheet, a document is held in memory as one tree.
MAX_XML_BYTES = 50_000_000
_PARAGRAPH, _ROW, _CELL, _TEXT = map(qn, ("w:p", "w:tr", "w:tc", "w:t"))
_RUN, _BASED_ON = qn("w:r"), qn("w:basedOn")
_FONTS, _RUN_STYLE, _PARAGRAPH_STYLE = (
    "/".join(map(qn, path.split("/"))) for path in ("w:rPr/w:rFonts", "w:rPr/w:rStyle", "w:pPr/w:pStyle")
)
# Styles may be based on each other in a circle.
_DEEPEST_STYLE = 20
_CHARACTERS = {qn("w:tab"): "\t", qn("w:ptab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# Properties, tracked deletions, the reading above a word, and the second copy of a text box for older programs.
_UNSEEN = (
    *map(qn, ("w:pPr", "w:del", "w:moveFrom", "w:rt")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)
_OTHER_PARTS = (
    RELATIONSHIP_TYPE.FOOTNOTES,
    RELATIONSHIP_TYPE.ENDNOTES,
    RELATIONSHIP_TYPE.HEADER,
    RELATIONSHIP_TYPE.FOOTER,
)
_FIXED_PITCH = re.compile(r"Courier|Consol|Menlo|Monaco|Typewriter|\b(?:Mono|Code)\b")
# Stands before and after the text of a fixed-pitch run until all is put together. No XML can hold it.
_FONT_CHANGE = "\x00"
_IS_FIXED = "fixed-pitch"


def read(data: bytes) -> Extracted:
    with opened_archive(data, "a Word document", MAX_XML_BYTES) as file:
        document = docx.Document(file)
        related = document.part.rels.values()
        others = [parse_xml(each.target_part.blob) for kind in _OTHER_PARTS for each in related if each.reltype == kind]
        roots = [document.element, *others]
        _mark_fixed_pitch(roots, document.styles.element)
        # Each section may have its own copy of a header.
        parts = dict.fromkeys(map(_text_of_part, roots))
    pieces = "\n\n".join(limited(filter(None, parts))).split(_FONT_CHANGE)
    text, ends = "".join(pieces), list(accumulate(map(len, pieces)))
    return Extracted(text, "plain", code=code_among(zip(ends[:-1:2], ends[1::2], strict=True), text))


def _mark_fixed_pitch(roots: list[etree._Element], styles: etree._Element) -> None:
    """A run's font is its own, or else its style's, or else its paragraph's style's."""
    by_id = {style.get(qn("w:styleId")): style for style in styles.iter(qn("w:style"))}

    @cache
    def font_of_style(name: str | None) -> str | None:
        for _ in range(_DEEPEST_STYLE):
            if name is None or name not in by_id:
                break
            if font := _font(by_id[name]):
                return font
            name = _value(by_id[name], _BASED_ON)
        return None

    for paragraph in (each for root in roots for each in root.iter(_PARAGRAPH)):
        usual = font_of_style(_value(paragraph, _PARAGRAPH_STYLE))
        for run in paragraph.iterfind(_RUN):
            if _FIXED_PITCH.search(_font(run) or font_of_style(_value(run, _RUN_STYLE)) or usual or ""):
                run.set(_IS_FIXED, "yes")


def _font(element: etree._Element) -> str | None:
    fonts = element.find(_FONTS)
    return None if fonts is None else fonts.get(qn("w:asciiTheme")) or fonts.get(qn("w:ascii"))


def _value(element: etree._Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get(qn("w:val"))


def _text_of_part(root: etree._Element) -> str:
    """The library's own `text` leaves out tracked insertions, content controls and text boxes."""
    etree.strip_elements(root, *_UNSEEN)
    return "\n\n".join(_blocks(root))


def _blocks(element: etree._Element) -> Iterator[str]:
    """Each paragraph, and each row of a table with tabs between its cells."""
    for child in element:
        text = ""
        inner: list[str] = []
        if child.tag == _ROW:
            text = "\t".join("\n\n".join(_blocks(cell)) for cell in _cells(child))
        elif child.tag == _PARAGRAPH:
            text = "".join(_characters(child, inner))
        else:
            inner.extend(_blocks(child))
        if text.strip():
            yield text
        yield from inner


def _cells(element: etree._Element) -> Iterator[etree._Element]:
    for child in element:
        yield from [child] if child.tag == _CELL else _cells(child)


def _characters(element: etree._Element, text_boxes: list[str]) -> Iterator[str]:
    """A text box is anchored in the middle of a sentence, so its blocks are put aside."""
    for child in element:
        if child.tag == _TEXT:
            text = child.text or ""
            yield _FONT_CHANGE + text + _FONT_CHANGE if text.strip() and element.get(_IS_FIXED) else text
        elif child.tag in _CHARACTERS:
            yield _CHARACTERS[child.tag]
        elif child.tag == qn("w:txbxContent"):
            text_boxes.extend(_blocks(child))
        elif len(child):
            yield from _characters(child, text_boxes)
