"""A worker's part of reading the files beside the dump: each becomes Parquet in the scratch folder."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.files.atomic import atomic

_ROW_GROUP_BYTES = 32 << 20
# Less than this is read sooner than a worker starts.
_WORTH_A_WORKER_BYTES = 500_000


@dataclass
class Conversion:
    output: Path
    schema: pa.Schema
    # Without a source and a reader, the output has no rows.
    source: Path | None = None
    read: Callable[[], Iterable[pa.RecordBatch]] = tuple


def convert_small(conversions: list[Conversion]) -> list[Callable[[], None]]:
    """Do the small ones now, and return the others as tasks. What an interrupted build has converted is kept."""
    large: list[Callable[[], None]] = []
    for conversion in conversions:
        if conversion.source and conversion.source.stat().st_size >= _WORTH_A_WORKER_BYTES:
            large.append(partial(_convert, conversion))
        else:
            _convert(conversion)
    return large


def _convert(conversion: Conversion) -> None:
    if conversion.output.exists():
        return
    with (
        atomic(conversion.output) as path,
        pq.ParquetWriter(path, conversion.schema, compression="lz4", use_dictionary=False) as writer,
    ):
        group: list[pa.RecordBatch] = []
        size = 0
        for batch in conversion.read():
            group.append(batch)
            size += batch.nbytes
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        writer.write_table(pa.Table.from_batches(group, conversion.schema))
