"""Which files make up a dump, going by Wikimedia's file names."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from wikinym.errors import WikinymError
from wikinym.files.compression import SUFFIX_PATTERN
from wikinym.sources.sql import TABLES

# Marks a file that is still being downloaded.
PARTIAL_SUFFIX = ".part"

_RUN = re.compile(r"(?P<wiki>[a-z0-9_]+)-(?P<date>\d{8}|\d{4}-\d\d-\d\d|latest)-")
_XML = re.compile(rf"(?P<stem>.+\.xml(?:-p\d+p\d+)?){SUFFIX_PATTERN}", re.IGNORECASE)
_TABLE = re.compile(rf"(?:.*-)?(?P<table>\w+)\.sql{SUFFIX_PATTERN}")
_SITEINFO = re.compile(rf".*siteinfo.*\.json{SUFFIX_PATTERN}")
_WITHOUT_PAGES = re.compile(r"-multistream-index|-(?:md5|sha1)sums\.|^SHA256SUMS$|^dumpstatus\.json$|-rss\.xml$")
_WITHOUT_TEXT = re.compile(r"-(?:stub-|abstract|pages-logging)")
_REVISION_RANGE = re.compile(r"(?<=\d)r\d+r\d+(?=\.xml)")
# A run publishes the same pages several times over. These are its sets of files, the cheapest to read first.
_PAGE_SETS = [
    re.compile(pattern)
    for pattern in (
        r"pages-articles-multistream\.xml",
        r"pages-articles\.xml",
        r"pages-articles-multistream\d+\.xml",
        r"pages-articles\d+\.xml",
        r"p\d+[pr]\d+(?:r\d+)?\.xml",
        r"pages-meta-current\.xml",
        r"pages-meta-current\d+\.xml",
        r"pages-meta-history\.xml",
        r"pages-meta-history\d+\.xml",
    )
]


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
            xml += [file for file in inside if is_xml_dump(file.name)]
            others += inside
        elif not path.is_file():
            raise WikinymError(f"{path} is not a file or a folder.")
        elif _TABLE.fullmatch(path.name) or _SITEINFO.fullmatch(path.name):
            others.append(path)
        else:
            xml.append(path)
    xml = _each_page_once([file for file in xml if not _WITHOUT_PAGES.search(file.name)])
    if not xml:
        raise WikinymError(f"There is no XML dump in {', '.join(map(str, given)) or 'an empty list of files'}.")
    wiki, date = run_of(xml[0])
    if wiki:
        same_run = [file for file in xml[0].parent.iterdir() if run_of(file) == (wiki, date)]
        _refuse_partial(same_run)
        others += same_run
    others = [file for file in others if not wiki or run_of(file)[0] in (wiki, "")]
    # The last one wins: that of the same run, else the newest.
    others.sort(key=lambda file: (run_of(file)[1] == date, run_of(file)[1], file))
    tables = {
        match["table"]: file for file in others if (match := _TABLE.fullmatch(file.name)) and match["table"] in TABLES
    }
    return DumpFiles(xml, tables, next((file for file in reversed(others) if _SITEINFO.fullmatch(file.name)), None))


def is_xml_dump(name: str) -> bool:
    return bool(_XML.fullmatch(name)) and not (_WITHOUT_TEXT.search(name) or _WITHOUT_PAGES.search(name))


def run_of(path: Path) -> tuple[str, str]:
    """The wiki and the date (as YYYY-MM-DD) in a file's name. Either is empty if the name does not give it."""
    if not (match := _RUN.match(path.name)):
        return "", ""
    digits = match["date"].replace("-", "")
    return match["wiki"], f"{digits[:4]}-{digits[4:6]}-{digits[6:]}" if digits.isdigit() else ""


def _refuse_partial(files: list[Path]) -> None:
    for file in sorted(files):
        if file.suffix == PARTIAL_SUFFIX and _RUN.match(file.name):
            raise WikinymError(f"{file} is a download that stopped early. Run the download again, or remove the file.")


def _each_page_once(files: list[Path]) -> list[Path]:
    """Drop second copies, and sort by the numbers in the names."""
    best_set: dict[tuple[str, str], int] = {}
    ranks = {file: rank for file in files if (rank := _page_set(file)) is not None}
    for file, rank in ranks.items():
        best_set[run_of(file)] = min(rank, best_set.get(run_of(file), rank))
    by_content: dict[Path, Path] = {}
    for file in sorted(files, key=_by_number):
        if file not in ranks or ranks[file] == best_set[run_of(file)]:
            # A file and its unpacked copy are one. Of a page's history over several files, the last has the newest.
            stem = match["stem"] if (match := _XML.fullmatch(file.name)) else file.name
            by_content[file.parent.resolve() / _REVISION_RANGE.sub("", stem)] = file
    return list(by_content.values())


def _page_set(file: Path) -> int | None:
    if run := _RUN.match(file.name):
        return next((rank for rank, pattern in enumerate(_PAGE_SETS) if pattern.match(file.name, run.end())), None)
    return None


def _by_number(file: Path) -> tuple[list[int | str], Path]:
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", file.name))], file
