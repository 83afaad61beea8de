"""Users' CSV and TSV files, as spreadsheets save them.

The delimiter is a comma, semicolon, tab or bar. Blank rows and a title above the header are passed over, and
column names match whatever their case and spacing.
"""

import contextlib
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from wikinym.errors import WikinymError
from wikinym.files.locations import Location, display_name
from wikinym.files.reading import open_text

MAX_CELL_CHARACTERS = 100_000_000
_DELIMITERS = ",;\t|"
# A table of one column has no delimiter, and a spreadsheet leaves other locales' delimiters unquoted in it.
_NO_DELIMITER = "\x1f"
_HEAD_LINES = 50


class BadRow(NamedTuple):
    problem: str
    content: str


class NoHeaderError(WikinymError):
    pass


class Table:
    """Iterating gives each row's line number and its cells by column name, and stops with an error at a bad row.

    The header is the first row with all the `required` columns. These and the `optional` ones are named as the
    caller spells them, and the rest as the file does. Cells are not trimmed. A plain TSV has no quoting.
    """

    def __init__(
        self,
        lines: Iterable[str],
        name: str,
        required: Sequence[str],
        optional: Sequence[str] = (),
        *,
        is_plain_tsv: bool = False,
    ) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
        self.name = name
        lines = iter(lines)
        head = list(islice(lines, _HEAD_LINES))
        line, self._delimiter = _find_header(head, name, required, "\t" if is_plain_tsv else _DELIMITERS)
        # In a table typed as `a, b`, the space belongs to the delimiter.
        is_spaced = head[line - 1].count(f"{self._delimiter} ") == head[line - 1].count(self._delimiter) > 0
        lines = chain(head[line - 1 :], lines)
        self._rows: Iterator[tuple[int, list[str] | BadRow]] = (
            ((number, _split(text, self._delimiter)) for number, text in enumerate(lines, line))
            if is_plain_tsv
            else _parse(lines, self._delimiter, is_spaced, line)
        )
        if isinstance(header := next(self._rows)[1], BadRow):
            raise WikinymError(f"{name}, line {line}: {header.problem}")
        self._header = header
        self.columns = _column_names(self._header, [*required, *optional], f"{name}, line {line}")
        self._needed = max((self.columns.index(column) + 1 for column in required), default=0)

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        for line, row in self.rows():
            if isinstance(row, BadRow):
                raise WikinymError(f"{self.name}, line {line}: {row.problem}")
            yield line, row

    def rows(self) -> Iterator[tuple[int, dict[str, str] | BadRow]]:
        """Like iterating, but it goes on after a bad row."""
        columns, width = self.columns, len(self.columns)
        unnamed = [column for column, cell in zip(columns, self._header, strict=True) if not cell.strip()]
        for line, cells in self._rows:
            if isinstance(cells, BadRow):
                yield line, cells
            # Files that were joined repeat their header. In a single column, that may as well be a text.
            elif not cells or (cells == self._header and width > 1):
                continue
            elif len(cells) != width and (len(cells) < self._needed or any(map(str.strip, cells[width:]))):
                problem = f"the row has {len(cells)} of the header's {width} cells."
                if len(cells) > width:
                    problem = (
                        f"the row has more than the header's {width} cells. Quote a cell with {self._delimiter!r}."
                    )
                yield line, BadRow(problem, self._delimiter.join(cells))
            else:
                row = dict(zip(columns, cells + [""] * (width - len(cells)), strict=False))
                for column in unnamed:
                    if not row[column]:
                        del row[column]
                yield line, row


@contextlib.contextmanager
def open_table(source: Location, required: Sequence[str], optional: Sequence[str] = ()) -> Iterator[Table]:
    with open_text(source) as file:
        yield Table(file, display_name(source), required, optional)


def _parse(
    lines: Iterator[str], delimiter: str, is_spaced: bool, line: int
) -> Iterator[tuple[int, list[str] | BadRow]]:
    """Each row with its first line. A blank one has no cells. An unbalanced quotation mark spoils only its line."""
    width = 0
    taken: list[str] = []
    returned: list[str] = []

    def feed() -> Iterator[str]:
        while (text := returned.pop() if returned else next(lines, None)) is not None:
            taken.append(text)
            yield text

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=is_spaced, strict=True):
                width = width or len(cells)
                if delimiter == "\t" and len(taken) > 1 and (rows := _merged_rows(taken, cells, width)):
                    yield from _unmerged(rows, line, "".join(taken))
                else:
                    # A program that writes an empty text quotes it, and a spreadsheet's blank row is bare.
                    yield line, cells if '"' in taken[0] or any(map(str.strip, cells)) else []
                line += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            first = taken[0].rstrip("\r\n")
            # Many programs write tab-separated files without any quoting.
            is_literal = delimiter in ("\t", _NO_DELIMITER) and "limit" not in str(error)
            yield line, _split(first, delimiter) if is_literal else BadRow(f"the quoting is broken ({error}).", first)
            returned.extend(reversed(taken[1:]))
            line += 1
            taken.clear()


def _split(line: str, delimiter: str) -> list[str]:
    return line.rstrip("\r\n").split(delimiter) if line.strip() else []


def _merged_rows(lines: list[str], cells: list[str], width: int) -> list[list[str]] | None:
    """The lines of a quoted cell as rows, if they may be those of a file without quoting.

    There one text may start with a quotation mark, and a later one end with it.
    """
    rows = [_split(line, "\t") for line in lines]
    # Only quoting doubles a quotation mark, and without that it would have ended the cell.
    if any('"' in cell and ("\n" in cell or "\r" in cell) for cell in cells):
        return None
    is_whole = [len(row) == width and bool(row[0].strip() or not rows[0][0].strip()) for row in rows if row]
    return rows if is_whole[0] and is_whole[-1] and 2 * sum(is_whole) > len(is_whole) else None


def _unmerged(rows: list[list[str]], line: int, content: str) -> Iterator[tuple[int, list[str] | BadRow]]:
    """A column of numbers, such as ids, settles that these are rows."""
    if any(all(cell.isdigit() for cell in column) for column in zip(*filter(None, rows), strict=False)):
        yield from enumerate(rows, line)
        return
    problem = (
        f"a quotation mark here and one on line {line + len(rows) - 1} enclose what looks like rows. If they are, "
        "give `link` the option --input-format tsv, which reads no quoting. Or save the table as CSV."
    )
    yield line, BadRow(problem, content)


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _find_header(head: list[str], name: str, required: Sequence[str], delimiters: str) -> tuple[int, str]:
    """The first line that is a header, and the delimiter that gives it the most cells."""
    wanted = set(map(_key, required))
    readings = {delimiter: _head_rows(head, delimiter) for delimiter in delimiters}
    for line in range(1, len(head) + 1):
        # A line that some delimiter puts inside a quoted cell, or into a table that has begun, is data.
        if not all(line in rows and not _continues(rows, line) for rows in readings.values()):
            continue
        fitting = {each: rows[line] for each, rows in readings.items() if wanted <= set(map(_key, rows[line]))}
        if fitting:
            delimiter = max(fitting, key=lambda each: len(fitting[each]))
            if _may_be_titles(readings[delimiter], line):
                return line, delimiter if len(fitting[delimiter]) > 1 else _NO_DELIMITER
    first_rows = [next(filter(None, map(_filled, rows.values())), []) for rows in readings.values()]
    if not any(first_rows):
        raise WikinymError(f"{name} is empty: it has no header row.")
    found = ", ".join(repr(cell[:40]) for cell in max(first_rows, key=len)[:20])
    raise NoHeaderError(f"{name} has no header row with {' and '.join(map(repr, required))}. It starts with {found}.")


def _head_rows(head: list[str], delimiter: str) -> dict[int, list[str]]:
    """The rows by their first lines. A quoted cell may go on beyond the head."""
    reader = csv.reader(head, delimiter=delimiter, skipinitialspace=True)
    rows, line = {}, 1
    with contextlib.suppress(csv.Error):  # a cell over the limit
        for cells in reader:
            rows[line], line = cells, reader.line_num + 1
    return rows


def _continues(rows: dict[int, list[str]], line: int) -> bool:
    """Whether a row has as many cells as an earlier one that is too full for a title."""
    width = len(rows[line])
    return width > 1 and any(len(cells) == width == len(_filled(cells)) for at, cells in rows.items() if at < line)


def _may_be_titles(rows: dict[int, list[str]], line: int) -> bool:
    """Whether the rows above a line are not a table of their own."""
    above = [len(_filled(cells)) for at, cells in rows.items() if at < line]
    width = len(_filled(rows[line]))
    if width > 1:
        return max(above, default=0) < width
    # In a single column, only a blank row tells several lines of title from data.
    return max(above, default=0) <= 1 and (sum(above) <= 1 or above[-1] == 0)


def _column_names(header: list[str], known: Sequence[str], place: str) -> list[str]:
    spellings = {_key(name): name for name in known if name not in header}
    columns: list[str] = []
    for number, cell in enumerate(header, 1):
        column = spellings.get(_key(cell), cell.strip()) or f"column {number}"
        if column in columns and column in known:
            raise WikinymError(f"{place}: two columns are called {column!r}.")
        while column in columns:
            column = f"{column} {number}"
        columns.append(column)
    return columns
