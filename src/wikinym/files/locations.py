"""Where a user's file is: a path, an fsspec URL, or "-" for standard input or output."""

import os
import re
from pathlib import Path
from typing import Any

from wikinym.errors import WikinymError
from wikinym.files.compression import SUFFIXES

Location = str | os.PathLike[str]

STANDARD_STREAM = "-"
_URL = re.compile(r"([a-z][a-z0-9+]+::)*[a-z][a-z0-9+]+://", re.IGNORECASE)


def is_url(location: Location) -> bool:
    return isinstance(location, str) and bool(_URL.match(location))


def absolute(location: str) -> str:
    """The same place, as a worker with another working directory can find it. A `file://` URL becomes a path."""
    if location.startswith(("file://", "local://")):
        return file_system(location)[1]
    return location if location == STANDARD_STREAM or is_url(location) else str(Path(location).absolute())


def display_name(location: Location) -> str:
    """The name for messages."""
    return "standard input" if location == STANDARD_STREAM else os.fspath(location)


def split_name(location: Location) -> tuple[str, str, str]:
    """The stem, the format's suffix and the compression's suffix: `a/b.JSONL.gz` gives `b`, `.jsonl` and `.gz`."""
    path = str(location).partition("?")[0] if is_url(location) else os.fspath(location).replace(os.sep, "/")
    stem, suffix = _cut_suffix(path.rstrip("/").rpartition("/")[2])
    return (*_cut_suffix(stem), suffix) if suffix in SUFFIXES else (stem, suffix, "")


def _cut_suffix(name: str) -> tuple[str, str]:
    """Without `pathlib`, which takes longer than reading a small file does."""
    stem, _, ending = name.rpartition(".")
    return (stem, f".{ending.lower()}") if stem and ending else (name, "")


def file_system(url: Location, **options: Any) -> tuple[Any, str]:
    """The fsspec file system of a URL or path, and the path within it."""
    import fsspec

    if not is_url(url):
        return fsspec.filesystem("file"), os.fspath(url)
    try:
        return fsspec.url_to_fs(url, **options)
    except (ImportError, ValueError) as error:
        raise WikinymError(f"Cannot open {url}: {error}") from error


def is_local(location: Location) -> bool:
    return location != STANDARD_STREAM and not is_url(location)
