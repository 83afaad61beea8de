# cython: language_level=3
"""Passes over whole arrays, for checking them without NumPy. A row is `width` bytes."""

from typing import Any

import cython
from cython.cimports.libc.stdint import int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy
from cython.cimports.wikinym.text.memory import address_of

_HIGHEST = cython.declare(int64_t, 2**63 - 1)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _number(place: cython.pointer[uint8_t], typecode: cython.Py_UCS4) -> int64_t:
    """Of a "Q", only the lower half."""
    if typecode == "B":
        return place[0]
    if typecode == "H":
        return cython.cast(cython.pointer[uint16_t], place)[0]
    if typecode == "i":
        return cython.cast(cython.pointer[int32_t], place)[0]
    if typecode == "q":
        return cython.cast(cython.pointer[int64_t], place)[0]
    return cython.cast(cython.pointer[uint32_t], place)[0]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_free(slot: cython.pointer[uint8_t]) -> cython.bint:
    head: uint64_t = 0
    memcpy(cython.address(head), slot, 8)
    return head == 0


def extremes(values: Any, width: cython.Py_ssize_t, column: int, mask: int64_t, is_hash_table: bool) -> tuple[int, int]:
    """The least and the greatest number of a column, under a mask. The least is not that of a free slot."""
    rows = cython.cast(cython.pointer[uint8_t], address_of(values))
    offset: cython.Py_ssize_t = column * values.itemsize
    typecode: cython.Py_UCS4 = values.format
    has_free_slots: cython.bint = is_hash_table
    least: int64_t = _HIGHEST
    greatest: int64_t = -_HIGHEST
    row: cython.Py_ssize_t
    for row in range(cython.cast(cython.Py_ssize_t, values.nbytes) // width):
        number: int64_t = _number(rows + row * width + offset, typecode) & mask
        greatest = max(greatest, number)
        least = min(least, _HIGHEST if has_free_slots and _is_free(rows + row * width) else number)
    return least, greatest


def steps(values: Any, width: cython.Py_ssize_t, column: int) -> tuple[int, int]:
    """The least and the greatest rise from one number of a column to the next. No number may be negative."""
    rows = cython.cast(cython.pointer[uint8_t], address_of(values))
    offset: cython.Py_ssize_t = column * values.itemsize
    typecode: cython.Py_UCS4 = values.format
    least: int64_t = _HIGHEST
    greatest: int64_t = 0
    row: cython.Py_ssize_t
    for row in range(1, cython.cast(cython.Py_ssize_t, values.nbytes) // width):
        place: cython.pointer[uint8_t] = rows + row * width + offset
        step: int64_t = _number(place, typecode) - _number(place - width, typecode)
        least, greatest = min(least, step), max(greatest, step)
    return least, greatest


def longest_search(table: Any, width: cython.Py_ssize_t) -> int | None:
    """The most slots of a hash table that lie between two free ones. None if no slot is free."""
    slots = cython.cast(cython.pointer[uint8_t], address_of(table))
    count: cython.Py_ssize_t = table.nbytes // width
    # A search goes on from the last slot to the first.
    run: cython.Py_ssize_t = 0
    while run < count and not _is_free(slots + (count - 1 - run) * width):
        run += 1
    if run == count:
        return None
    longest: cython.Py_ssize_t = 0
    slot: cython.Py_ssize_t
    for slot in range(count):
        run = (run + 1) * (not _is_free(slots + slot * width))
        longest = max(longest, run)
    return longest


def largest_group(values: Any, width: cython.Py_ssize_t, column: int, last_flag: int64_t) -> int | None:
    """The most rows up to one that has the flag. None if the last row lacks it."""
    rows = cython.cast(cython.pointer[uint8_t], address_of(values))
    offset: cython.Py_ssize_t = column * values.itemsize
    typecode: cython.Py_UCS4 = values.format
    run: cython.Py_ssize_t = 0
    largest: cython.Py_ssize_t = 0
    row: cython.Py_ssize_t
    for row in range(cython.cast(cython.Py_ssize_t, values.nbytes) // width):
        largest = max(largest, run + 1)
        run = (run + 1) * (_number(rows + row * width + offset, typecode) & last_flag == 0)
    return None if run else largest


def cuts_a_character(offsets: Any, content: Any) -> bool:
    """Whether an offset, of which none is past the content's end, lies inside a character of UTF-8."""
    places = cython.declare(cython.const[int64_t][::1], offsets)
    text = cython.declare(cython.const[uint8_t][::1], content)
    row: cython.Py_ssize_t
    for row in range(places.shape[0]):  # noqa: SIM110 (a generator is not compiled to a plain loop)
        if places[row] < text.shape[0] and text[places[row]] & 0xC0 == 0x80:
            return True
    return False


def are_within(values: Any, limit: cython.float) -> bool:
    """Whether no float is further from zero than the limit. NaN is."""
    floats = cython.declare(cython.const[cython.float][::1], values)
    within: cython.bint = True
    index: cython.Py_ssize_t
    for index in range(floats.shape[0]):
        within &= -limit <= floats[index] <= limit
    return within
