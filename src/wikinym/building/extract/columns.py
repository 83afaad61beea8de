# cython: language_level=3
"""Arrow columns that are filled value by value.

PyArrow converts only whole lists. Keeping a shard's millions of objects alive for it takes longer than parsing them.
"""

from typing import Any

import cython
import pyarrow as pa
from cython.cimports.cpython.unicode import PyUnicode_AsUTF8AndSize
from cython.cimports.libc.stdint import int32_t, uint8_t
from cython.cimports.libc.string import memcpy
from cython.cimports.wikinym.building.extract import columns as kinds
from cython.cimports.wikinym.text.memory import Buffer

_KINDS = {pa.string(): kinds.STRING, pa.int32(): kinds.NUMBER, pa.uint32(): kinds.NUMBER, pa.bool_(): kinds.BOOLEAN}


class Column:
    """Strings, 32-bit numbers, booleans, or lists of one of these."""

    def __init__(self, arrow_type: pa.DataType) -> None:
        self.type = arrow_type
        self.kind = kinds.LIST if pa.types.is_list(arrow_type) else _KINDS[arrow_type]
        if self.kind == kinds.LIST:
            self.members: Column = Column(arrow_type.value_type)
        self.count = self.nulls = self.size = 0
        # `values` holds a 0 and then a word for each row: its number, or where its bytes or members end.
        self.valid, self.values, self.content = Buffer(), Buffer(), Buffer()
        self.values.zeroed(4)

    def add(self, value: Any) -> cython.int:
        if value is None:
            return self._add_null()
        if self.kind == kinds.STRING:
            return self.add_string(value)
        if self.kind == kinds.NUMBER:
            return self.add_number(value)
        if self.kind == kinds.BOOLEAN:
            return self.add_boolean(value)
        members: list[Any] = value
        for member in members:
            self.members.add(member)
        return self._end_row(self.members.count)

    def add_string(self, value: str) -> cython.int:
        length: cython.Py_ssize_t = 0
        encoded: cython.p_const_char = PyUnicode_AsUTF8AndSize(value, cython.address(length))
        memcpy(cython.cast(cython.p_char, self.content.reserve(self.size + length)) + self.size, encoded, length)
        self.size += length
        return self._end_row(self.size)

    def add_number(self, value: cython.longlong) -> cython.int:
        return self._end_row(cython.cast(int32_t, value))

    def add_boolean(self, value: cython.bint) -> cython.int:
        _set_bit(self.content, self.count, value)
        self.size = self.count // 8 + 1
        return self._end_row(0)

    def _add_null(self) -> cython.int:
        if self.kind == kinds.BOOLEAN:
            self.add_boolean(False)
        else:
            self._end_row(self.members.count if self.kind == kinds.LIST else self.size)
        _set_bit(self.valid, self.count - 1, False)
        self.nulls += 1
        return 0

    def _end_row(self, word: int32_t) -> cython.int:
        _set_bit(self.valid, self.count, True)
        self.count += 1
        cython.cast(cython.pointer[int32_t], self.values.reserve(4 * self.count + 4))[self.count] = word
        return 0

    def take(self) -> pa.Array:
        """The values so far. The column is empty afterwards."""
        buffers = [_copied(self.valid, 0, (self.count + 7) // 8) if self.nulls else None]
        if self.kind != kinds.BOOLEAN:
            buffers.append(_copied(self.values, 4 if self.kind == kinds.NUMBER else 0, 4 * self.count + 4))
        if self.kind in (kinds.STRING, kinds.BOOLEAN):
            buffers.append(_copied(self.content, 0, self.size))
        children = [self.members.take()] if self.kind == kinds.LIST else None
        array = pa.Array.from_buffers(self.type, self.count, buffers, self.nulls, children=children)
        self.count = self.nulls = self.size = 0
        return array


class Rows:
    def __init__(self, schema: pa.Schema) -> None:
        self.schema = schema
        self.columns = [Column(field.type) for field in schema]

    def __len__(self) -> int:
        first: Column = self.columns[0]
        return first.count

    def add(self, row: tuple[Any, ...]) -> None:
        """Values beyond the last column are ignored."""
        index: cython.Py_ssize_t
        for index in range(len(self.columns)):
            column: Column = self.columns[index]
            column.add(row[index])

    def take(self) -> pa.RecordBatch:
        """The rows so far. There are none afterwards."""
        arrays = [cython.cast(Column, column).take() for column in self.columns]
        return pa.RecordBatch.from_arrays(arrays, schema=self.schema)


@cython.cfunc
@cython.inline
def _set_bit(bits: Buffer, index: cython.size_t, value: cython.bint) -> cython.int:
    """Bits are set in order, so those after `index` do not matter."""
    byte = cython.cast(cython.pointer[uint8_t], bits.reserve(index // 8 + 1)) + index // 8
    byte[0] = byte[0] & ((1 << index % 8) - 1) | value << index % 8
    return 0


@cython.cfunc
def _copied(memory: Buffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> pa.Buffer:
    return pa.py_buffer(cython.cast(cython.p_char, memory.reserve(end))[start:end])
