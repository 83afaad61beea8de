"""Users' CSV and TSV files, as spreadsheets save them.

The delimiter is a comma, semicolon, tab or bar. Blank rows and a title above the header are passed over, and
column names match whatever their case and spacing.
"""

import contextlib
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, cast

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


class Table:
    """Iterating gives each row's line number and its cells by column name, and stops with an error at a bad row.

    The header is the first row with all the `required` columns. These and the `optional` ones are named as the
    caller spells them, and the rest as the file does. Cells are not trimmed.
    """

    def __init__(self, lines: Iterable[str], name: str, required: Sequence[str], optional: Sequence[str] = ()) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
        self.name = name
        lines = iter(lines)
        head = list(islice(lines, _HEAD_LINES))
        line, self._delimiter = _find_header(head, name, required)
        # In a table typed as `a, b`, the space belongs to the delimiter.
        is_spaced = head[line - 1].count(f"{self._delimiter} ") == head[line - 1].count(self._delimiter) > 0
        self._rows = _parse(chain(head[line - 1 :], lines), self._delimiter, is_spaced, line)
        self._header = cast(list[str], next(self._rows)[1])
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
            elif cells == self._header or not any(map(str.strip, cells)):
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
    """Each row with its first line. An unbalanced quotation mark spoils only the line that it is on."""
    taken: list[str] = []
    returned: list[str] = []

    def feed() -> Iterator[str]:
        while (text := returned.pop() if returned else next(lines, None)) is not None:
            taken.append(text)
            yield text

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=is_spaced, strict=True):
                yield line, cells
                line += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            first = taken[0].rstrip("\r\n")
            # Many programs write tab-separated files without any quoting.
            is_literal = delimiter in ("\t", _NO_DELIMITER) and "limit" not in str(error)
            yield line, first.split(delimiter) if is_literal else BadRow(f"the quoting is broken ({error}).", first)
            returned.extend(reversed(taken[1:]))
            line += 1
            taken.clear()


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _find_header(head: list[str], name: str, required: Sequence[str]) -> tuple[int, str]:
    """The header's line, and the delimiter that gives it the most cells."""
    wanted = set(map(_key, required))
    headers: list[tuple[int, int, str]] = []
    widest: list[str] = []
    for delimiter in _DELIMITERS:
        above: list[str] = []
        for line, cells in _parse(iter(head), delimiter, is_spaced=True, line=1):
            if isinstance(cells, BadRow):
                continue
            filled = _filled(cells)
            # Below a row that is just as wide, this would be data that happens to spell the column names.
            if filled and wanted <= set(map(_key, filled)) and len(above) < max(2, len(filled)):
                headers.append((-len(cells), line, delimiter if len(cells) > 1 else _NO_DELIMITER))
                break
            if not above and len(filled) > len(widest):
                widest = filled
            above = filled
    if headers:
        return min(headers)[1:]
    if not widest:
        raise WikinymError(f"{name} is empty: it has no header row.")
    found = ", ".join(repr(cell[:40]) for cell in widest[:20])
    raise WikinymError(f"{name} has no header row with {' and '.join(map(repr, required))}. It starts with {found}.")


def _column_names(header: list[str], known: Sequence[str], place: str) -> list[str]:
    spellings = {_key(name): name for name in known if name not in header}
    columns: list[str] = []
    for number, cell in enumerate(header, 1):
        column = spellings.get(_key(cell), cell.strip()) or f"column {number}"
        if column in columns and column in known:
            raise WikinymError(f"{place}: two columns are called {column!r}.")
        columns.append(f"{column} {number}" if column in columns else column)
    return columns
