"""What an output must not destroy. Every command asks here before it starts its work."""

import os
import stat
import sys
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

from wikinym.errors import WikinymError
from wikinym.files.locations import STANDARD_STREAM, Location, absolute, display_name, is_local, is_url

# Every knowledge base has these two files.
_KNOWLEDGE_BASE_MARKS = ("manifest.json", "language.json")
# What a file manager leaves in any folder that it shows.
_DESKTOP_LITTER = frozenset([".DS_Store", "Thumbs.db", "desktop.ini"])


class FolderKind(NamedTuple):
    """A kind of folder that wikinym writes as a whole."""

    # Such as "a corpus".
    name: str
    # The paths, with forward slashes, of the files that wikinym put into a folder. None if it is not of this kind.
    own_files: Callable[[Path], Collection[str] | None]


def check_outputs(outputs: Iterable[Location | None], inputs: Iterable[Location | None] = ()) -> None:
    """Refuse an output that is, under any name, an input, another output, write-protected or in a knowledge base.

    None stands for an option that was not given.
    """
    taken = {identity_of(each, sys.stdin): f"the input {display_name(each)}" for each in inputs if each is not None}
    knowledge_base_around = cache(_knowledge_base_around)
    for output in (absolute(os.fspath(each)) for each in outputs if each is not None):
        identity = identity_of(output, sys.stdout)
        name = "standard output" if output == STANDARD_STREAM else output
        if identity is not None and identity in taken:
            raise WikinymError(f"Writing to {name} would overwrite {taken[identity]}.")
        taken[identity] = "another output of this run"
        if identity is None or not is_local(output):
            continue
        if folder := knowledge_base_around(Path(output).resolve().parent):
            raise WikinymError(f"{name} is inside the knowledge base {folder}. Write the output somewhere else.")
        # A rename would replace it all the same.
        if Path(output).exists() and not os.access(output, os.W_OK):
            raise WikinymError(f"{name} is write-protected, so it is not overwritten.")


def check_whole_folder(output: Path, inputs: Iterable[Location | None] = ()) -> None:
    """`check_outputs` for a folder that is replaced with all that it holds."""
    sources = [absolute(os.fspath(each)) for each in inputs if each is not None]
    check_outputs([output], sources)
    if (identity := identity_of(output)) is None or output.is_file():
        raise WikinymError(f"{output} is a file, but this output is a folder.")
    for source in filter(is_local, sources):
        if identity in map(identity_of, Path(source).resolve().parents):
            raise WikinymError(f"Writing to {output} would overwrite the input {source}.")
    if os.path.ismount(output) or Path.cwd().is_relative_to(output):
        raise WikinymError(f"The output replaces its whole folder, and {output} is in use. Name one inside it.")


def check_replaceable(folder: Path, kind: FolderKind) -> None:
    """Refuse a folder with any file that wikinym did not put there as a part of an earlier output of this kind."""
    if not folder.exists() or next(files_in(folder), None) is None:
        return
    if (own := kind.own_files(folder)) is None:
        raise WikinymError(f"{folder} exists and is not {kind.name}, so it is not overwritten.")
    if foreign := set(files_in(folder)).difference(own):
        raise WikinymError(
            f"{folder} is not just {kind.name}: it holds {min(foreign)}, which would be deleted. Move it out first."
        )


def files_in(folder: Path) -> Iterator[str]:
    """The paths below a folder, but for desktop litter. A link counts as a file, wherever it leads."""
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not path.is_symlink():
            yield from (f"{path.name}/{below}" for below in files_in(path))
        # macOS keeps a file's attributes in `._name` on disks that have no place for them.
        elif path.name not in _DESKTOP_LITTER and not path.name.startswith("._"):
            yield path.name


def identity_of(location: Location, stream: IO[str] | None = None) -> object:
    """Equal for all names of one file or folder, and None for a pipe or a device. `stream` is what "-" stands for."""
    location = absolute(os.fspath(location))
    if is_url(location):
        return location
    try:
        status = os.fstat(stream.fileno()) if stream and location == STANDARD_STREAM else Path(location).stat()
    except OSError:
        return None if location == STANDARD_STREAM else name_key(os.path.realpath(location))
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
        return None
    # Some network drives on Windows give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else name_key(os.path.realpath(location))


def name_key(name: str) -> str:
    """Equal for the names that this system's usual disks take for one."""
    return unicodedata.normalize("NFC", name).casefold() if sys.platform in ("darwin", "win32") else name


def _knowledge_base_around(folder: Path) -> Path | None:
    for each in (folder, *folder.parents):
        if all((each / name).is_file() for name in _KNOWLEDGE_BASE_MARKS):
            return each
    return None
