# cython: language_level=3
"""`<sup>` and `<sub>`, whose text must not simply join the number or name before it."""

import html
import re

import cython
from cython.cimports.wikinym.wikitext.buffer import Buffer
from cython.cimports.wikinym.wikitext.calls import wikitext_of
from cython.cimports.wikinym.wikitext.codes import FIRST_MARK, HOLE, LINK_END, LINK_START, NEWLINE

_LONGEST = cython.declare(cython.Py_ssize_t, 600)
_LONGEST_BASE = cython.declare(cython.Py_ssize_t, 12)
_ELEMENT = re.compile(r"<(su[pb])(?:\s[^<>]*+)?>(.*)</su[pb]\s*>", re.IGNORECASE | re.DOTALL)
_STYLE = re.compile(r"'{2,}|</?(?!ref)[a-z]+\b[^<>]*+>")
_NUMBER = re.compile(r"[0-9+\-−–]+")
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_LOWERED = str.maketrans("0123456789+-−–", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋")
_NOTE = re.compile(r"\[|<ref|[†‡§?]+$|\w?\)$|\(\w{1,2}\)$")
_EXPONENT = re.compile(r"[nxykijπ]$|.*[0-9+−=/]")
_ROMAN_NUMBER = re.compile("[IVXLC]+|[ivx]+")


def write_raised(
    source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t, draft: Buffer
) -> tuple[cython.Py_ssize_t, cython.bint]:
    """Write the element at `start`. Returns where it ends, and whether it was a note that is left out.

    Stays at `start` if what is inside is ordinary wikitext, such as the ending of an ordinal.
    """
    after: cython.Py_ssize_t = _element_end(source, start, min(end, start + _LONGEST))
    element = _ELEMENT.fullmatch(wikitext_of(source, start, after))
    if element is None:
        return start, False
    content = html.unescape(_STYLE.sub("", element[2])).strip()
    base, is_linked = _word_before(draft)
    follows_digit = base[len(base) - 1 :].isdecimal()
    is_number = _NUMBER.fullmatch(content) is not None
    if element[1].lower() == "sub":
        if not (follows_digit and is_number):
            return start, False
        draft.add_text(content.translate(_LOWERED))
        return after, False

    # Units and abbreviations are short, so what is raised after a longer word marks a note.
    is_word = len(base) > 2 and base.isalpha() and not _ROMAN_NUMBER.fullmatch(base)
    is_name = is_word and not base.islower()
    follows_stop = base in (".", ",", ";", ":", '"', "”", "»")
    if is_number:
        is_note = content.isdecimal() and (is_name or follows_stop)
    else:
        is_mark = len(content) <= 2 or content.replace(",", "").replace(" ", "").isdecimal()
        is_note = _NOTE.match(content) is not None or (
            is_mark and (is_word or (follows_stop and not _is_ordinal(draft)))
        )
        is_note |= is_mark and is_linked and len(base) == 2 and base.isalpha() and not _ROMAN_NUMBER.fullmatch(base)
    if is_note:
        draft.add(HOLE)
        return after, True
    if is_number:
        draft.add_text(content.translate(_RAISED))
        return after, False
    if base.isalnum() and (_EXPONENT.match(content) or (follows_digit and "{{" in content)) and not is_word:
        draft.add("^")
    elif is_word:
        draft.add(" ")
    return start, False


@cython.cfunc
def _element_end(source: Buffer, start: cython.Py_ssize_t, limit: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """`start` if it does not close soon, or before another opens."""
    position: cython.Py_ssize_t = source.find("<", start + 1, limit)
    while position < limit and not source.has("<su", position, limit):
        if source.has("</su", position, limit) or source.has("</SU", position, limit):
            position = source.find(">", position, limit)
            return position + 1 if position < limit else start
        position = source.find("<", position + 1, limit)
    return start


@cython.cfunc
def _word_before(draft: Buffer) -> tuple[str, bool]:
    """The letters and digits at the end of the draft, or else its last character, and whether a link ends there."""
    word, is_linked = "", False
    position: cython.Py_ssize_t
    for position in range(draft.length - 1, max(draft.length - _LONGEST_BASE, 0) - 1, -1):
        char: cython.Py_UCS4 = draft.chars[position]
        if char >= NEWLINE or (char == LINK_START and word):
            break
        if char >= FIRST_MARK:
            is_linked |= char == LINK_END and not word
        elif char.isalnum():
            word = char + word
        else:
            return word or char, is_linked
    return word, is_linked


@cython.cfunc
def _is_ordinal(draft: Buffer) -> cython.bint:
    """Whether the draft ends like "1." or "n.", after which some languages raise an ending."""
    position: cython.Py_ssize_t = draft.length - 2
    if position < 0 or draft.chars[position + 1] != "." or draft.chars[position] >= FIRST_MARK:
        return False
    return draft.chars[position].isdecimal() or position == 0 or draft.chars[position - 1] == " "
