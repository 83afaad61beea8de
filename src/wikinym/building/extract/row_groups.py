"""Writing rows to a Parquet file as they come."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow.parquet as pq

from wikinym.building.extract.columns import Rows
from wikinym.files.atomic import atomic


class RowGroups:
    """Writes the rows as a group whenever they have grown to a size."""

    def __init__(self, rows: Rows, writer: pq.ParquetWriter, group_size: int) -> None:
        self.rows, self._writer, self._group_size = rows, writer, group_size
        self._size = 0

    def grow(self, size: int) -> None:
        self._size += size
        if self._size >= self._group_size:
            self.write()

    def write(self) -> None:
        if length := len(self.rows):
            self._writer.write_batch(self.rows.take(), length)
        self._size = 0


@contextmanager
def row_groups(rows: Rows, path: Path, group_size: int) -> Iterator[RowGroups]:
    # The fastest level of zstd saves a twelfth of the space, and takes half as long again.
    options = {"compression": "lz4", "use_dictionary": False, "write_statistics": False}
    with atomic(path, one_of_many=True) as temporary, pq.ParquetWriter(temporary, rows.schema, **options) as file:
        groups = RowGroups(rows, file, group_size)
        yield groups
        groups.write()
