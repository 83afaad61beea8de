# cython: language_level=3
"""What the tokeniser knows about each code point. It is worked out at first sight, so importing costs nothing."""

import unicodedata

import cython
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.stdlib import calloc
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.traits import Character

_BASE = 0x9E3779B97F4A7C15
_WORD = (1 << 64) - 1

_APOSTROPHES = "'’‘ʼ`´′"
_QUOTES = '"“”„‟«»‹›″＂'
_TERMINALS = ".!?…。！？｡؟۔।॥።။։"
_NEWLINES = "\n\x0b\x0c\x85\u2028\u2029"
_UNSPACED_SCRIPTS = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
# Letters that Unicode does not decompose, though people type them without their stroke.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ـ": ""})

_table = cython.declare(
    cython.pointer[Character], cython.cast(cython.pointer[Character], calloc(0x110000, cython.sizeof(Character)))
)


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


def folded_hash(word: str) -> int:
    """What a token with this spelling has as `folded`."""
    return polynomial(fold(word))[1]


def _letter_flags(character: str) -> int:
    name = unicodedata.name(character, "").removeprefix("HALFWIDTH ")
    if name.startswith(_UNSPACED_SCRIPTS):
        return traits.LETTER | traits.UNSPACED
    if name.startswith(("HANGUL JUNGSEONG", "HANGUL JONGSEONG")):
        return traits.MARK  # the rest of a decomposed syllable
    if name.startswith("HANGUL"):
        return traits.LETTER | traits.SYLLABLE
    if character.lower() != character:
        return traits.LETTER | traits.HAS_UPPER
    # Georgian letters have an upper case that never starts a name, so they count as caseless.
    return traits.LETTER | (traits.HAS_LOWER if character.title() != character else 0)


def _flags(character: str) -> int:
    category = unicodedata.category(character)
    if character in _NEWLINES:
        return traits.SPACE | traits.NEWLINE
    if character.isspace() or category == "Cc" or character in "\u200b\ufeff":
        return traits.SPACE
    if character in _APOSTROPHES:
        return traits.PUNCTUATION | traits.APOSTROPHE
    if character in _QUOTES:
        return traits.PUNCTUATION | traits.QUOTE
    if character in _TERMINALS:
        return traits.PUNCTUATION | traits.TERMINAL
    if category == "Pd" or character == "−":
        return traits.PUNCTUATION | traits.DASH
    if category[0] == "L":
        return _letter_flags(character)
    if category[0] == "M" or category == "Cf":
        return traits.MARK
    if category in ("Nd", "Nl"):
        return traits.DIGIT
    return traits.PUNCTUATION | {"Ps": traits.OPENER, "Pe": traits.CLOSER}.get(category, 0)


def _spelling(character: str, flags: int) -> str:
    """What stands for a character in hashes. Typographic variants are not different spellings."""
    if flags & traits.DASH:
        return "-"
    if flags & traits.APOSTROPHE:
        return "'"
    if flags & traits.QUOTE:
        return '"'
    invisible = unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f"
    return "" if invisible else unicodedata.normalize("NFD", character)


def character_table() -> cython.pointer[Character]:
    """One entry a code point. Where its flags are zero, call `describe` first."""
    return _table


def describe(code: uint32_t) -> cython.int:
    with cython.gil:
        character = chr(code)
        flags = _flags(character)
        spelling = _spelling(character, flags)
        _table[code].exact_factor, _table[code].exact_term = polynomial(spelling)
        _table[code].folded_factor, _table[code].folded_term = polynomial(fold(spelling))
        _table[code].has_diacritics = fold(character) != character.casefold()
        # Last, because other threads take the flags as proof that the entry is complete.
        _table[code].flags = flags
    return 0
