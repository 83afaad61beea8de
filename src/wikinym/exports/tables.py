"""Writing one of the exports that are a table."""

import contextlib
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import duckdb

from wikinym.exports.name_tables import NAME_TABLES
from wikinym.exports.selection import Selection
from wikinym.exports.table_files import Encoded, TableFormat
from wikinym.exports.text_tables import TEXT_TABLES, article_parts
from wikinym.files.locations import STANDARD_STREAM, is_url
from wikinym.kb.sql import connect
from wikinym.kb.store import KnowledgeBase
from wikinym.runner import Runner
from wikinym.runner.failures import explained
from wikinym.runner.progress import Progress

# The rest is for the batches on their way to the file.
_DATABASE_SHARE_OF_MEMORY = 0.5


def export_table(
    kb: KnowledgeBase, what: str, output: str, format: TableFormat, selection: Selection, runner: Runner
) -> int:
    """Return the number of rows."""
    rows = 0
    with contextlib.ExitStack() as stack:
        table = NAME_TABLES.get(what) or TEXT_TABLES[what]
        write = stack.enter_context(format.create(output, table.schema))
        if what in NAME_TABLES:
            database = stack.enter_context(_database(output, runner))
            pieces = format.encode(NAME_TABLES[what].batches(kb, database, selection))
        else:
            encode_part = partial(_encode_part, kb, what, format, selection)
            pieces = chain.from_iterable(runner.map(encode_part, article_parts(kb)))
        progress = stack.enter_context(Progress(f"Exporting {what}", shown=runner.progress, unit="rows"))
        for piece in pieces:
            write(piece.data)
            rows += piece.rows
            progress.advance(piece.rows)
    return rows


def _encode_part(kb: KnowledgeBase, what: str, format: TableFormat, selection: Selection, part: range) -> list[Encoded]:
    return list(format.encode(TEXT_TABLES[what].batches(kb, selection, part)))


@contextlib.contextmanager
def _database(output: str, runner: Runner) -> Iterator[duckdb.DuckDBPyConnection]:
    """It spills beside the output, since the system's temporary folder may be in memory."""
    is_file = output != STANDARD_STREAM and not is_url(output) and (Path(output).is_file() or not Path(output).exists())
    beside = Path(output).resolve().parent if is_file else None
    with (
        explained(output if beside else f"the export's sorting in {tempfile.gettempdir()} (TMPDIR)"),
        tempfile.TemporaryDirectory(prefix=".wikinym-", dir=beside) as scratch,
        connect(int(runner.memory * _DATABASE_SHARE_OF_MEMORY), runner.threads, Path(scratch)) as database,
    ):
        yield database
