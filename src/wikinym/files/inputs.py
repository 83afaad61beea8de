"""The files behind a command's arguments: paths, folders, fsspec URLs and standard input."""

import os
import stat
from collections.abc import Callable, Iterator
from operator import attrgetter
from pathlib import Path

import msgspec

from wikinym.errors import WikinymError
from wikinym.files.locations import STANDARD_STREAM, absolute, display_name, file_system, is_url

# Marks an output folder that is not finished. Readers of partitioned data pass over names with an underscore first.
INCOMPLETE = "_INCOMPLETE"


class InputFile(msgspec.Struct, frozen=True):
    # Valid in any working directory.
    location: str
    # As the user would write it.
    name: str
    # The path below the folder that was given, and empty for a file that was named itself.
    relative: str = ""
    # None for a stream.
    size: int | None = None
    # Changes whenever the content may have.
    version: str = ""


def find_inputs(argument: str, is_left_out: Callable[[str], bool]) -> Iterator[InputFile]:
    """The file itself, or all files below a folder in order of name. Hidden ones are left out.

    So is whatever lies in a folder that `is_left_out`.
    """
    if argument == STANDARD_STREAM:
        yield InputFile(argument, display_name(argument))
        return
    location = absolute(argument)
    try:
        if is_url(location):
            yield from _find_remote(location, is_left_out)
        elif Path(location).is_dir():
            prefix = Path(argument, "_").as_posix().removesuffix("_")
            for relative in _walk(location, is_left_out):
                yield _local_file(f"{location}/{relative}", prefix + relative, relative)
        else:
            yield _local_file(location, argument)
    except OSError as error:
        hint = " To link a piece of text, use --text." if " " in argument and not is_url(argument) else ""
        name = error.filename if error.filename not in (None, location) else argument
        raise WikinymError(f"Cannot read {name}: {error.strerror or 'it was not found'}.{hint}") from error


def version_of(location: str) -> str | None:
    """`InputFile.version`, or None if there is no such file."""
    try:
        if not is_url(location):
            return _local_file(location, location).version
        system, path = file_system(location)
        system.invalidate_cache(path)
        return _remote_version(system.info(path))
    except FileNotFoundError:
        return None


def _local_file(location: str, name: str, relative: str = "") -> InputFile:
    status = Path(location).stat()
    size = status.st_size if stat.S_ISREG(status.st_mode) else None
    # A name that is not UTF-8 could not be written as a document's id.
    name = os.fsencode(name).decode(errors="backslashreplace")
    return InputFile(location, name, relative, size, f"{size} {status.st_mtime_ns} {status.st_ctime_ns}")


def _walk(folder: str, is_left_out: Callable[[str], bool], above: tuple[Path, ...] = ()) -> Iterator[str]:
    if (real := Path(folder).resolve()) in above:
        return
    for entry in sorted(os.scandir(folder), key=attrgetter("name")):
        if entry.name.startswith("."):
            continue
        if not entry.is_dir():
            yield entry.name
        elif not is_left_out(entry.path):
            yield from (f"{entry.name}/{below}" for below in _walk(entry.path, is_left_out, (*above, real)))


def _find_remote(url: str, is_left_out: Callable[[str], bool]) -> Iterator[InputFile]:
    system, path = file_system(url)
    if not url.endswith("/") and (details := system.info(path))["type"] != "directory":
        yield InputFile(url, url, "", details["size"], _remote_version(details))
        return
    for member, details in sorted(system.find(path, detail=True).items()):
        relative = member.removeprefix(path.rstrip("/")).lstrip("/")
        location = f"{url.rstrip('/')}/{relative}"
        if relative and "/." not in f"/{relative}" and not is_left_out(location):
            yield InputFile(location, location, relative, details["size"], _remote_version(details))


def _remote_version(details: dict[str, object]) -> str:
    # Each store has its own words for these.
    marks = ("size", "etag", "mtime", "modif", "updated", "created", "time", "generation", "md5")
    return str(sorted((key, str(value)) for key, value in details.items() if any(m in key.lower() for m in marks)))
