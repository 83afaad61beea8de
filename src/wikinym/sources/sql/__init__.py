"""The MediaWiki tables that are published beside a dump, as written by mysqldump."""

from wikinym.sources.sql.statements import read_columns
from wikinym.sources.sql.tables import TABLES, read_table

__all__ = ["TABLES", "read_columns", "read_table"]
