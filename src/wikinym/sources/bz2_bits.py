# cython: language_level=3
"""The bit-level work on bz2 files, whose blocks do not start on byte boundaries."""

import cython

BLOCK_MARKER = 0x314159265359
END_MARKER = 0x177245385090
MARKER_BITS = 48

# Wherever a marker ends in the last byte of a window, it covers the two bytes before: few pairs can stand there.
_MARKER_PAIRS = bytearray(1 << 16)
for _marker in (BLOCK_MARKER, END_MARKER):
    for _shift in range(8):
        _MARKER_PAIRS[(_marker << _shift >> 8) & 0xFFFF] = 1


def find_markers(data: bytes) -> list[tuple[int, bool]]:
    """The bit offset of all that looks like a marker, and whether it is the one that starts a block."""
    view = cython.declare(cython.const[cython.uchar][::1], data)
    pairs = cython.declare(cython.const[cython.uchar][::1], _MARKER_PAIRS)
    block: cython.ulonglong = BLOCK_MARKER
    end: cython.ulonglong = END_MARKER
    window: cython.ulonglong = 0
    candidate: cython.ulonglong
    index: cython.Py_ssize_t
    shift: cython.int
    found = []
    for index in range(len(data)):
        window = window << 8 | view[index]
        if pairs[(window >> 8) & 0xFFFF]:
            for shift in range(7, -1, -1):
                candidate = window >> shift << 16 >> 16
                if candidate in (block, end) and index * 8 - shift >= 40:
                    found.append((index * 8 - shift - 40, candidate == block))
    return found


def shift_left(data: bytes, bits: cython.int) -> bytearray:
    """Drop the first 0 to 7 bits. The result is one byte shorter."""
    source = cython.declare(cython.const[cython.uchar][::1], data)
    shifted = bytearray(len(data) - 1)
    target: cython.uchar[::1] = shifted
    index: cython.Py_ssize_t
    for index in range(len(shifted)):
        target[index] = (source[index] << 8 | source[index + 1]) >> (8 - bits)
    return shifted
