"""Noticing that a dump of several files lacks one."""

import re
from collections.abc import Sequence
from pathlib import Path

# In the folder of a download: the name of each of its files, one a line.
DOWNLOAD_LIST = ".download.list"

_PAGE_RANGE = re.compile(r"-p(\d+)(?:p(\d+)|r\d+r\d+)(?:\.|$)")
# A name may give the ids of the part's first and last page, and the pages between two parts may have been deleted.
_LONGEST_DELETED_RUN = 1000


def missing_pages(parts: Sequence[Path]) -> list[str]:
    """The ranges of page ids that the names of a dump's XML files leave out, such as "1 to 41,242".

    A missing last part leaves no gap, so it is noticed only if the download's list is there.
    """
    ranges = _page_ranges([part.name for part in parts])
    listed = _page_ranges(downloaded_files(parts[0].parent))
    if ranges and listed:
        ranges.append((max(last for _, last in listed) + 1, 0))
    missing, reached = [], 0
    for first, last in ranges:
        if first - reached > _LONGEST_DELETED_RUN:
            missing.append(f"{reached + 1:,} to {first - 1:,}")
        reached = max(reached, last)
    return missing


def downloaded_files(folder: Path) -> list[str]:
    """The files that `download` was to put into this folder, if it made it."""
    path = folder / DOWNLOAD_LIST
    return path.read_text("utf-8").split() if path.is_file() else []


def _page_ranges(names: Sequence[str]) -> list[tuple[int, int]]:
    matches = filter(None, map(_PAGE_RANGE.search, names))
    return sorted((int(match[1]), int(match[2] or match[1])) for match in matches)
