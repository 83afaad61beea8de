"""The stage `sql`: the SQL tables beside the dump, made ready for the later stages to query."""

from functools import partial

import duckdb
import numpy as np
import pyarrow.parquet as pq

from wikinym.building.build import Build
from wikinym.building.extract.conversion import Conversion, convert_small
from wikinym.building.scratch import DISAMBIGUATION_IDS, SQL_TABLES
from wikinym.files.atomic import atomic
from wikinym.kb.sql import parquet
from wikinym.sources.sql import TABLES, read_table


def read_sql_tables(build: Build) -> None:
    folder = build.scratch / SQL_TABLES
    conversions = []
    for name, table in TABLES.items():
        conversion = Conversion(folder / f"{name}.parquet", table.schema)
        if path := build.files.tables.get(name):
            conversion.source, conversion.read = path, partial(read_table, name, path)
        conversions.append(conversion)
    # The largest first, so that the others fit in beside it.
    conversions.sort(key=lambda conversion: -conversion.source.stat().st_size if conversion.source else 0)
    build.runner.run(convert_small(conversions), "Reading the SQL tables")
    if build.files.tables:
        rows = {name: pq.read_metadata(folder / f"{name}.parquet").num_rows for name in sorted(build.files.tables)}
        build.report("sql_rows", rows)

    with pq.ParquetFile(folder / "page_props.parquet") as file:
        ids = [rows["page_id"].filter(rows["disambiguation"]).to_numpy() for rows in file.iter_batches()]
    with atomic(build.scratch / DISAMBIGUATION_IDS) as path:
        path.write_bytes(np.sort(np.concatenate([np.zeros(0, np.int64), *ids])).data)


def add_sql_views(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    """Add `sql_page_props` and the like, empty where a table is missing, and `page_titles`: the title of each id."""
    for name in TABLES:
        database.execute(f"CREATE VIEW sql_{name} AS FROM {parquet(build.scratch / SQL_TABLES / f'{name}.parquet')}")
    database.execute("""
        CREATE VIEW xml_titles AS
        SELECT page_id, 0 AS namespace, title, false AS is_redirect FROM articles
        UNION ALL SELECT page_id, namespace, title, redirect IS NOT NULL FROM pages;

        -- The files of a run are made days apart. Where they differ, the XML is right.
        CREATE VIEW page_titles AS
        FROM xml_titles UNION ALL FROM sql_page ANTI JOIN xml_titles USING (page_id)""")
