# cython: language_level=3
"""What the shape of a line of the source says about it."""

import cython
from cython.cimports.wikinym.wikitext.buffer import Buffer
from cython.cimports.wikinym.wikitext.codes import COMMENT, FIRST_NODE, KIND_SHIFT, LENGTH_MASK, LINK, TEMPLATE

# How many templates in a row are stepped over to see what follows them.
_MOST_SKIPPED = cython.declare(cython.int, 16)


def skip_spaces(source: Buffer, position: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Step over spaces and comments, but stay in the line."""
    while position < end:
        code: cython.uint = source.chars[position]
        if code >> KIND_SHIFT == COMMENT:
            position += code & LENGTH_MASK
        elif source.chars[position] in " \t\r":
            position += 1
        else:
            return position
    return end


def has_construct(source: Buffer, position: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
    while position < end and source.chars[position] < FIRST_NODE:
        position += 1
    return position < end


def is_table_row(source: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
    """Whether a line looks like part of a table, which a template must then have opened."""
    code: cython.uint = source.chars[start]
    if code >> KIND_SHIFT == TEMPLATE:
        line_end: cython.Py_ssize_t = source.find("\n", start, end)
        return source.has("||", source.find("|", start, line_end), line_end)
    return source.chars[start] in "|!"


def term_end(source: Buffer, position: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Where the colon of `;term :definition` stands, or `end`. One in a tag or an address does not count."""
    in_markup: cython.bint = False
    while position < end and source.chars[position] != "\n":
        char: cython.Py_UCS4 = source.chars[position]
        if char == ":" and not in_markup and not source.has("://", position, end):
            return position
        in_markup = char in "<[" or (in_markup and char not in ">]")
        code: cython.uint = char
        position += 1 if code < FIRST_NODE else code & LENGTH_MASK
    return end


def is_in_italics(source: Buffer, position: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
    """Whether a line has no word outside italics, as a hatnote or a motto has."""
    is_italic: cython.bint = False
    has_words: cython.bint = False
    while position < end and source.chars[position] != "\n":
        run: cython.Py_ssize_t = 0
        while position + run < end and source.chars[position + run] == "'":
            run += 1
        is_italic ^= run == 2 or run >= 5
        code: cython.uint = source.chars[position]
        if code >> KIND_SHIFT == LINK or (code < FIRST_NODE and source.chars[position].isalnum()):
            if not is_italic:
                return False
            has_words = True
        position += max(run, 1) if code < FIRST_NODE else code & LENGTH_MASK
    return has_words


def ends_paragraph(source: Buffer, position: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
    """Whether only templates follow in the line, and the next line does not go on with a sentence."""
    _: cython.int
    for _ in range(_MOST_SKIPPED):
        position = skip_spaces(source, position, end)
        if position == end:
            return True
        code: cython.uint = source.chars[position]
        if code >> KIND_SHIFT != TEMPLATE:
            if source.chars[position] != "\n":
                return False
            following: cython.Py_UCS4 = source.chars[position + 1] if position + 1 < end else "\n"
            return following >= FIRST_NODE or not (following.islower() or following in "(,–—")
        position += code & LENGTH_MASK
    return True


def is_framed(source: Buffer, pipe: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
    """Whether a link to a file has a frame or a caption. A picture within a line has a size, and little else."""
    if pipe >= end - 2:
        return False
    while pipe < end - 2:
        after: cython.Py_ssize_t = source.find("|", pipe + 1, end - 2)
        option = (source.plain_text(pipe + 1, after) or "").strip() if after - pipe < 10 else ""
        if option.endswith("px") and len(option.removeprefix("x")) <= len("99px"):
            return False
        pipe = after
    return True
