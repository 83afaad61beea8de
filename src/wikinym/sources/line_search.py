# cython: language_level=3
"""Finding the lines that hold any of a few markers, in one pass that looks at every third position."""

import cython

_SHORTEST_MARKER = 6


def lines_with(markers: tuple[bytes, ...], text: bytes) -> list[bytes]:
    """Each line with a marker, without its line break. The text ends with one, and markers have 6 bytes or more."""
    # Wherever a marker lies, one of the three 4-byte words in its first 6 bytes starts at a multiple of 3.
    table = cython.declare(cython.uchar[::1], bytearray(1 << 16))
    for marker in markers:
        if len(marker) < _SHORTEST_MARKER:
            raise ValueError(f"the marker {marker!r} is too short")
        for offset in range(3):
            table[_hash(marker, offset)] = 1
    lines = []
    position: cython.Py_ssize_t = 0
    last: cython.Py_ssize_t = len(text) - 4
    while position <= last:
        if table[_hash(text, position)] and _is_near(markers, text, position):
            start = text.rfind(b"\n", 0, position) + 1
            position = text.index(b"\n", position)
            lines.append(text[start:position])
        position += 3
    return lines


@cython.cfunc
@cython.inline
def _hash(text: bytes, position: cython.Py_ssize_t) -> cython.int:
    word: cython.uint = (
        text[position]
        | text[position + 1] << 8
        | text[position + 2] << 16
        | cython.cast(cython.uint, text[position + 3]) << 24
    )
    return cython.cast(cython.ushort, word * cython.cast(cython.uint, 0x1E3779B1) >> 16)


@cython.cfunc
def _is_near(markers: tuple[bytes, ...], text: bytes, position: cython.Py_ssize_t) -> cython.bint:
    """Whether a marker starts at this position or one of the two before."""
    marker: bytes
    start: cython.Py_ssize_t
    for marker in markers:
        for start in range(max(0, position - 2), position + 1):
            if text.startswith(marker, start):
                return True
    return False
