"""Bytes to text, in the encoding that a web page or a mail declares."""

import codecs
import json
import re

from wikinym.errors import WikinymError
from wikinym.files.reading import not_text
from wikinym.files.signatures import binary_kind

_DECLARATION = re.compile(rb"""(?i)<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?([\w.:-]+)""")
_DECLARATION_BYTES = 4096
# Browsers and mail programs write the larger set under the smaller one's name.
_SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
}


class NotTextError(WikinymError):
    def __init__(self, error: UnicodeDecodeError) -> None:
        super().__init__(not_text(error))
        self.line = error.object.count(b"\n", 0, error.start) + 1


def decode_file(data: bytes, is_html: bool) -> str:
    if kind := binary_kind(data):
        raise WikinymError(f"it is {kind}, and not text.")
    try:
        return data.decode(json.detect_encoding(data[:4]))
    except UnicodeDecodeError as error:
        # Only now, since a page that was saved again as UTF-8 often keeps its old declaration.
        if is_html and (declared := _DECLARATION.search(data, 0, _DECLARATION_BYTES)):
            return decode_as(data, declared[1].decode())
        raise NotTextError(error) from error


def decode_as(data: bytes, charset: str) -> str:
    try:
        name = codecs.lookup(charset.removesuffix("-i").replace("windows-874", "cp874")).name
        return data.decode(_SUPERSETS.get(name, name))
    except UnicodeError as error:
        raise WikinymError(f"its text is not in the encoding that it declares, {charset}.") from error
    except (LookupError, ValueError) as error:
        raise WikinymError(f"it declares an unknown encoding, {charset!r}.") from error
