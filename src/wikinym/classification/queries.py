"""Query results that may be larger than memory."""

from collections.abc import Iterator

import duckdb
import pyarrow as pa

_BATCH_ROWS = 500_000


def columns_of(sql: duckdb.DuckDBPyConnection, query: str, *parameters: object) -> Iterator[list[pa.Array]]:
    """The columns of each batch of the result."""
    for batch in sql.sql(query, params=parameters).to_arrow_reader(_BATCH_ROWS):
        yield batch.columns
