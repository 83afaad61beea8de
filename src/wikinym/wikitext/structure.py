# cython: language_level=3
"""The first pass: finds where each comment, tag, template and link ends, as MediaWiki's preprocessor does."""

import cython
from cython.cimports.wikinym.wikitext.buffer import Buffer
from cython.cimports.wikinym.wikitext.codes import (
    ASIDE,
    COMMENT,
    CONVERSION,
    FIRST_NODE,
    FORMULA,
    KIND_SHIFT,
    LENGTH_MASK,
    LINK,
    LITERAL,
    OPAQUE,
    PARAMETER,
    POEM,
    TEMPLATE,
)

_TAGS_BY_KIND = {
    ASIDE: "ref references gallery imagemap indicator table",
    LITERAL: "nowiki",
    FORMULA: "math chem ce hiero score source syntaxhighlight",
    OPAQUE: "pre graph timeline charinsert inputbox categorytree section templatestyles templatedata maplink mapframe "
    "page-collection phonos dynamicpagelist rt rp",
    POEM: "poem langconvert",
    COMMENT: "includeonly noinclude onlyinclude",
}
# Each tag's kind, and a bit of its own.
_TAGS = cython.declare(dict, {})
for _kind, _names in _TAGS_BY_KIND.items():
    for _name in _names.split():
        _TAGS[_name] = (_kind, 1 << len(_TAGS))
_LONGEST_TAG = cython.declare(cython.Py_ssize_t, max(map(len, _TAGS)))

# The state of an open construct. From `_BRACES` up, it is the number of braces that are still open.
_IN_LINK = cython.declare(cython.uint, 0)
_IN_LINK_AND_BRACKET = cython.declare(cython.uint, 1)
_BRACES = cython.declare(cython.uint, 2)
_IN_CONVERSION = cython.declare(cython.uint, FIRST_NODE)

_IS_MARKUP = cython.declare(cython.uchar[128], [chr(_code) in "<[]{}" for _code in range(128)])


@cython.final
@cython.cclass
class Structure:
    def __init__(self, source: Buffer, has_converter: bool) -> None:
        self.source = source
        self.has_converter = has_converter
        self.open_starts = Buffer()
        self.open_states = Buffer()
        self.last_node_end = self.last_tag_end = self.unclosed_tags = 0

    def mark(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.int:
        """Mark every closed construct in a stretch of the source. What never closes stays text."""
        floor: cython.Py_ssize_t = self.open_starts.length
        # Searches that failed are remembered, or a page of unclosed tags would take quadratic time.
        outer_tag_end: cython.Py_ssize_t = self.last_tag_end
        outer_unclosed: cython.ulonglong = self.unclosed_tags
        self.last_tag_end = self.unclosed_tags = 0
        self.last_node_end = self.unclosed_tables_end = start

        position: cython.Py_ssize_t = start
        while (position := _next_markup(self.source, position, end)) < end:
            code: cython.uint = self.source.chars[position]
            if code >= FIRST_NODE:
                self.last_node_end = position = position + (code & LENGTH_MASK)
            elif code == ord("<"):
                is_comment: cython.bint = self.source.has("<!--", position, end)
                position = self._comment(position, end) if is_comment else self._tag(position, end)
            elif code in (ord("["), ord("{")):
                position = self._open(position, end, floor)
            elif self.open_starts.length > floor:
                position = self._close(position, end)
            else:
                position += 1

        self.open_starts.length = self.open_states.length = floor
        self.last_tag_end, self.unclosed_tags = outer_tag_end, outer_unclosed
        return 0

    def _open(self, position: cython.Py_ssize_t, end: cython.Py_ssize_t, floor: cython.Py_ssize_t) -> cython.Py_ssize_t:
        bracket: cython.Py_UCS4 = self.source.chars[position]
        after: cython.Py_ssize_t = position + 1
        while after < end and self.source.chars[after] == bracket:
            after += 1
        if after - position >= 2:
            if bracket == "[":
                self._push(after - 2, _IN_LINK)
            else:
                self._push(position, after - position)
        elif bracket == "[":
            top: cython.Py_ssize_t = self.open_states.length - 1
            if top >= floor and self.open_states.chars[top] == _IN_LINK:
                self.open_states.chars[top] = _IN_LINK_AND_BRACKET
        elif self.has_converter and position > self.last_node_end and self.source.chars[position - 1] == "-":
            self._push(position - 1, _IN_CONVERSION)
        return after

    def _close(self, position: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Only the construct that was opened last can close."""
        top: cython.Py_ssize_t = self.open_starts.length - 1
        start: cython.Py_ssize_t = self.open_starts.chars[top]
        state: cython.uint = self.open_states.chars[top]
        bracket: cython.Py_UCS4 = self.source.chars[position]
        run: cython.uint = 1
        while run < 3 and position + run < end and self.source.chars[position + run] == bracket:
            run += 1

        if bracket == "]":
            if state == _IN_LINK_AND_BRACKET and run != 2:
                # This one ends an external link in a caption.
                self.open_states.chars[top] = _IN_LINK
            elif state < _BRACES and run >= 2:
                self._pop()
                return self._node(LINK, start, position + 2)
        elif state == _IN_CONVERSION:
            if self.source.has("}-", position, end):
                self._pop()
                return self._node(CONVERSION, start, position + 2)
        elif state >= _BRACES and run >= 2:
            run = min(run, state)
            self.open_states.chars[top] = state - run
            if state - run < _BRACES:
                self._pop()
            return self._node(PARAMETER if run == 3 else TEMPLATE, start + state - run, position + run)
        return position + 1

    def _push(self, start: cython.Py_ssize_t, state: cython.uint) -> cython.int:
        self.open_starts.add(start)
        return self.open_states.add(state)

    def _pop(self) -> cython.int:
        self.open_starts.length -= 1
        self.open_states.length -= 1
        return 0

    def _node(self, kind: cython.uint, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        self.source.chars[start] = kind << KIND_SHIFT | (end - start)
        self.last_node_end = end
        return end

    def _comment(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        position: cython.Py_ssize_t = self.source.find("-", start + 4, end)
        while position < end and not self.source.has("-->", position, end):
            position = self.source.find("-", position + 1, end)
        return self._node(COMMENT, start, min(position + 3, end))

    def _tag(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        is_closing: cython.bint = self.source.has("</", start, end)
        name = tag_name(self.source, start + 1 + is_closing, end)
        known = _TAGS.get(name)
        if known is None:
            return start + 1
        kind: cython.uint = known[0]
        bit: cython.ulonglong = known[1]

        if self.last_tag_end <= start:
            self.last_tag_end = self.source.find(">", start, end)
        if self.last_tag_end == end:
            return start + 1
        body: cython.Py_ssize_t = self.last_tag_end + 1
        if kind == COMMENT and (is_closing or name != "includeonly"):
            return self._node(COMMENT, start, body)
        if is_closing:
            return start + 1
        if self.source.chars[body - 2] == "/":
            return self._node(kind, start, body)

        if name == "table":
            # One that is still open at a heading was never closed, whatever table closes further down.
            if start < self.unclosed_tables_end:
                return start + 1
            end = _table_limit(self.source, body, end)
            if self._closing_tag(name, body, end) == end:
                self.unclosed_tables_end = end
                return start + 1
        closing: cython.Py_ssize_t = end if self.unclosed_tags & bit else self._closing_tag(name, body, end)
        if closing == end:
            self.unclosed_tags |= bit
            return self._node(COMMENT, start, end) if kind == COMMENT else start + 1
        after: cython.Py_ssize_t = self.source.find(">", closing, end) + 1
        if kind in (ASIDE, POEM):
            # A tag cannot hold one of its own name, so this goes no deeper than there are names.
            self.mark(body, closing)
        return self._node(kind, start, after)

    def _closing_tag(self, name: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        position: cython.Py_ssize_t = self.source.find("<", start, end)
        while position < end:
            if (
                self.source.has("</", position, end)
                and tag_name(self.source, position + 2, end) == name
                and self.source.has(">", self.source.skip_blanks(position + 2 + len(name), end), end)
            ):
                break
            position = self.source.find("<", position + 1, end)
        return position


@cython.cfunc
@cython.exceptval(check=False)
def _next_markup(source: Buffer, position: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
    while position < end:
        code: cython.uint = source.chars[position]
        if _IS_MARKUP[code] != 0 if code < 128 else code >= FIRST_NODE:
            break
        position += 1
    return position


@cython.cfunc
def _table_limit(source: Buffer, position: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Where the next heading starts or the next table ends, whichever comes first."""
    while position < end and not (source.chars[position] == "\n" and source.has("\n==", position, end)):
        is_closing: cython.bint = source.chars[position] == "<" and source.has("</", position, end)
        if is_closing and tag_name(source, position + 2, end) == "table":
            return min(source.find(">", position, end) + 1, end)
        position += 1
    return position


def tag_name(source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> str:
    """The name of a tag in lower case, or "" if there is none at `start`."""
    has_capitals: cython.bint = False
    position: cython.Py_ssize_t
    for position in range(start, min(end, start + _LONGEST_TAG + 1)):
        char: cython.Py_UCS4 = source.chars[position]
        if char in " \t\r\n/\\>":
            if position == start + 3 and source.has("ref", start, end):
                return "ref"  # Nine tags in ten, so it is worth not making a string.
            return source.text(start, position).lower() if has_capitals else source.text(start, position)
        if "A" <= char <= "Z":
            has_capitals = True
        elif not ("a" <= char <= "z" or "0" <= char <= "9" or char == "-"):
            break
    return ""


def tag_body(
    source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> tuple[cython.Py_ssize_t, cython.Py_ssize_t]:
    """What stands between the opening and the closing tag of a marked construct."""
    body: cython.Py_ssize_t = min(source.find(">", start + 1, end) + 1, end)
    while end > body:
        end -= 1
        if source.chars[end] == "<":
            break
    return body, end
