"""Rows of the data sets that come as tables with named columns."""

import csv
from collections.abc import Iterable, Iterator, Sequence

from wikinym.errors import WikinymError

_DELIMITERS = "\t,;"


def header_delimiter(line: str, columns: Sequence[str]) -> str | None:
    """The delimiter of a line that names all these columns, in any case, or None if it is no such header."""
    for delimiter in _DELIMITERS:
        if {column.lower() for column in columns} <= set(_header(line, delimiter)):
            return delimiter
    return None


def _header(line: str, delimiter: str) -> list[str]:
    return [cell.strip().strip('"').lower() for cell in line.split(delimiter)]


def rows_under_header(lines: Iterable[str], name: str, columns: Sequence[str]) -> Iterator[tuple[dict[str, str], str]]:
    """Each row that is not blank, with its place for messages. Lines above the header are skipped."""
    numbered = enumerate(lines, 1)
    for _, line in numbered:
        if delimiter := header_delimiter(line, columns):
            header = _header(line, delimiter)
            break
    else:
        raise WikinymError(f"{name} has no header with the columns {', '.join(columns)}.")
    positions = {column: header.index(column.lower()) for column in columns}
    for number, line in numbered:
        place = f"{name}, line {number}"
        cells = _cells(line.rstrip("\r\n"), delimiter)
        if not any(cell.strip() for cell in cells):
            continue
        if len(cells) <= max(positions.values()):
            raise WikinymError(f"{place}: the row has {len(cells)} columns, and the header has {len(header)}.")
        yield {column: cells[position] for column, position in positions.items()}, place


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, strict=True), [])
    except csv.Error:
        # Tab-separated data sets do not quote, so a cell may just happen to start with a quotation mark.
        return line.split(delimiter)
