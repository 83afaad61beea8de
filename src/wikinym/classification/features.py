# cython: language_level=3
"""Hashed features of a title, of a page, and of the place where a link stands.

A feature is a row of the classifier's weights. Each function returns the offsets and values of an Arrow list array.
"""

from typing import Any

import cython
import numpy as np

FEATURE_BITS = 20
# A link's first two features stand for its neighbours. The class of the neighbour is added to each before use.
FEATURE_COUNT = (1 << FEATURE_BITS) + 8
WORD_CASE_SLOTS = 1 << 23

_SHIFT = cython.declare(cython.int, 32 - FEATURE_BITS)
_WORD_CASE_MASK = cython.declare(cython.uint, WORD_CASE_SLOTS - 1)
_MOST_TOKENS = cython.declare(cython.int, 48)
_MOST_GAP = cython.declare(cython.int, 12)

# Token shapes. Any other token is its own shape.
_LOWER = cython.declare(cython.uint, 1)
_CAPITALISED = cython.declare(cython.uint, 2)
_UPPER = cython.declare(cython.uint, 3)
_INITIAL = cython.declare(cython.uint, 4)
_NUMBER = cython.declare(cython.uint, 5)
_YEAR = cython.declare(cython.uint, 6)
_MIXED = cython.declare(cython.uint, 7)
_ATTACHED = cython.declare(cython.uint, 8)
_CASELESS = cython.declare(cython.uint, 9)

# How an anchor relates to its target's title.
_SAME = cython.declare(cython.uint, 1)
_INFLECTED = cython.declare(cython.uint, 2)
_BEFORE_COMMA = cython.declare(cython.uint, 3)
_START = cython.declare(cython.uint, 4)
_END = cython.declare(cython.uint, 5)
_UNRELATED = cython.declare(cython.uint, 6)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _mix(first: cython.uint, second: cython.uint) -> cython.uint:
    mixed: cython.uint = (first * cython.cast(cython.uint, 0x01000193) + second + 1) * cython.cast(
        cython.uint, 0x2C1B3C6D
    )
    return mixed ^ (mixed >> 15)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _stands_alone(character: cython.Py_UCS4) -> cython.bint:
    """Whether it is of a script that has no spaces between words: Thai to Myanmar, Khmer, kana or Han."""
    code: cython.uint = ord(character)
    return 0x0E00 <= code < 0x10A0 or 0x1780 <= code < 0x1800 or 0x2E80 <= code < 0xA000


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _joins(character: cython.Py_UCS4) -> cython.bint:
    """Whether it is part of a word. Accents and Indic vowel signs are, though they are not letters."""
    code: cython.uint = ord(character)
    if code < 0x80:
        return 0x61 <= code | 0x20 <= 0x7A or 0x30 <= code <= 0x39
    return 0x0300 <= code < 0x0370 or 0x0900 <= code < 0x0E00 or (character.isalnum() and not _stands_alone(character))


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _folded(character: cython.Py_UCS4) -> cython.uint:
    """In lower case, and with all digits alike."""
    code: cython.uint = ord(character)
    if code < 0x80:
        return code | 0x20 if 0x41 <= code <= 0x5A else 0x30 if 0x30 <= code <= 0x39 else code
    lower: cython.Py_UCS4 = character.lower()[0] if character.isupper() else character
    return ord(lower)


@cython.cfunc
def _hash(text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.uint:
    value: cython.uint = 0
    position: cython.Py_ssize_t
    for position in range(start, end):
        value = value * 1000003 + _folded(text[position])
    return _mix(value, 0)


@cython.cfunc
def _shape(text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.uint:
    first: cython.Py_UCS4 = text[start]
    last: cython.Py_UCS4 = text[end - 1]
    if first.isdigit():
        return _MIXED if not last.isdigit() else _YEAR if end - start == 4 else _NUMBER
    if first.isupper():
        return (
            _INITIAL if end - start == 1 else _UPPER if last.isupper() else _MIXED if last.isdigit() else _CAPITALISED
        )
    if first.islower():
        # The "il" of "Kim Jong-il" and the "com" of "Amazon.com" are no words in lower case.
        return _ATTACHED if start and text[start - 1] in "-.'" else _LOWER
    return _CASELESS if first.isalpha() else ord(first)


@cython.cfunc
def _token_end(text: str, start: cython.Py_ssize_t, limit: cython.Py_ssize_t) -> cython.Py_ssize_t:
    end: cython.Py_ssize_t = start + 1
    if _joins(text[start]):
        while end < limit and _joins(text[end]):
            end += 1
    return end


@cython.cfunc
def _token_start(text: str, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
    start: cython.Py_ssize_t = end - 1
    if _joins(text[start]):
        while start > 0 and _joins(text[start - 1]):
            start -= 1
    return start


@cython.cfunc
def _qualifier_start(title: str) -> cython.Py_ssize_t:
    """Where " (film)" starts in a title that ends so, or else the title's length."""
    position: cython.Py_ssize_t = len(title) - 1
    if position > 0 and title[position] == ")":
        while position > 1:
            position -= 1
            if title[position] == "(" and title[position - 1] == " ":
                return position - 1
    return len(title)


@cython.cfunc
def _relation(text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t, title: str) -> cython.uint:
    length: cython.Py_ssize_t = _qualifier_start(title)
    shorter: cython.Py_ssize_t = min(length, end - start)
    shared: cython.Py_ssize_t = 0
    while shared < shorter and (
        text[start + shared] == title[shared] or _folded(text[start + shared]) == _folded(title[shared])
    ):
        shared += 1
    if shared == end - start:
        if shared == length:
            return _SAME
        if title[shared] == "," or title[shared] == " ":
            return _BEFORE_COMMA if title[shared] == "," else _START
    if shared >= min(4, length - 1) and abs(end - start - length) <= 2 + length // 8:
        return _INFLECTED
    if end - start < length and _hash(text, start, end) == _hash(title, length - (end - start), length):
        return _END
    return _UNRELATED


@cython.cfunc
def _anchor_case(text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.uint:
    """_CAPITALISED if the first and last words are, _INITIAL if only the first is, and _MIXED if only a later one."""
    first: cython.Py_UCS4 = text[start]
    last: cython.Py_UCS4
    position: cython.Py_ssize_t = end - 1
    if first.isupper():
        while position > start and text[position - 1] != " ":
            position -= 1
        last = text[position]
        return _INITIAL if last.islower() else _CAPITALISED
    for position in range(start + 1, end):
        last = text[position]
        if last.isupper():
            return _MIXED
    return _LOWER if first.islower() else _CASELESS


@cython.final
@cython.cclass
class _Tokens:
    """The first tokens of a stretch of text."""

    count: cython.int
    starts: cython.Py_ssize_t[48]  # type: ignore[valid-type]
    ends: cython.Py_ssize_t[48]  # type: ignore[valid-type]
    words: cython.uint[48]  # type: ignore[valid-type]
    shapes: cython.uint[48]  # type: ignore[valid-type]

    @cython.cfunc
    def read(self, text: str, start: cython.Py_ssize_t, limit: cython.Py_ssize_t) -> cython.void:
        end: cython.Py_ssize_t
        self.count = 0
        while start < limit and self.count < _MOST_TOKENS:
            if text[start] == " ":
                start += 1
                continue
            end = _token_end(text, start, limit)
            self.starts[self.count] = start
            self.ends[self.count] = end
            self.words[self.count] = _hash(text, start, end)
            self.shapes[self.count] = _shape(text, start, end)
            self.count += 1
            start = end


@cython.final
@cython.cclass
class _Rows:
    """A growing list array of features."""

    offsets: cython.int[::1]
    values: cython.int[::1]
    rows: cython.Py_ssize_t
    size: cython.Py_ssize_t

    def __init__(self, row_count: int) -> None:
        self.offsets = np.zeros(row_count + 1, np.int32)
        self.values = np.empty(16 * row_count + 16, np.int32)
        self.rows = self.size = 0

    @cython.cfunc
    def add(self, kind: cython.uint, value: cython.uint) -> cython.void:
        if self.size == self.values.shape[0]:
            self.values = np.resize(self.values, 2 * self.size)
        self.values[self.size] = _mix(value, kind) >> _SHIFT
        self.size += 1

    @cython.cfunc
    def end_row(self) -> cython.void:
        self.rows += 1
        self.offsets[self.rows] = self.size

    def arrays(self) -> tuple[Any, Any]:
        return np.asarray(self.offsets), np.asarray(self.values)[: self.size]


def word_slots(words: list[str]) -> Any:
    """Where each word, in any case, has its place in a table of WORD_CASE_SLOTS."""
    slots: cython.int[::1] = np.empty(len(words), np.int32)
    row: cython.Py_ssize_t
    for row in range(len(words)):
        slots[row] = _hash(words[row], 0, len(words[row])) & _WORD_CASE_MASK
    return np.asarray(slots)


def title_features(titles: list[str], word_cases: cython.const[cython.uchar][::1]) -> tuple[Any, Any]:
    """`word_cases` grades each word, at its slot, by how it is written in running text."""
    rows: _Rows = _Rows(len(titles))
    tokens: _Tokens = _Tokens()
    title: str
    length: cython.Py_ssize_t
    index: cython.int
    for title in titles:
        length = _qualifier_start(title)
        tokens.read(title, 0, length)
        if tokens.count:
            _add_title_words(rows, tokens)
            _add_title_spelling(rows, tokens, title, word_cases)
        tokens.read(title, length + 2, len(title) - 1)
        if tokens.count:
            for index in range(tokens.count):
                rows.add(1, tokens.words[index])
            rows.add(2, tokens.words[tokens.count - 1])
            rows.add(3, _mix(tokens.shapes[0], tokens.shapes[tokens.count - 1]))
        rows.end_row()
    return rows.arrays()


@cython.cfunc
def _add_title_words(rows: _Rows, tokens: _Tokens) -> cython.void:
    last: cython.int = tokens.count - 1
    index: cython.int
    if last == 0:
        rows.add(10, tokens.words[0])
        return
    rows.add(11, tokens.words[0])
    rows.add(12, _mix(tokens.words[last], tokens.shapes[last]))
    for index in range(tokens.count):
        rows.add(10, tokens.words[index])
        if index and tokens.shapes[index] == _LOWER and index < last:
            # The word before a preposition is the head of "Bank of England".
            rows.add(13, _mix(tokens.words[index - 1], tokens.words[index]))
        if index and tokens.shapes[index] == ord(","):
            rows.add(14, tokens.words[index - 1])
            rows.add(15, tokens.words[last])
    if last > 1:
        rows.add(16, _mix(tokens.words[0], tokens.words[1]))
        rows.add(17, _mix(tokens.words[last - 1], tokens.words[last]))


@cython.cfunc
def _add_title_spelling(
    rows: _Rows, tokens: _Tokens, title: str, word_cases: cython.const[cython.uchar][::1]
) -> cython.void:
    last: cython.int = tokens.count - 1
    size: cython.uint = min(tokens.count, 3)
    shapes: cython.uint = 0
    cases: cython.uint = 0
    index: cython.int
    for index in range(min(tokens.count, 6)):
        shapes = _mix(shapes, tokens.shapes[index])
        if index < 4:
            cases = _mix(_mix(cases, tokens.shapes[index]), word_cases[tokens.words[index] & _WORD_CASE_MASK] >> 2)
    rows.add(20, shapes)
    rows.add(21, cases)
    rows.add(22, _mix(size, word_cases[tokens.words[0] & _WORD_CASE_MASK]))
    rows.add(23, _mix(_mix(size, tokens.shapes[last]), word_cases[tokens.words[last] & _WORD_CASE_MASK]))
    for index in range(2, 5):
        rows.add(24, _mix(last == 0, _hash(title, max(0, tokens.ends[last] - index), tokens.ends[last])))
    rows.add(25, _hash(title, 0, min(3, tokens.ends[last])))
    if last:
        rows.add(26, _hash(title, max(0, tokens.ends[0] - 3), tokens.ends[0]))


def page_features(
    first_sentences: list[str],
    head_nouns: list[str],
    infoboxes: list[str],
    categories: list[list[str]],
    templates: list[list[str]],
) -> tuple[Any, Any]:
    rows: _Rows = _Rows(len(first_sentences))
    tokens: _Tokens = _Tokens()
    name: str
    row: cython.Py_ssize_t
    index: cython.int
    for row in range(len(first_sentences)):
        name = head_nouns[row]
        rows.add(30, _hash(name, 0, len(name)))
        rows.add(31, _hash(name, max(0, len(name) - 4), len(name)))
        name = infoboxes[row]
        rows.add(32, _hash(name, 0, len(name)))
        tokens.read(name, 0, len(name))
        for index in range(tokens.count):
            rows.add(33, tokens.words[index])
        name = first_sentences[row]
        tokens.read(name, 0, len(name))
        for index in range(min(tokens.count, 30)):
            rows.add(34 if index else 35, tokens.words[index])
            if index and tokens.shapes[index - 1] != _CAPITALISED and tokens.shapes[index] != _CAPITALISED:
                rows.add(36, _mix(tokens.words[index - 1], tokens.words[index]))
        for name in categories[row][:20]:
            rows.add(37, _hash(name, 0, len(name)))
            tokens.read(name, 0, len(name))
            for index in range(tokens.count):
                if index == 0 or index == tokens.count - 1 or tokens.shapes[index] != _CAPITALISED:
                    rows.add(38, _mix(tokens.words[index], index == tokens.count - 1))
        for name in templates[row][:20]:
            rows.add(39, _hash(name, 0, len(name)))
        rows.end_row()
    return rows.arrays()


def prose_link_features(
    texts: list[str],
    infoboxes: list[str],
    targets: list[str],
    links: cython.int[:, ::1],
    indefinite_articles: list[str],
) -> tuple[Any, Any, Any]:
    """Features of links in prose, and what the case of each says: above 0 for a name, below 0 for a concept.

    A row of `links` holds: the page, start, end, the end of the link before and the start of the link after (or -1),
    the start of the heading above (or -1), whether the link starts a list item, and whether it is in italics.
    """
    rows: _Rows = _Rows(len(targets))
    verdicts: cython.schar[::1] = np.zeros(len(targets), np.int8)
    articles: set[int] = {_hash(word, 0, len(word)) for word in indefinite_articles}
    before: _Tokens = _Tokens()
    after: _Tokens = _Tokens()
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
        inside: cython.bint = before.shapes[0] <= _CASELESS or before.shapes[0] == ord(",")

        rows.add(40, 1 if is_item else _gap(text, links[row, 3], start))
        rows.add(41, 1 if is_item else _gap(text, end, links[row, 4]))
        rows.add(42, _mix(_mix(relation, case), inside))
        rows.add(43, _mix(links[row, 7], case))
        if relation == _UNRELATED or relation == _INFLECTED:
            rows.add(44, _mix(case, _hash(text, max(start, _token_start(text, end), end - 6), end)))
        # The words around a piped link speak of its anchor, which may be another thing than its target.
        piped: cython.uint = relation == _UNRELATED
        rows.add(45, _mix(piped, before.words[0]))
        rows.add(46, _mix(piped, after.words[0]))
        if not piped:
            rows.add(47, _mix(before.words[0], before.words[1]))
            rows.add(48, _mix(after.words[0], after.words[1]))
            rows.add(49, _mix(before.words[0], after.words[0]))
            rows.add(50, before.words[1])
            rows.add(51, _mix(_mix(before.words[0], before.words[1]), before.words[2]))
        rows.add(52, _mix(_hash(infobox, 0, len(infobox)), before.words[0]))
        if is_item and links[row, 5] >= 0:
            rows.add(53, _hash(text, links[row, 5], text.find("\n", links[row, 5])))
        rows.end_row()

        if relation == _SAME or relation == _INFLECTED:
            weight: cython.int = 2 if relation == _SAME else 1
            if case == _LOWER or (relation == _SAME and articles and before.words[0] in articles):
                verdicts[row] = -weight
            elif case == _CAPITALISED and inside:
                verdicts[row] = weight
    return (*rows.arrays(), np.asarray(verdicts))


@cython.cfunc
def _read_before(tokens: _Tokens, text: str, end: cython.Py_ssize_t) -> cython.void:
    """The three tokens before `end`, nearest first. Beyond the line, each is a line break."""
    index: cython.int
    start: cython.Py_ssize_t
    for index in range(3):
        while end > 0 and text[end - 1] == " ":
            end -= 1
        if end == 0 or text[end - 1] == "\n":
            tokens.words[index] = tokens.shapes[index] = ord("\n")
        else:
            start = _token_start(text, end)
            tokens.words[index] = _hash(text, start, end)
            tokens.shapes[index] = _shape(text, start, end)
            end = start


@cython.cfunc
def _read_after(tokens: _Tokens, text: str, start: cython.Py_ssize_t) -> cython.void:
    index: cython.int
    end: cython.Py_ssize_t
    for index in range(2):
        while start < len(text) and text[start] == " ":
            start += 1
        if start == len(text) or text[start] == "\n":
            tokens.words[index] = ord("\n")
        else:
            end = _token_end(text, start, len(text))
            tokens.words[index] = _hash(text, start, end)
            start = end


@cython.cfunc
def _gap(text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.uint:
    """What stands between two links. All long gaps are alike."""
    return _hash(text, start, end) if 0 <= start <= end <= start + _MOST_GAP else 0


def other_link_features(
    anchors: list[str], targets: list[str], fields: list[str], infoboxes: list[str]
) -> tuple[Any, Any, Any]:
    """The same for links in templates, tables and captions, where only a lower-case anchor tells anything by case."""
    rows: _Rows = _Rows(len(targets))
    verdicts: cython.schar[::1] = np.zeros(len(targets), np.int8)
    row: cython.Py_ssize_t
    for row in range(len(targets)):
        anchor: str = anchors[row]
        field: str = fields[row]
        infobox: str = infoboxes[row]
        relation: cython.uint = _relation(anchor, 0, len(anchor), targets[row]) if anchor else _UNRELATED
        case: cython.uint = _anchor_case(anchor, 0, len(anchor)) if anchor else _CASELESS
        field_hash: cython.uint = _hash(field, 0, len(field))
        rows.add(60, len(field) > 0)
        rows.add(61, len(field) > 0)
        rows.add(62, _mix(relation, case))
        rows.add(63, field_hash)
        rows.add(64, _mix(field_hash, relation))
        rows.add(65, _mix(field_hash, _hash(infobox, 0, len(infobox))))
        rows.add(66, field.startswith("''"))
        rows.end_row()
        if relation == _SAME and case == _LOWER:
            verdicts[row] = -2
    return (*rows.arrays(), np.asarray(verdicts))
