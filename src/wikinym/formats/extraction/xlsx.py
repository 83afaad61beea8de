"""An Excel workbook's cells, as they were last calculated."""

import contextlib
import datetime
from collections.abc import Iterator

import openpyxl

from wikinym.formats.extraction.limits import limited, require_within_limit
from wikinym.formats.extraction.office import opened_archive

# Excel's own limit. The library makes up every empty row before a row's number.
_MOST_ROWS = 1_048_576


def read(data: bytes) -> str:
    """Tabs part the cells, and blank lines the rows, so that no name runs from one into the next."""
    lines = limited("\t".join(cells) for _, cells in _rows(data))
    return "\n\n".join(line for line in lines if line.strip())


def tables(data: bytes) -> dict[str, list[str]]:
    """Each sheet that is not empty, by name, with a line of CSV for each row."""
    sheets: dict[str, list[str]] = {}
    size = 0
    for sheet, cells in _rows(data):
        line = ",".join('"' + cell.replace('"', '""') + '"' if cell else "" for cell in cells) + "\n"
        sheets.setdefault(sheet, []).append(line)
        require_within_limit(size := size + len(line))
    return {sheet: lines for sheet, lines in sheets.items() if any(map(str.strip, lines))}


def _rows(data: bytes) -> Iterator[tuple[str, list[str]]]:
    """Each row of each sheet, with the sheet's name."""
    with opened_archive(data, "a workbook") as file:
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with contextlib.closing(workbook):
            for sheet in workbook.worksheets:
                # The size that a sheet states is often wrong, and the library would leave out what lies beyond it.
                sheet.reset_dimensions()
                for values in sheet.iter_rows(max_row=_MOST_ROWS, values_only=True):
                    cells = list(map(_shown, values))
                    while cells and not cells[-1]:
                        cells.pop()
                    yield sheet.title, cells


def _shown(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return "" if value is None else str(value)
