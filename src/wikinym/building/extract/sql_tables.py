"""The stage `sql`: the SQL tables beside the dump, made ready for the later stages to query."""

from functools import partial

import duckdb
import pyarrow.parquet as pq

from wikinym.building.build import Build
from wikinym.building.extract.conversion import Conversion, convert_small
from wikinym.building.scratch import DISAMBIGUATION_IDS, REDIRECT_IDS, SQL_TABLES
from wikinym.files.atomic import atomic
from wikinym.kb.sql import batches, parquet, scalar
from wikinym.sources.dumps import missing_pages
from wikinym.sources.dumps.names import page_range
from wikinym.sources.sql import TABLES, read_table

# The share of its pages that a wiki may have gained between the XML and the tables.
_MOST_NEW_PAGES = 0.05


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
        counts = {name: pq.read_metadata(folder / f"{name}.parquet").num_rows for name in sorted(build.files.tables)}
        build.report("sql_rows", counts)

    with build.engine.cursor() as database:
        for name, rows in (
            (DISAMBIGUATION_IDS, f"{parquet(folder / 'page_props.parquet')} WHERE disambiguation"),
            (REDIRECT_IDS, parquet(folder / "redirect.parquet")),
        ):
            with atomic(build.scratch / name) as path, path.open("wb") as file:
                for batch in batches(database, f"SELECT page_id FROM {rows} ORDER BY page_id"):
                    file.write(batch["page_id"].drop_null().to_numpy().data)
        if not build.settings.partial:
            _notice_missing_end(build, database)


def _notice_missing_end(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    """The tables are of the whole wiki, so they show a missing last part where no list of the files does."""
    ends = [ids[1] for path in build.files.xml if (ids := page_range(path.name))]
    if len(ends) < len(build.files.xml) or missing_pages(build.files.xml):
        return
    properties = parquet(build.scratch / SQL_TABLES / "page_props.parquet")
    share = scalar(database, f"SELECT avg((page_id > {max(ends)})::INTEGER) FROM {properties}")
    if (share or 0) > _MOST_NEW_PAGES:
        build.say(
            f"This dump lacks its last part: {share:.0%} of the pages in {build.files.tables['page_props'].name} have "
            f"ids over {max(ends):,}. Links to those pages are left out. Add what is missing, or build with --partial."
        )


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
