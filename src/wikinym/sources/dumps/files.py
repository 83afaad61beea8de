"""Which files make up a dump."""

import filecmp
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import msgspec

from wikinym.errors import WikinymError
from wikinym.sources.dumps import names
from wikinym.sources.dumps.names import run_of
from wikinym.sources.dumps.parts import uncovered
from wikinym.sources.sql import TABLES

_SAMPLE_BYTES = 4096


class DumpFiles(msgspec.Struct, frozen=True):
    xml: list[Path]
    # By table name, such as "page_props".
    tables: dict[str, Path] = {}
    siteinfo: Path | None = None


def find_files(paths: Iterable[str | os.PathLike[str]]) -> DumpFiles:
    """Sort out files and folders. A file brings along the SQL tables and siteinfo of its run that lie beside it."""
    given = [Path(path).absolute() for path in paths]
    xml: list[Path] = []
    others: list[Path] = []
    for path in given:
        if path.is_dir():
            inside = [file for file in path.iterdir() if file.is_file() and not file.name.startswith(".")]
            _refuse_partial(inside)
            xml += [file for file in inside if names.is_xml_dump(file.name)]
            others += inside
        elif not path.is_file():
            raise WikinymError(f"{path} is not a file or a folder.")
        elif names.table_of(path.name) or names.is_siteinfo(path.name):
            others.append(path)
        else:
            xml.append(path)
    xml = _each_page_once([file for file in xml if not names.has_no_pages(file.name)])
    if not xml:
        raise WikinymError(f"There is no XML dump in {', '.join(map(str, given)) or 'an empty list of files'}.")
    wiki, date = max(map(run_of, xml))
    for folder in dict.fromkeys(file.parent for file in xml if wiki):
        same_run = [file for file in folder.iterdir() if run_of(file) == (wiki, date)]
        _refuse_partial(same_run)
        others += same_run
    others = [file for file in others if not wiki or run_of(file)[0] in (wiki, "")]
    # The last one wins: that of the same run, else the newest.
    others.sort(key=lambda file: (run_of(file)[1] == date, run_of(file)[1], file))
    tables = {table: file for file in others if (table := names.table_of(file.name)) and table in TABLES}
    return DumpFiles(xml, tables, next((file for file in reversed(others) if names.is_siteinfo(file.name)), None))


def _refuse_partial(files: list[Path]) -> None:
    for file in sorted(files):
        if file.suffix == names.PARTIAL_SUFFIX and run_of(file)[0]:
            raise WikinymError(f"{file} is a download that stopped early. Run the download again, or remove the file.")


def _each_page_once(files: list[Path]) -> list[Path]:
    """Drop the files that plainly add nothing, and sort by the numbers in the names.

    That only saves time. Whatever still overlaps is found by its page ids, when the pages are read.
    """
    sets: dict[tuple[tuple[str, str], int], list[Path]] = defaultdict(list)
    for file in files:
        if (rank := names.page_set(file.name)) is not None:
            sets[run_of(file), rank].append(file)
    kept: dict[tuple[str, str], list[Path]] = defaultdict(list)
    needless: set[Path] = set()
    for (run, _), members in sorted(sets.items()):
        needless.update(_covered(members, kept[run]))
        kept[run] += [file for file in members if file not in needless]
    # The last one wins: of the files with a page's history, it has the newest revision.
    by_content = {
        file.parent.resolve() / names.content_name(file.name): file
        for file in sorted(files, key=_by_number)
        if file not in needless
    }
    return _without_copies(list(by_content.values()))


def _covered(files: list[Path], better: list[Path]) -> list[Path]:
    """The files whose pages, going by the names, are all in the better files of the same run."""
    ranges = sorted(filter(None, (names.page_range(file.name) for file in better)))
    # The numbers of the parts whose names have no ids. 0 stands for a file that has all pages.
    numbers = {names.part_number(file.name) for file in better if not names.page_range(file.name)}

    def is_covered(file: Path) -> bool:
        if ids := names.page_range(file.name):
            return not uncovered(ids, ranges)
        return names.part_number(file.name) in numbers

    return [file for file in files if 0 in numbers or is_covered(file)]


def _without_copies(files: list[Path]) -> list[Path]:
    """Of files with the same bytes, keep the one whose name gives a date, or else the shortest name."""
    originals: dict[tuple[int, bytes], list[Path]] = defaultdict(list)
    copies = set()
    for file in sorted(files, key=lambda file: (not run_of(file)[1], not run_of(file)[0], len(file.name))):
        size = file.stat().st_size
        with file.open("rb") as content:
            content.seek(max(0, size - _SAMPLE_BYTES) // 2)
            alike = originals[size, content.read(_SAMPLE_BYTES)]
        if size and any(_is_copy(file, other) for other in alike):
            copies.add(file)
        else:
            alike.append(file)
    return [file for file in files if file not in copies]


def _is_copy(file: Path, original: Path) -> bool:
    """Not if its name claims another date or other pages. That is a mistake, of which the user should hear."""
    claims = [(run_of(path), names.page_range(path.name)) for path in (file, original)]
    if run_of(file)[1] and claims[0] != claims[1]:
        return False
    return file.samefile(original) or filecmp.cmp(file, original, shallow=False)


def _by_number(file: Path) -> tuple[list[int | str], Path]:
    """Parts go by their page ids or else their numbers, also where they are of two sets."""
    parts = [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", file.name))]
    return [(names.page_range(file.name) or (0, 0))[0], names.part_number(file.name), *parts], file
