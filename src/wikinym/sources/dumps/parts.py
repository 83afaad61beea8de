"""Noticing that a dump of several files lacks one."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path

from wikinym.sources.dumps import names

# In the folder of a download: the name of each of its files, one a line.
DOWNLOAD_LIST = ".download.list"

# A name may give the ids of the part's first and last page, and the pages between two parts may have been deleted.
_LONGEST_DELETED_RUN = 1000
# An export's names always do. Old wikis began with a few thousand pages of interface messages, which are gone.
_LONGEST_DELETED_RUN_IN_EXPORT = 4000


def missing_pages(parts: Sequence[Path]) -> list[str]:
    """The ranges of page ids that the names of a dump's XML files leave out, such as "1 to 41,242".

    A missing last part leaves no gap, so it is noticed only if a list of the run's files lies beside the parts.
    """
    held = _ranges([part.name for part in parts])
    if not held:
        return []
    listed = _ranges(list(_listed_beside(parts)))
    end = max(last for _, last in held + listed)
    is_export = all(names.is_export(part.name) for part in parts)
    # An export's list is written when all is done, so a gap that it has too is no missing part.
    longest = _LONGEST_DELETED_RUN if not is_export else end if listed else _LONGEST_DELETED_RUN_IN_EXPORT
    return [
        f"{first:,} to {last:,}"
        for first, last in uncovered((1, end), held)
        if last - first >= longest or _has_one_within(listed, first, last)
    ]


def uncovered(ids: tuple[int, int], ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The stretches of these ids that are in none of the sorted ranges. Each includes its last id."""
    start, end = ids
    gaps = []
    for first, last in [*ranges, (end + 1, end + 1)]:
        if start < first and start <= end:
            gaps.append((start, min(first - 1, end)))
        start = max(start, last + 1)
    return gaps


def downloaded_files(folder: Path) -> list[str]:
    """The files that `download` was to put into this folder, if it made it."""
    path = folder / DOWNLOAD_LIST
    return path.read_text("utf-8").split() if path.is_file() else []


def _has_one_within(ranges: list[tuple[int, int]], first: int, last: int) -> bool:
    place = bisect_left(ranges, (first, 0))
    return place < len(ranges) and ranges[place][1] <= last


def _listed_beside(parts: Sequence[Path]) -> Iterator[str]:
    """The names that checksum lists and status files give to the sets of files that these parts are of."""
    # A part fetched as "latest" is listed under its date.
    own = {names.without_run(names.content_name(part.name)) for part in parts}
    wikis, days = map(set, zip(*map(names.run_of, parts), strict=True))
    lists = [
        path
        for folder in {part.parent for part in parts}
        for path in folder.iterdir()
        if (path.name == DOWNLOAD_LIST or names.is_file_list(path.name)) and path.is_file()
    ]
    for path in lists:
        sets: dict[tuple[tuple[str, str], int], set[str]] = {}
        for name in set(re.findall(r"[\w.-]+", path.read_text("utf-8", "replace"))):
            wiki, day = run = names.run_of(Path(name))
            if wiki in wikis and (not day or days & {day, ""}) and (rank := names.page_set(name)) is not None:
                sets.setdefault((run, rank), set()).add(name)
        for members in sets.values():
            if any(names.without_run(names.content_name(name)) in own for name in members):
                yield from members


def _ranges(files: Sequence[str]) -> list[tuple[int, int]]:
    return sorted(filter(None, map(names.page_range, files)))
