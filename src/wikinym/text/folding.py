"""Which spellings a language takes to be the same. Every hash of a word is made from what this gives.

There are two grades. The usual spelling merges what only looks different, such as a wide and a narrow letter. The
folded spelling also drops what writers often leave out or mix up: case, diacritics and similar letters.
"""

import unicodedata
from collections.abc import Callable

from wikinym.languages import Language

_BASE = 0x9E3779B97F4A7C15
_WORD = (1 << 64) - 1

# Letters that Unicode does not decompose, though people type them without their stroke.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ـ": ""})
# The compatibility forms of Unicode's annex 15 that only change a shape. Superscripts and fractions change a meaning.
_SHAPES = ("<wide>", "<narrow>", "<font>", "<small>", "<vertical>", "<isolated>", "<initial>", "<medial>", "<final>")

_foldings: "dict[object, Folding]" = {}


class _Translation(dict[int, str]):
    """A table for `str.translate` that works out each character at first sight."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        self[code] = converted = self._convert(chr(code))
        return converted


class Folding:
    def __init__(self, compatibility_forms: bool, same: dict[str, str], similar: dict[str, str]) -> None:
        self.same = same
        self._compatibility_forms, self._similar = compatibility_forms, str.maketrans(similar)
        self.keeps_ascii = not any(map(str.isascii, (*same, *similar)))
        self._usual = _Translation(self._usual_character)
        self._respelt = _Translation(lambda character: self.usual(character).translate(self._similar))

    def usual(self, text: str) -> str:
        return text if text.isascii() and self.keeps_ascii else text.translate(self._usual)

    def respelt(self, text: str) -> str:
        """The usual spelling with similar letters alike. Case and diacritics stay, since they tell titles apart."""
        return (
            text if text.isascii() and self.keeps_ascii else unicodedata.normalize("NFC", text.translate(self._respelt))
        )

    def fold(self, text: str) -> str:
        return self.fold_usual(self.usual(text))

    def fold_usual(self, usual: str) -> str:
        """Similar letters go first, while a letter still has its diacritic, and again for those that had one."""
        return fold(usual.casefold().translate(self._similar)).translate(self._similar)

    def hash(self, word: str) -> int:
        """What a token with this spelling has as `folded`."""
        return polynomial(self.fold(word))[1]

    def _usual_character(self, character: str) -> str:
        if character in self.same:
            return self.same[character]
        plain = _plain_shape(character) if self._compatibility_forms else character
        return "".join([self.same.get(part, part) for part in plain])


def folding_of(language: Language) -> Folding:
    """Languages with the same rules share one."""
    rules = language.text
    key = (rules.compatibility_forms, *rules.same_letters.items(), None, *rules.similar_letters.items())
    return _foldings.get(key) or _foldings.setdefault(
        key, Folding(rules.compatibility_forms, rules.same_letters, rules.similar_letters)
    )


def _plain_shape(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    decomposition, plain = unicodedata.decomposition(character), unicodedata.normalize("NFKC", character)
    # Ligatures, the radicals that PDFs give for Chinese characters, and duplicates of such characters.
    is_letters = (decomposition.startswith("<compat>") or "<" not in decomposition) and plain.isalpha()
    return plain if (is_letters or decomposition.startswith(_SHAPES)) and " " not in plain else character


def fold(text: str) -> str:
    """Without case and optional diacritics. Marks that are vowels, as in Devanagari, stay."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join([part for part in decomposed if not _is_optional_mark(part)]).translate(_PLAIN_LETTERS)


def _is_optional_mark(character: str) -> bool:
    return unicodedata.combining(character) > 0 and character < "\u0700"


def polynomial(text: str) -> tuple[int, int]:
    """The factor and the term that append `text` to a hash."""
    factor, term = 1, 0
    for character in text:
        factor, term = factor * _BASE & _WORD, (term * _BASE + ord(character) + 1) & _WORD
    return factor, term
