"""A Word document's text: its body, then its footnotes, endnotes, headers and footers."""

from collections.abc import Iterator

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from lxml import etree

from wikinym.formats.extraction.limits import limited
from wikinym.formats.extraction.office import opened_archive

# Unlike a sheet, a document is held in memory as one tree.
MAX_XML_BYTES = 50_000_000
_PARAGRAPH, _ROW, _CELL, _TEXT = map(qn, ("w:p", "w:tr", "w:tc", "w:t"))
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


def read(data: bytes) -> str:
    with opened_archive(data, "a Word document", MAX_XML_BYTES) as file:
        document = docx.Document(file)
        related = document.part.rels.values()
        others = [parse_xml(each.target_part.blob) for kind in _OTHER_PARTS for each in related if each.reltype == kind]
        # Each section may have its own copy of a header.
        parts = dict.fromkeys(map(_text_of_part, [document.element, *others]))
    return "\n\n".join(limited(filter(None, parts)))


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
            yield child.text or ""
        elif child.tag in _CHARACTERS:
            yield _CHARACTERS[child.tag]
        elif child.tag == qn("w:txbxContent"):
            text_boxes.extend(_blocks(child))
        elif len(child):
            yield from _characters(child, text_boxes)
