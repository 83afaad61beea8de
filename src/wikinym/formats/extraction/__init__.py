"""The text of a file that is one document: plain text, HTML, Markdown, a mail, a PDF, or a Word or Excel file."""

import importlib
import importlib.util
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Literal

import msgspec

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError, import_extra
from wikinym.files.locations import split_name
from wikinym.files.signatures import binary_kind
from wikinym.formats.extraction.charsets import decode_file
from wikinym.formats.extraction.limits import MAX_DOCUMENT_BYTES, TOO_LARGE
from wikinym.text.code import PLACEHOLDER

Kind = Literal["text", "mail", "pdf", "docx", "xlsx"]
FileMarkup = Literal["plain", "html", "markdown"]

KIND_OF_SUFFIX: dict[str, Kind] = {
    **dict.fromkeys((".txt", ".text", ".rst", ".md", ".markdown", ".html", ".htm", ".xhtml"), "text"),
    ".eml": "mail",
    ".pdf": "pdf",
    ".docx": "docx",
    ".xlsx": "xlsx",
}
_MARKUP_OF_SUFFIX: dict[str, FileMarkup] = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
}
# These come with the extra `documents`.
_LIBRARY_OF_KIND = {"pdf": "pypdfium2", "docx": "docx", "xlsx": "openpyxl"}
_VISIBLE = re.compile(r"\S")


class Extracted(msgspec.Struct):
    text: str
    # For the linker. "plain" says that the text was extracted, and None that nothing is known of it.
    markup: FileMarkup | None = None
    # For a PDF: the offset at which each page starts.
    page_starts: list[int] = []
    # For a PDF or a Word file: the start and end of each piece of code, in order.
    code: list[tuple[int, int]] = []

    def link(self, linker: Callable[..., Document], *, markup: str | None = None, **options: Any) -> Document:
        """Link the text but for its code, and give each mention its page. The options are the linker's."""
        markup = markup or self.markup
        takes_all = markup == "none" or options.get("spans") is not None
        document = linker(self.text if takes_all else self.without_code(), markup=markup, **options)
        document.text = self.text
        self.mark_pages(document.mentions)
        return document

    def without_code(self) -> str:
        """The text with a placeholder for each character of code, so that no offset moves."""
        pieces: list[str] = []
        done = 0
        for start, end in self.code:
            if not done <= start <= end <= len(self.text):
                raise WikinymError(f"The code at {start}-{end} is out of order, or not inside its text.")
            pieces += self.text[done:start], _VISIBLE.sub(PLACEHOLDER, self.text[start:end])
            done = end
        return "".join([*pieces, self.text[done:]])

    def mark_pages(self, mentions: Iterable[Mention]) -> None:
        """Give each mention of this text the page on which it starts, counted from 1."""
        if self.page_starts:
            for mention in mentions:
                mention.page = bisect_right(self.page_starts, mention.start)


def extract(data: bytes, name: str, kind: Kind | None = None) -> Extracted:
    """Read a file's content. The message of a `WikinymError` is meant to follow the file's name and a colon."""
    if len(data) > MAX_DOCUMENT_BYTES:
        raise WikinymError(TOO_LARGE)
    kind = kind or kind_of(data, name)
    if kind == "text":
        markup = _MARKUP_OF_SUFFIX.get(split_name(name)[1])
        return Extracted(decode_file(data, is_html=markup == "html"), markup)
    if not data:
        raise WikinymError("it is empty.")
    require_library(kind)
    found = importlib.import_module(f"{__name__}.{kind}").read(data)
    return Extracted(found, "plain") if isinstance(found, str) else found


def kind_of(data: bytes, name: str) -> Kind:
    """By content where that leaves no doubt, as on standard input it must, and else by name."""
    if data.startswith(b"%PDF-"):
        return "pdf"
    by_name = KIND_OF_SUFFIX.get(split_name(name)[1], "text")
    # An archive lists the names of its members as they are.
    if by_name == "text" and data.startswith(b"PK") and binary_kind(data):
        return "docx" if b"word/document" in data else "xlsx" if b"xl/workbook.xml" in data else "text"
    return by_name


@cache
def has_library(kind: str) -> bool:
    return kind not in _LIBRARY_OF_KIND or importlib.util.find_spec(_LIBRARY_OF_KIND[kind]) is not None


def require_library(kind: str) -> None:
    if kind in _LIBRARY_OF_KIND:
        import_extra(_LIBRARY_OF_KIND[kind], "documents")
