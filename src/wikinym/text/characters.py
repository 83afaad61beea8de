# cython: language_level=3
"""What the tokeniser knows about each code point. It is worked out at first sight, so importing costs nothing."""

import unicodedata

import cython
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.stdlib import calloc
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.traits import Character

from wikinym.text.folding import Folding, polynomial

_APOSTROPHES = "'’‘ʼ`´′"
_QUOTES = '"“”„‟«»‹›″＂'
_TERMINALS = ".!?…。！？｡؟۔।॥።။։"
_NEWLINES = "\n\x0b\x0c\x85\u2028\u2029"
_UNSPACED_SCRIPTS = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")

# Tables are never freed: a process meets few languages, and only the pages that it touches take memory.
_addresses: dict[Folding, int] = {}
_foldings: dict[int, Folding] = {}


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


def forms_words(character: str) -> bool:
    """Whether it is a letter that makes one token with the letters beside it."""
    return _flags(character) & (traits.LETTER | traits.UNSPACED | traits.SYLLABLE) == traits.LETTER


def table_of(folding: Folding) -> cython.pointer[Character]:
    """One entry a code point. Where its flags are zero, call `describe_in` first."""
    if folding not in _addresses:
        address: cython.size_t = cython.cast(cython.size_t, calloc(0x110000, cython.sizeof(Character)))
        if not address:
            raise MemoryError
        _foldings[address], _addresses[folding] = folding, address
    return cython.cast(cython.pointer[Character], cython.cast(cython.size_t, _addresses[folding]))


_plain_table = cython.declare(cython.pointer[Character], table_of(Folding(False, {}, {})))


def character_table() -> cython.pointer[Character]:
    """For those who need only flags. Where they are zero, call `describe` first."""
    return _plain_table


def describe(code: uint32_t) -> cython.int:
    return describe_in(_plain_table, code)


def describe_in(table: cython.pointer[Character], code: uint32_t) -> cython.int:
    with cython.gil:
        return _describe(table, code)


@cython.cfunc
def _describe(table: cython.pointer[Character], code: uint32_t) -> cython.int:
    folding = _foldings[cython.cast(cython.size_t, table)]
    character = chr(code)
    usual = folding.usual(character)
    # A wide mark of punctuation keeps its own flags, since it needs no space after it.
    is_replaced = usual and (character in folding.same or unicodedata.category(usual[0])[0] in "LM")
    flags = _flags(usual[0] if is_replaced else character)
    spelling = "".join([_spelling(part, _flags(part)) for part in usual])
    table[code].exact_factor, table[code].exact_term = polynomial(spelling)
    table[code].folded_factor, table[code].folded_term = polynomial(folding.fold_usual(spelling))
    table[code].has_diacritics = folding.fold_usual(usual) != usual.casefold()
    # Last, because other threads take the flags as proof that the entry is complete.
    table[code].flags = flags
    return 0
