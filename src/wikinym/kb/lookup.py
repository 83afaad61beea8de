# cython: language_level=3
"""Mapped tables from row to string, from string to row, and from row to rows."""

from collections.abc import Sequence
from typing import Any

import cython
from cython.cimports.cpython.unicode import PyUnicode_DecodeUTF8
from cython.cimports.libc.stdint import int64_t, uint8_t, uint32_t, uint64_t
from cython.cimports.wikinym.text.hashing import AHEAD, home_slot, mix, prefetch, probe_from

# A slot holds the two halves of a string's hash, and its row plus one.
SLOT_WIDTH = 3


class StringTable:
    def __init__(self, offsets: Any, content: Any) -> None:
        self.offsets = offsets
        self.content = content

    def __len__(self) -> int:
        return self.offsets.shape[0] - 1

    def __getitem__(self, row: cython.Py_ssize_t) -> str:
        if not 0 <= row < self.offsets.shape[0] - 1:
            raise IndexError(row)
        return self.get(row)

    def get(self, row: cython.Py_ssize_t) -> str:
        length: cython.Py_ssize_t = self.offsets[row + 1] - self.offsets[row]
        if length == 0:
            return ""
        start = cython.cast(cython.p_char, cython.address(self.content[self.offsets[row]]))
        return PyUnicode_DecodeUTF8(start, length, cython.NULL)


class Groups:
    """For each row, a run of numbers."""

    def __init__(self, offsets: Any, members: Any) -> None:
        self.offsets = offsets
        self.members = members
        self.view = members

    def __getitem__(self, row: cython.Py_ssize_t) -> Sequence[int]:
        if not 0 <= row < self.offsets.shape[0] - 1:
            raise IndexError(row)
        return self.view[self.offsets[row] : self.offsets[row + 1]]


class Lookup:
    """Strings are told apart by a 64-bit hash alone, so the table does not hold them."""

    def __init__(self, slots: Any) -> None:
        self.slots = slots

    def find(self, key: uint64_t) -> cython.int:
        position: cython.Py_ssize_t = _position(cython.address(self.slots[0]), self.slots.shape[0] // 3, key)
        return cython.cast(cython.int, self.slots[position + 2]) - 1

    def get(self, string: str) -> int | None:
        encoded: bytes = string.encode("utf-8", "surrogatepass")
        row: cython.int = self.find(hash_bytes(encoded, len(encoded)))
        return row if row >= 0 else None

    def get_all(self, strings: Any) -> Any:
        """The row of each string of an Arrow array, or -1, as a NumPy array."""
        hashes = _hash_strings(strings)
        found = hashes.astype("int32")
        keys: uint64_t[::1] = hashes
        rows: cython.int[::1] = found
        index: cython.Py_ssize_t
        for index in range(keys.shape[0]):
            coming: uint64_t = keys[min(index + AHEAD, keys.shape[0] - 1)]
            prefetch(cython.address(self.slots[3 * home_slot(coming, self.slots.shape[0] // 3)]))
            rows[index] = self.find(keys[index])
        return found


def hash_bytes(content: cython.pointer[cython.const[uint8_t]], length: cython.Py_ssize_t) -> uint64_t:
    key: uint64_t = length
    part: uint64_t = 0
    index: cython.Py_ssize_t
    for index in range(length):
        part = part << 8 | content[index]
        if index & 7 == 7:
            key, part = mix(key, part), 0
    return mix(key, part)


def _position(slots: cython.pointer[cython.const[uint32_t]], size: uint64_t, key: uint64_t) -> cython.Py_ssize_t:
    """Where the key's slot starts, or the free one that it would take."""
    return 3 * probe_from(home_slot(key, size), slots, size, 12, ~cython.cast(uint64_t, 0), key << 32 | key >> 32)


def string_buffers(strings: Any) -> tuple[Any, Any]:
    """The offsets and bytes of an Arrow string array, as NumPy arrays. Nulls are empty."""
    import numpy as np
    import pyarrow as pa

    if isinstance(strings, pa.ChunkedArray):
        strings = strings.cast(pa.large_string()).combine_chunks()
    strings = strings.cast(pa.large_string())
    if strings.null_count:
        strings = strings.fill_null("")
    _, offsets, content = strings.buffers()
    if not len(strings):
        return np.zeros(1, np.int64), np.zeros(1, np.uint8)
    offsets = np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset)
    return offsets, np.frombuffer(content or b"\0", np.uint8)


def _hash_strings(strings: Any) -> Any:
    offset_array, content_array = string_buffers(strings)
    hashes = offset_array[1:].astype("uint64")
    offsets = cython.declare(cython.const[int64_t][::1], offset_array)
    content = cython.declare(cython.const[uint8_t][::1], content_array)
    keys: uint64_t[::1] = hashes
    index: cython.Py_ssize_t
    for index in range(keys.shape[0]):
        keys[index] = hash_bytes(cython.address(content[0]) + offsets[index], offsets[index + 1] - offsets[index])
    return hashes


def insert_strings(table: Any, strings: Any, row_array: Any) -> None:
    slots: uint32_t[::1] = table
    rows = cython.declare(cython.const[cython.int][::1], row_array)
    keys: uint64_t[::1] = _hash_strings(strings)
    index: cython.Py_ssize_t
    for index in range(keys.shape[0]):
        position: cython.Py_ssize_t = _position(cython.address(slots[0]), slots.shape[0] // 3, keys[index])
        if slots[position + 2] == 0:
            slots[position] = keys[index] >> 32
            slots[position + 1] = cython.cast(uint32_t, keys[index])
            slots[position + 2] = rows[index] + 1
