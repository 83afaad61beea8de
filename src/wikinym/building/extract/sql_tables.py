"""The stages `sql` and `sql_links`: the SQL tables beside the dump, made ready for later stages to query."""

from collections.abc import Iterable
from functools import partial

import duckdb

from wikinym.building.build import Build, Task
from wikinym.building.extract.conversion import Conversion, convert_small
from wikinym.building.scratch import DISAMBIGUATION_IDS, REDIRECT_IDS, sql_table
from wikinym.kb.sql import batches, scalar
from wikinym.sources.dumps import missing_pages
from wikinym.sources.dumps.names import page_range
from wikinym.sources.sql import TABLES, read_table

# One worker has to unpack a whole table. So only these come before the dump, and the far larger others beside it.
EARLY_TABLES = ("page_props", "redirect", "langlinks")
LATE_TABLES = tuple(name for name in TABLES if name not in EARLY_TABLES)
# The title of each page id. The files of a run are made days apart, and where they differ, the XML is right.
PAGE_TITLES = """
    CREATE VIEW xml_titles AS
    SELECT page_id, 0 AS namespace, title, false AS is_redirect FROM articles
    UNION ALL SELECT page_id, namespace, title, redirect IS NOT NULL FROM pages;

    CREATE VIEW page_titles AS FROM xml_titles UNION ALL FROM sql_page ANTI JOIN xml_titles USING (page_id)"""
# The share of its pages that a wiki may have gained between the XML and the tables.
_MOST_NEW_PAGES = 0.05


def convert_tables(names: Iterable[str], build: Build) -> list[Task]:
    conversions = []
    for name in names:
        conversion = Conversion(build.scratch / sql_table(name), TABLES[name].schema)
        if path := build.files.tables.get(name):
            conversion.source, conversion.read = path, partial(read_table, name, path)
        conversions.append(conversion)
    # The largest first, so that the others fit in beside it.
    conversions.sort(key=lambda conversion: -conversion.source.stat().st_size if conversion.source else 0)
    return convert_small(conversions)


def write_page_flags(build: Build) -> None:
    with build.sql() as database:
        for name, rows in ((DISAMBIGUATION_IDS, "sql_page_props WHERE disambiguation"), (REDIRECT_IDS, "sql_redirect")):
            with (build.scratch / name).open("wb") as file:
                for batch in batches(database, f"SELECT page_id FROM {rows} ORDER BY page_id"):
                    file.write(batch["page_id"].drop_null().to_numpy().data)
        if not build.settings.partial:
            _notice_missing_end(build, database)


def report_sql_rows(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    if rows := {name: scalar(database, f"SELECT count(*) FROM sql_{name}") for name in sorted(build.files.tables)}:
        build.report("sql_rows", rows)


def _notice_missing_end(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    """The tables are of the whole wiki, so they show a missing last part where no list of the files does."""
    ends = [ids[1] for path in build.files.xml if (ids := page_range(path.name))]
    if len(ends) < len(build.files.xml) or missing_pages(build.files.xml):
        return
    share = scalar(database, f"SELECT avg((page_id > {max(ends)})::INTEGER) FROM sql_page_props")
    if (share or 0) > _MOST_NEW_PAGES:
        build.say(
            f"This dump lacks its last part: {share:.0%} of the pages in {build.files.tables['page_props'].name} have "
            f"ids over {max(ends):,}. Links to those pages are left out. Add what is missing, or build with --partial."
        )
