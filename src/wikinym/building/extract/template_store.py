"""A wiki's Template pages in one SQLite file, in which each worker looks up the names that it meets."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.files.atomic import atomic
from wikinym.wikitext.template_pages import TemplatePage, TemplatePages

ENGLISH = "en"
ENGLISH_PREFIX = "Template:"
TEMPLATE_ROWS = pa.schema(
    {
        "page_id": pa.uint32(),
        "title": pa.string(),
        "redirect": pa.string(),
        "english": pa.string(),
        "body": pa.string(),
        "calls": pa.string(),
        "disambiguates": pa.bool_(),
    }
)
# The page id and the English title of each template that the SQL table gives one.
ENGLISH_LINKS = f"""
    SELECT page_id, foreign_title[{len(ENGLISH_PREFIX) + 1}:] FROM sql_langlinks
    WHERE code = '{ENGLISH}' AND starts_with(foreign_title, '{ENGLISH_PREFIX}')"""


def write_store(path: Path, shard_files: list[Path], english_links: list[tuple[int, str]]) -> None:
    """Of two pages with one title, the later in the dump counts."""
    with atomic(path) as temporary, closing(sqlite3.connect(temporary)) as database:
        database.executescript(f"""
            PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
            CREATE TABLE pages ({", ".join(TEMPLATE_ROWS.names)}, UNIQUE (title) ON CONFLICT REPLACE);
            CREATE TABLE links (page_id INTEGER PRIMARY KEY ON CONFLICT REPLACE, english)""")
        database.executemany("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", parquet_rows(shard_files))
        database.executemany("INSERT INTO links VALUES (?, ?)", english_links)
        database.commit()


@contextmanager
def open_store(path: Path) -> Iterator[TemplatePages]:
    query = """
        SELECT redirect, coalesce(links.english, pages.english), body, calls, disambiguates
        FROM pages LEFT JOIN links USING (page_id) WHERE title = ?"""

    def find(title: str) -> TemplatePage | None:
        row = database.execute(query, [title]).fetchone()
        return TemplatePage._make(row) if row else None

    # An immutable file needs no locks, which the shared disk of a cluster may lack. It takes no host in its address.
    address = path.resolve().as_uri().removeprefix("file:")
    address = address if address.startswith("///") else f"//{address}"
    with closing(sqlite3.connect(f"file:{address}?immutable=1", uri=True)) as database:
        yield find


def parquet_rows(paths: Iterable[Path]) -> Iterator[tuple[object, ...]]:
    for path in paths:
        with pq.ParquetFile(path) as file:
            for group in range(file.num_row_groups):
                columns = file.read_row_group(group, use_threads=False).columns
                yield from zip(*(column.to_pylist() for column in columns), strict=True)
