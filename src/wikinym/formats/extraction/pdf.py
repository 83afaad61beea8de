"""The text of each page of a PDF. PDFium gives the characters and their places, and `pdf_layout` their order."""

import contextlib
import math
import re
import threading
import zlib
from collections.abc import Iterator
from itertools import accumulate, groupby
from operator import attrgetter

import pypdfium2
from pypdfium2 import raw

from wikinym.errors import WikinymError
from wikinym.files.signatures import binary_kind
from wikinym.formats.extraction import Extracted
from wikinym.formats.extraction.code import code_among
from wikinym.formats.extraction.limits import limited
from wikinym.formats.extraction.pdf_fonts import Fonts
from wikinym.formats.extraction.pdf_layout import Word, page_text
from wikinym.text.allowance import claim

MAX_PAGES = 10_000
MAX_PAGE_CHARACTERS = 500_000
MAX_STREAM_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
# What PDFium takes for each byte of a page's drawing commands.
_MEMORY_PER_STREAM_BYTE = 10
_STREAM_START = re.compile(rb">>\s*stream\r?\n")
_IS_IMAGE = re.compile(rb"/Subtype\s*/Image|/EmbeddedFile").search
_IS_PAGE_CONTENT = re.compile(rb"(?s)(?!.*/(?:Subtype|Length1)).*/Filter\s*\[?\s*/FlateDecode").match
# PDFium puts one of these for a hyphen at a line's end, and leaves out the line break.
_HYPHENS = "\x02\ufffe"
_WORD = re.compile(rf"(?P<line_end>[\r\n]+)|[^\s{_HYPHENS}]+[{_HYPHENS}]?")
_CLEANED = dict.fromkeys([*range(32), 0xFFFF]) | dict.fromkeys(map(ord, _HYPHENS + "\xad"), "-")
# PDFium may not be called from two threads at once, even for different files.
_LOCK = threading.Lock()
# A font's name, and the start and end of some words in it.
_Stretch = tuple[bytes, int, int]


def read(data: bytes) -> Extracted:
    if b"%PDF-" not in data[:1024]:
        raise WikinymError(f"it is {binary_kind(data) or 'another kind of file'}, and not a PDF.")
    # PDFium would read the pages that are left of such a file, and give the others as blank.
    if data.rfind(b"%%EOF") <= data.rfind(b"endobj"):
        raise WikinymError("it is a PDF that is cut short.")
    _check_streams(data)
    try:
        with _LOCK, contextlib.closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > MAX_PAGES:
                raise WikinymError(f"it is a PDF of over the limit of {MAX_PAGES:,} pages.")
            pictures: list[int] = []
            stretches: list[_Stretch] = []
            fonts = Fonts()
            pages = list(limited(_pages(document, fonts, pictures, stretches)))
    except pypdfium2.PdfiumError as error:
        if getattr(error, "err_code", None) in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise WikinymError("it is a PDF that is encrypted. Save it without a password.") from error
        raise WikinymError(f"it is a PDF that is damaged: {error}") from error
    if 2 * len(pictures) > len(pages):
        raise WikinymError(
            f"it is a scanned PDF: {len(pictures):,} of {len(pages):,} pages are pictures without text. Run OCR on it."
        )
    if not any(pages):
        raise WikinymError("it is a PDF without text. If its letters are drawn or scanned, run OCR on it.")
    text, code_fonts = "\f".join(pages), fonts.of_code()
    code = code_among(((start, end) for font, start, end in stretches if font in code_fonts), text)
    return Extracted(text, "plain", [0, *accumulate(len(page) + 1 for page in pages[:-1])], code)


def _check_streams(data: bytes) -> None:
    """PDFium unpacks a stream whatever its size, and takes a damaged one for a blank page."""
    total = largest = position = 0
    is_encrypted = b"/Encrypt" in data
    while start := _STREAM_START.search(data, position):
        description = data[position : start.start()][-1000:].rpartition(b" obj")[2]
        if (position := data.find(b"endstream", start.end())) < 0:
            return
        if _IS_IMAGE(description):
            continue
        content = data[start.end() : position]
        try:
            for _ in range(description.count(b"/FlateDecode") if content.strip() else 0):
                content = zlib.decompressobj().decompress(content, MAX_STREAM_BYTES + 1)
                total += len(content)
                if len(content) > MAX_STREAM_BYTES or total > MAX_UNPACKED_BYTES:
                    raise WikinymError(
                        f"it unpacks to over the limit of {MAX_STREAM_BYTES // 10**6} MB for one page or font, "
                        f"or {MAX_UNPACKED_BYTES // 10**6:,} MB for all."
                    )
        except zlib.error as error:
            if _IS_PAGE_CONTENT(description) and not is_encrypted:
                raise WikinymError(f"it is a PDF that is damaged at byte {start.end():,}.") from error
        largest = max(largest, len(content))
    claim(largest * _MEMORY_PER_STREAM_BYTE)


def _pages(
    document: pypdfium2.PdfDocument, fonts: Fonts, pictures: list[int], stretches: list[_Stretch]
) -> Iterator[str]:
    """Adds the numbers of the pages that have an image and no text to `pictures`, and all words to `stretches`."""
    offset = 0
    for number in range(len(document)):
        with contextlib.closing(document[number]) as page:
            text, words = page_text(_words(page.get_textpage(), fonts))
            if not text and next(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), None):
                pictures.append(number)
        stretches.extend((font, offset + start, offset + end) for font, start, end in _stretches(text, words))
        offset += len(text) + 1
        yield text


def _stretches(text: str, words: list[Word]) -> Iterator[_Stretch]:
    end = 0
    for font, (first, *others) in groupby(words, attrgetter("font")):
        start = text.index(first.text, end)
        end = start + len(first.text)
        for word in others:
            end = text.index(word.text, end) + len(word.text)
        yield font, start, end


def _characters(page: pypdfium2.PdfTextPage, count: int) -> str:
    """Each at its index. The text of the whole page is far quicker to get, but it may leave some out."""

    def character(index: int) -> str:
        return chr(min(raw.FPDFText_GetUnicode(page.raw, index), 0x10FFFF))

    text = page.get_text_range(errors="surrogatepass")
    if len(text) != count or max(text, default="") > "\uffff":
        return "".join(map(character, range(count)))
    # That text has one mark both for a hyphen and for a character without a code.
    return re.sub("\ufffe", lambda mark: character(mark.start()), text)


def _words(page: pypdfium2.PdfTextPage, fonts: Fonts) -> Iterator[Word]:
    """In the order of drawing, and as if the page were turned so that most of its text is upright."""
    handle, count = page.raw, page.count_chars()
    if count > MAX_PAGE_CHARACTERS:
        raise WikinymError(f"it is a PDF with over the limit of {MAX_PAGE_CHARACTERS:,} characters on one page.")
    characters = _characters(page, count)
    found = list(_WORD.finditer(characters))
    sample = [word.start() for word in found if not word.lastgroup][:: max(1, len(found) // 9)]
    turns = [round(raw.FPDFText_GetCharAngle(handle, index) / (math.pi / 2)) % 4 for index in sample]
    turn = max(turns, key=turns.count, default=0)
    box = raw.FS_RECTF()

    def edges(index: int) -> list[float]:
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        left, bottom, right, top = box.left, box.bottom, box.right, box.top
        for _ in range(turn) if turn else ():
            left, bottom, right, top = -top, left, -bottom, right
        return [left, bottom, right, top]

    def pieces(start: int, end: int) -> list[tuple[int, int, list[float], list[float]]]:
        """A raised mark, as of a footnote, is no part of the word before or after it."""
        first, last = edges(start), edges(end - 1)
        if first[1] != last[1] and (_is_mark(first, last) or _is_mark(last, first)):
            cut = next(index for index in range(start + 1, end) if math.isclose(edges(index)[1], last[1], abs_tol=0.1))
            return [(start, cut, first, edges(cut - 1)), (cut, end, edges(cut), last)]
        return [(start, end, first, last)]

    line = 0
    for word in found:
        for start, end, first, last in () if word.lastgroup else pieces(*word.span()):
            drawn = characters[start:end]
            if text := drawn if drawn.isalnum() else drawn.translate(_CLEANED):
                if not text.isascii():
                    # PDFium gives a rare character as two halves.
                    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                font = fonts.of_word(page, start, drawn, turn % 2 == 1)
                left, right = min(first[0], last[0]), max(first[2], last[2])
                yield Word(text, left, right, first[1], first[3] - first[1], line, font)
        line += bool(word.lastgroup) or word[0][-1] in _HYPHENS


def _is_mark(box: list[float], beside: list[float]) -> bool:
    """Smaller than the letter beside it, and raised."""
    height = beside[3] - beside[1]
    return box[3] - box[1] < 0.9 * height and 0.25 * height < box[1] - beside[1] < height
