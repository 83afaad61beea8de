"""What a file that is not text is, so that a message can say so."""

import re

_START_BYTES = 2000
OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"
# The first that matches counts.
_KINDS = {
    rb"%PDF-": "a PDF",
    rb"PK\x03\x04.*(?:xl/|opendocument\.spreadsheet)": "a workbook",
    rb"PK\x03\x04.*word/": "a Word document",
    rb"PK\x03\x04.*(?:ppt/|opendocument\.presentation)": "a presentation",
    rb"PK\x03\x04.*opendocument": "an OpenDocument file",
    rb"PK\x03\x04.*(?:\[Content_Types\]|_rels/|docProps/)": "a workbook, Word document or presentation",
    rb"PK\x03\x04": "a zip archive",
    OFFICE_CONTAINER: "an encrypted or old Office file (a workbook, document or mail, such as .xls, .doc or .msg)",
    rb"\{\\rtf\d": "an RTF document",
    rb"PAR1\x15": "a Parquet file",
    rb"ARROW1\0": "an Arrow file",
    rb"SQLite format 3\0": "an SQLite database",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a.*\0|II\*\0|MM\0\*|RIFF....WEBP": "an image",
    rb".{257}ustar(?:\0|  \0)": "a tar archive",
    rb"7z\xbc\xaf|Rar!\x1a": "an archive",
}
_match = re.compile(b"|".join(b"(%b)" % pattern for pattern in _KINDS), re.DOTALL).match


def binary_kind(start: bytes) -> str | None:
    """Such as "a PDF", from a file's content or the start of it."""
    found = _match(start, 0, _START_BYTES)
    return list(_KINDS.values())[(found.lastindex or 0) - 1] if found else None
