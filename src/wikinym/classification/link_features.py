# cython: language_level=3
"""Hashed features of the places where links stand.

A link's first two features stand for the links before and after it, whose classes are added to them before use.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.wikinym.classification.spelling import (
    CAPITALISED,
    CASELESS,
    INITIAL,
    LOWER,
    MIXED,
    FeatureRows,
    Words,
    folded,
    hash_text,
    mix,
    qualifier_start,
    shape_of,
    token_end,
    token_start,
)

# The verdict on an anchor such as "Roman law". It is no sign of a name, but weighs against anchors in lower case.
FIRST_CAPITAL = 100

_MOST_GAP = cython.declare(cython.int, 12)

# How an anchor relates to its target's title.
_SAME = cython.declare(cython.uint, 1)
_INFLECTED = cython.declare(cython.uint, 2)
_BEFORE_COMMA = cython.declare(cython.uint, 3)
_START = cython.declare(cython.uint, 4)
_END = cython.declare(cython.uint, 5)
_UNRELATED = cython.declare(cython.uint, 6)
# Another form of its first word, as in "[[Counties of Wales|county]]".
_FIRST_WORD = cython.declare(cython.uint, 7)


def prose_link_features(
    texts: list[str],
    infoboxes: list[str],
    targets: list[str],
    links: cython.int[:, ::1],
    preceding_words: dict[str, int],
) -> tuple[Any, ...]:
    """The features of links in prose, what the case of each says, its label in `preceding_words`,
    and the word before it where that may say what it is, as in "the magazine Zenith".

    Case gives more than 0 for a name, and less than 0 for a concept.
    A row of `links` holds: the page, start, end, the end of the link before and the start of the link after (or -1),
    the start of the heading above (or -1), whether the link starts a list item, and whether it is in italics.
    """
    rows: FeatureRows = FeatureRows(len(targets))
    verdicts: cython.schar[::1] = np.zeros(len(targets), np.int8)
    labels: cython.uchar[::1] = np.zeros(len(targets), np.uint8)
    by_word: dict[int, int] = {hash_text(word, 0, len(word)): label for word, label in preceding_words.items()}
    appositions: list[str] = [""] * len(targets)
    before: Words = Words()
    after: Words = Words()
    row: cython.Py_ssize_t
    for row in range(len(targets)):
        text: str = texts[links[row, 0]]
        infobox: str = infoboxes[links[row, 0]]
        start: cython.Py_ssize_t = links[row, 1]
        end: cython.Py_ssize_t = links[row, 2]
        is_item: cython.uint = links[row, 6]
        _read_before(before, text, start)
        _read_after(after, text, end)
        relation: cython.uint = _relation(text, start, end, targets[row])
        case: cython.uint = _anchor_case(text, start, end)
        inside: cython.bint = before.shapes[0] <= CASELESS or before.shapes[0] == ord(",")
        # An elided word, as in "de l'Empire romain", is a word before it like any other.
        inside |= before.shapes[1] == LOWER and text[start - 1] in "'’"

        rows.add(40, 1 if is_item else _gap(text, links[row, 3], start))
        rows.add(41, 1 if is_item else _gap(text, end, links[row, 4]))
        rows.add(42, mix(mix(relation, case), inside))
        rows.add(43, mix(links[row, 7], case))
        if relation in (_UNRELATED, _INFLECTED):
            rows.add(44, mix(case, hash_text(text, max(start, token_start(text, end), end - 6), end)))
            if token_start(text, end) == start:
                # Adjectives are made mostly from places, and have a few endings.
                rows.add(54, mix(mix(relation, case), hash_text(text, max(start, end - 3), end)))
        # The words around a piped link speak of its anchor, which may be another thing than its target.
        piped: cython.uint = relation in (_UNRELATED, _FIRST_WORD)
        rows.add(45, mix(piped, before.words[0]))
        rows.add(46, mix(piped, after.words[0]))
        if not piped:
            rows.add(47, mix(before.words[0], before.words[1]))
            rows.add(48, mix(after.words[0], after.words[1]))
            rows.add(49, mix(before.words[0], after.words[0]))
            rows.add(50, before.words[1])
            rows.add(51, mix(mix(before.words[0], before.words[1]), before.words[2]))
        rows.add(52, mix(hash_text(infobox, 0, len(infobox)), before.words[0]))
        if is_item and links[row, 5] >= 0:
            rows.add(53, hash_text(text, links[row, 5], text.find("\n", links[row, 5])))
        if relation == _SAME and case != LOWER:
            noun: str = _apposition(text, start)
            appositions[row] = noun
            if len(noun) > 3:
                rows.add_noun(noun, 0, len(noun))
        rows.end_row()

        if relation in (_SAME, _INFLECTED):
            weight: cython.int = 2 if relation == _SAME else 1
            if case == LOWER:
                verdicts[row] = -weight
            elif case == CAPITALISED and inside:
                verdicts[row] = weight
            elif case == INITIAL and inside:
                verdicts[row] = FIRST_CAPITAL
        elif relation == _FIRST_WORD and case == LOWER and end - start < targets[row].find(" "):
            verdicts[row] = -1  # one of the kind that the page is about
        if relation == _SAME and by_word and not links[row, 7]:
            labels[row] = by_word.get(before.words[0], 0)
    return (*rows.arrays(), np.asarray(verdicts), np.asarray(labels), appositions)


def other_link_features(
    anchors: list[str], targets: list[str], fields: list[str], infoboxes: list[str]
) -> tuple[Any, ...]:
    """Features and case for links in templates, tables and captions, where only a lower-case anchor tells anything."""
    rows: FeatureRows = FeatureRows(len(targets))
    verdicts: cython.schar[::1] = np.zeros(len(targets), np.int8)
    row: cython.Py_ssize_t
    for row in range(len(targets)):
        anchor: str = anchors[row]
        field: str = fields[row]
        infobox: str = infoboxes[row]
        relation: cython.uint = _relation(anchor, 0, len(anchor), targets[row]) if anchor else _UNRELATED
        case: cython.uint = _anchor_case(anchor, 0, len(anchor)) if anchor else CASELESS
        field_hash: cython.uint = hash_text(field, 0, len(field))
        rows.add(60, len(field) > 0)
        rows.add(61, len(field) > 0)
        rows.add(62, mix(relation, case))
        rows.add(63, field_hash)
        rows.add(64, mix(field_hash, relation))
        rows.add(65, mix(field_hash, hash_text(infobox, 0, len(infobox))))
        rows.add(66, field.startswith("''"))
        rows.end_row()
        if relation == _SAME and case == LOWER:
            verdicts[row] = -2
    return (*rows.arrays(), np.asarray(verdicts))


@cython.cfunc
def _apposition(text: str, start: cython.Py_ssize_t) -> str:
    """The word in lower case before a name, which may be in quotes."""
    end: cython.Py_ssize_t = start - 1
    if end > 0 and text[end] in "«„“":
        end -= 1
    if end <= 0 or text[end] != " ":
        return ""
    start = token_start(text, end)
    return text[start:end] if shape_of(text, start, end) == LOWER else ""


@cython.cfunc
def _relation(text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t, title: str) -> cython.uint:
    length: cython.Py_ssize_t = qualifier_start(title)
    shorter: cython.Py_ssize_t = min(length, end - start)
    shared: cython.Py_ssize_t = 0
    while shared < shorter and folded(ord(text[start + shared])) == folded(ord(title[shared])):
        shared += 1
    if shared == end - start:
        if shared == length:
            return _SAME
        if title[shared] == "," or title[shared] == " ":
            return _BEFORE_COMMA if title[shared] == "," else _START
    if shared >= min(4, length - 1) and abs(end - start - length) <= 2 + length // 8:
        return _INFLECTED
    if end - start < length and hash_text(text, start, end) == hash_text(title, length - (end - start), length):
        return _END
    word: cython.Py_ssize_t = token_end(title, 0, length)
    if word < length and shared >= max(4, word - 3, end - start - 3):
        return _FIRST_WORD
    return _UNRELATED


@cython.cfunc
def _anchor_case(text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.uint:
    """CAPITALISED if the first and last words are, INITIAL if only the first, MIXED for later capitals or digits."""
    first: cython.Py_UCS4 = text[start]
    last: cython.Py_UCS4
    position: cython.Py_ssize_t = end - 1
    if first.isupper():
        while position > start and text[position - 1] != " ":
            position -= 1
        last = text[position]
        return INITIAL if last.islower() else CAPITALISED
    for position in range(start + 1, end):
        last = text[position]
        if last.isupper() or last.isdigit():
            return MIXED
    return LOWER if first.islower() else CASELESS


@cython.cfunc
def _read_before(tokens: Words, text: str, end: cython.Py_ssize_t) -> cython.void:
    """The three tokens before `end`, nearest first. Beyond the line, each is a line break."""
    index: cython.int
    start: cython.Py_ssize_t
    for index in range(3):
        while end > 0 and text[end - 1] == " ":
            end -= 1
        if end == 0 or text[end - 1] == "\n":
            tokens.words[index] = tokens.shapes[index] = ord("\n")
        else:
            start = token_start(text, end)
            tokens.words[index] = hash_text(text, start, end)
            tokens.shapes[index] = shape_of(text, start, end)
            end = start


@cython.cfunc
def _read_after(tokens: Words, text: str, start: cython.Py_ssize_t) -> cython.void:
    index: cython.int
    end: cython.Py_ssize_t
    for index in range(2):
        while start < len(text) and text[start] == " ":
            start += 1
        if start == len(text) or text[start] == "\n":
            tokens.words[index] = ord("\n")
        else:
            end = token_end(text, start, len(text))
            tokens.words[index] = hash_text(text, start, end)
            start = end


@cython.cfunc
def _gap(text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.uint:
    """What stands between two links. All long gaps are alike."""
    return hash_text(text, start, end) if 0 <= start <= end <= start + _MOST_GAP else 0
