"""Finding the columns and the rows in a mysqldump file, however it lays out its lines."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from wikinym.errors import WikinymError
from wikinym.files.reading import damaged
from wikinym.sources.chunks import read_chunks
from wikinym.sources.sql.rows import RowScanner

_LONGEST_ROW_BYTES = 32 << 20
_LONGEST_PREAMBLE_BYTES = 1 << 20
_CREATE = re.compile(rb"CREATE TABLE[^(]*\((?P<definitions>.*?)\)[^();]*;", re.IGNORECASE | re.DOTALL)
_COLUMN = re.compile(rb"(?:^|,)\s*`(\w+)`\s+\w")
_STATEMENT = re.compile(rb"--[^\n]*\n|\b(?P<insert>INSERT|REPLACE)\s[^;]*?\bVALUES?(?=[\s(])", re.IGNORECASE)
_COLUMN_LIST = re.compile(rb"\(([^)]*)\)")
_UNREAD_ROWS = re.compile(rb"\b(?:INSERT|REPLACE|VALUES)\b|^\s*\(\d", re.IGNORECASE | re.MULTILINE)


def read_columns(path: Path, names: Collection[str]) -> Iterator[pa.RecordBatch]:
    """The columns of these names that the table has, as bytes. NULL is empty. A table without rows gives one batch."""
    chunks = read_chunks(path)
    text = b""
    while not (create := _CREATE.search(text)):
        if len(text) > _LONGEST_PREAMBLE_BYTES or not (chunk := next(chunks, b"")):
            raise WikinymError(f"{path} is not an SQL dump in UTF-8: it has no CREATE TABLE statement at its start.")
        text += chunk
    columns = [name.decode() for name in _COLUMN.findall(create["definitions"])]
    kept = [name for name in columns if name in names]
    if not kept:
        raise WikinymError(f"{path} has none of the columns {', '.join(names)}.")
    has_signature = re.search(rb"^-- (?:MySQL|MariaDB) dump", text[: create.start()], re.MULTILINE)
    text, in_rows = text[create.end() :], False
    while True:
        scanner = RowScanner(text, bytes(name in names for name in columns))
        try:
            position, in_rows = _scan(scanner, text, in_rows, columns)
        except ValueError as error:
            raise WikinymError(f"{path} cannot be read as an SQL dump: {error}.") from error
        yield _batch(scanner, kept)
        text = text[position:]
        if len(text) > _LONGEST_ROW_BYTES:
            raise damaged(path, f"no row ends within {_LONGEST_ROW_BYTES >> 20} MB")
        if not (chunk := next(chunks, b"")):
            break
        text += chunk
    if in_rows or _has_rows(text):
        raise damaged(path, "its last statement is not complete")
    if has_signature and b"-- Dump completed" not in text:
        raise damaged(path, "it does not end with 'Dump completed'")


def _scan(scanner: RowScanner, text: bytes, in_rows: bool, columns: list[str]) -> tuple[int, bool]:
    """Read all the whole rows. Gives the start of what is left, and whether that is inside an INSERT statement."""
    position = 0
    while True:
        if in_rows:
            position, ended = scanner.scan(position)
            if not ended:
                return position, True
        insert = next((match for match in _STATEMENT.finditer(text, position) if match["insert"]), None)
        if insert is None:
            return position, False
        if _has_rows(text[position : insert.start()]):
            raise ValueError("it has rows outside an INSERT ... VALUES statement")
        listed = _COLUMN_LIST.search(insert[0])
        if listed and re.findall(r"\w+", listed[1].decode(errors="replace")) != columns:
            raise ValueError("an INSERT statement lists other columns than CREATE TABLE")
        position, in_rows = insert.end(), True


def _has_rows(text: bytes) -> bool:
    return bool(_UNREAD_ROWS.search(re.sub(rb"--[^\n]*", b"", text)))


def _batch(scanner: RowScanner, names: list[str]) -> pa.RecordBatch:
    buffers = [None, pa.py_buffer(scanner.offsets), pa.py_buffer(scanner.values)]
    values = pa.Array.from_buffers(pa.binary(), scanner.count, buffers)
    return pa.record_batch(
        {name: values.take(np.arange(index, scanner.count, len(names))) for index, name in enumerate(names)}
    )
