"""The fonts in which a PDF sets code and formulas. Few files say which have a fixed pitch, so letters are measured."""

import ctypes
import re
from collections import defaultdict
from statistics import median
from string import ascii_letters

import pypdfium2
from pypdfium2 import raw

# In other fonts too, most letters are about as wide as each other. These are not.
_NARROW_OR_WIDE = frozenset("fijlrtmwIJMW")
_FEWEST_LETTERS = 4
_IS_FOR_FORMULAS = re.compile(rb"CM(?:MI|SY|EX)|Math(?![a-z])").search
# The fonts of Chinese, Japanese and Korean prose often have Latin letters of one width.
_FIRST_EAST_ASIAN = "\u3000"


class Fonts:
    def __init__(self) -> None:
        self._widths: defaultdict[bytes, dict[str, float]] = defaultdict(dict)
        self._east_asian: set[bytes] = set()
        self._name, self._box = ctypes.create_string_buffer(256), raw.FS_RECTF()

    def of_word(self, page: pypdfium2.PdfTextPage, start: int, word: str, is_sideways: bool) -> bytes:
        """The name of the font in its middle, since the marks around it may have another."""
        font = self._name_at(page, start + len(word) // 2)
        if word[len(word) // 2] >= _FIRST_EAST_ASIAN and word[len(word) // 2].isalpha():
            self._east_asian.add(font)
        widths, box = self._widths[font], self._box
        for index, letter in enumerate(word, start):
            if letter not in widths and letter in ascii_letters and self._name_at(page, index) == font:
                raw.FPDFText_GetLooseCharBox(page.raw, index, box)
                width, height = (box.right - box.left, box.top - box.bottom)[:: -1 if is_sideways else 1]
                if height > 0:
                    widths[letter] = width / height
        return font

    def of_code(self) -> set[bytes]:
        fixed = {font for font, widths in self._widths.items() if font and _are_even(widths)} - self._east_asian
        return fixed.union(filter(_IS_FOR_FORMULAS, self._widths))

    def _name_at(self, page: pypdfium2.PdfTextPage, index: int) -> bytes:
        length = raw.FPDFText_GetFontInfo(page.raw, index, self._name, len(self._name), None)
        return self._name.value if 0 < length <= len(self._name) else b""


def _are_even(widths: dict[str, float]) -> bool:
    """A letter that leans out of its place is measured as wider, so a few may differ."""
    if len(widths) < _FEWEST_LETTERS:
        return False
    usual = median(widths.values())
    even = {letter for letter, width in widths.items() if abs(width - usual) <= 0.1 * usual}
    telling = _NARROW_OR_WIDE & widths.keys()
    return len(even) >= 0.8 * len(widths) and 2 * len(telling & even) > len(telling)
