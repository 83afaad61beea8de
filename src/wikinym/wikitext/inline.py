# cython: language_level=3
"""Markup that needs no memory of the page: characters, HTML tags, addresses, switches and script variants.

Each `write_` function adds to the draft and returns where in the source it stopped.
"""

import html
import html.entities
import re

import cython
from cython.cimports.wikinym.wikitext.buffer import Buffer
from cython.cimports.wikinym.wikitext.codes import (
    BOLD,
    FIRST_MARK,
    FIRST_NODE,
    HOLE,
    LENGTH_MASK,
    LINE_BREAK,
    QUOTATION,
)
from cython.cimports.wikinym.wikitext.structure import tag_name

_TAGS_BY_MARK = {
    0: "a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark q rb rtc ruby s samp small span strike "
    "strong sub sup time tt u var wbr",
    LINE_BREAK: "blockquote br caption center dd div dl dt h1 h2 h3 h4 h5 h6 hr li ol p table tbody td th thead tr ul",
    # Halves of pairs whose other half is missing.
    HOLE: "ref references gallery nowiki poem",
}
_HTML_TAGS = cython.declare(dict, {name: mark for mark, names in _TAGS_BY_MARK.items() for name in names.split()})
_SCHEMES = cython.declare(tuple, ("http://", "https://", "//", "ftp://", "mailto:", "irc://", "news:", "gopher://"))
_VARIANT = re.compile(r"(?:.*=>)?\s*[a-z]{2,3}(?:-[A-Za-z]+)*\s*", re.DOTALL)
_LONGEST_WORD = cython.declare(cython.Py_ssize_t, 40)

_TEXT = cython.declare(cython.uchar, 0)
_MARKUP = cython.declare(cython.uchar, 1)
_SPACE = cython.declare(cython.uchar, 2)
_INVISIBLE = cython.declare(cython.uchar, 3)


def _character_classes() -> bytearray:
    classes = bytearray(0x10000)
    for code in (*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0xD800, 0xE000)):
        classes[code] = _INVISIBLE
    for code in range(0x2000, 0x200B):
        classes[code] = _SPACE
    for kind, characters in (
        (_INVISIBLE, "\xad\u180e\u200b\u200e\u200f\u2060\ufeff"),
        (_SPACE, "\t\r\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"),
        (_MARKUP, "\n'<&[]_"),
    ):
        for character in characters:
            classes[ord(character)] = kind
    return classes


_CLASSES = cython.declare(cython.uchar[::1], _character_classes())


def write_text(source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t, draft: Buffer) -> cython.Py_ssize_t:
    """Copy characters up to the next one that may be markup."""
    draft.reserve(end - start)
    length: cython.Py_ssize_t = draft.length
    while start < end:
        code: cython.uint = source.chars[start]
        if _CLASSES[code] != _TEXT if code < 0x10000 else code >= FIRST_NODE:
            break
        draft.chars[length] = code
        length += 1
        start += 1
    draft.length = length
    return start


def write_literal(source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t, draft: Buffer) -> cython.int:
    while start < end:
        code: cython.uint = source.chars[start]
        start = write_character(source, start, end, draft) if code < FIRST_NODE else start + (code & LENGTH_MASK)
    return 0


def write_character(
    source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t, draft: Buffer
) -> cython.Py_ssize_t:
    """Write one character, or one reference such as `&eacute;`."""
    if source.chars[start] == "&":
        limit: cython.Py_ssize_t = min(end, start + _LONGEST_WORD)
        position: cython.Py_ssize_t = start + 1
        while position < limit and (source.chars[position] == "#" or _is_alphanumeric(source.chars[position])):
            position += 1
        if position < limit and source.chars[position] == ";":
            for char in _decoded(source.text(start, position + 1)):
                _write_visible(char, draft)
            return position + 1
    _write_visible(source.chars[start], draft)
    return start + 1


@cython.cfunc
def _decoded(reference: str) -> str:
    return html.unescape(reference) if reference[1] == "#" else html.entities.html5.get(reference[1:], reference)


@cython.cfunc
def _write_visible(char: cython.Py_UCS4, draft: Buffer) -> cython.int:
    code: cython.uint = char
    kind: cython.uchar = _CLASSES[code] if code < 0x10000 else _TEXT
    if kind == _SPACE or char == "\n":
        draft.add(" ")
    elif kind != _INVISIBLE:
        draft.add(char)
    return 0


@cython.cfunc
@cython.exceptval(check=False)
def _is_alphanumeric(char: cython.Py_UCS4) -> cython.bint:
    return "a" <= char <= "z" or "A" <= char <= "Z" or "0" <= char <= "9"


@cython.cfunc
def _is_letter(char: cython.Py_UCS4) -> cython.bint:
    return char < FIRST_MARK and char.isalpha()


def write_html_tag(
    source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t, draft: Buffer
) -> cython.Py_ssize_t:
    """Write what a tag does to the text. A `<` that starts no known tag is text."""
    mark = _HTML_TAGS.get(tag_name(source, start + 1 + source.has("</", start, end), end))
    position: cython.Py_ssize_t = start + 1
    while mark is not None and position < end and source.chars[position] != "<":
        code: cython.uint = source.chars[position]
        if source.chars[position] == ">":
            if mark:
                draft.add(cython.cast(cython.uint, mark))
            if source.has("<blockquote", start, end):
                draft.add(QUOTATION)
            return position + 1
        position += 1 if code < FIRST_NODE else code & LENGTH_MASK
    draft.add("<")
    return start + 1


def address_end(source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Where the address of an external link ends, or `start` if there is none."""
    position: cython.Py_ssize_t = start
    while position < min(end, start + 9) and source.chars[position] < FIRST_NODE:
        position += 1
    if not source.text(start, position).lower().startswith(_SCHEMES):
        return start
    position = start
    while position < end and source.chars[position] not in ' \t\r\n\xa0\u3000[]<"':
        code: cython.uint = source.chars[position]
        position += 1 if code < FIRST_NODE else code & LENGTH_MASK
    return min(position, end)


def switch_end(source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Where a switch such as `__NOTOC__` ends, or `start` if there is none."""
    if source.has("__", start, end):
        position: cython.Py_ssize_t
        for position in range(start + 2, min(end, start + _LONGEST_WORD)):
            char: cython.Py_UCS4 = source.chars[position]
            if source.has("__", position, end):
                return position + 2 if position > start + 3 else start
            if char >= FIRST_NODE or char.islower() or not (char.isalpha() or char == "_"):
                break
    return start


def restore_apostrophe(draft: Buffer, start: cython.Py_ssize_t) -> cython.int:
    """In a line with an odd number of both italic and bold marks, one bold mark is an apostrophe and an italic mark.

    MediaWiki takes the first after a word of one letter, or else after a longer word, or else after a space.
    One inside a word goes before all those here, since it is what the author meant.
    """
    best: cython.Py_ssize_t = -1
    best_rank: cython.int = 0
    position: cython.Py_ssize_t
    for position in range(start, draft.length):
        if draft.chars[position] == BOLD:
            rank: cython.int = 2
            if position > start and draft.chars[position - 1] == " ":
                rank = 1
            elif position > start + 1 and draft.chars[position - 2] == " " and draft.chars[position - 1] < FIRST_MARK:
                rank = 3
            if start < position < draft.length - 1 and _is_letter(draft.chars[position + 1]):
                rank += 2 * _is_letter(draft.chars[position - 1])
            if rank > best_rank:
                best, best_rank = position, rank
    if best >= 0:
        draft.chars[best] = "'"
    return 0


def shown_variant(
    source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> tuple[cython.Py_ssize_t, cython.Py_ssize_t]:
    """The part of the inside of `-{...}-` that is shown. Of several variants it is the first."""
    pipe: cython.Py_ssize_t = source.find("|", start, end)
    if pipe < end:
        flags = {flag.strip() for flag in (source.plain_text(start, pipe) or "").split(";")}
        if flags & {"H", "T", "-"}:
            return end, end
        start = pipe + 1
        if "R" in flags:
            return start, end
    colon: cython.Py_ssize_t = source.find(":", start, end)
    if colon < min(end, start + _LONGEST_WORD) and _VARIANT.fullmatch(source.plain_text(start, colon) or ""):
        return source.skip_blanks(colon + 1, end), source.find(";", colon, end)
    return start, end
