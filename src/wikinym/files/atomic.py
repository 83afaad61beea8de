"""Outputs that appear whole or not at all."""

import contextlib
import errno
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from wikinym.errors import WikinymError

SHARED_ATTEMPTS = ".wikinym.partial"
# Leaves room for the rest of a temporary name within the 255 bytes that file systems allow.
_NAME_CHARACTERS = 55


@contextlib.contextmanager
def atomic(path: str | os.PathLike[str], *, one_of_many: bool = False) -> Iterator[Path]:
    """Give a hidden path near `path`, to be made a file or a folder. It is renamed on success and else removed.

    It gets the mode of what it replaces. What killed writers of the same path left behind is removed. A device or
    pipe is written directly.

    Removing a folder takes longer than writing a small file. So with `one_of_many`, all files of a folder share the
    hidden one `SHARED_ATTEMPTS`, and the caller removes that at the end.
    """
    path = Path(path)
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path
        return
    target = path.resolve()
    # A folder for all attempts at this path, so that leftovers are found without listing their many neighbours.
    attempts = target.with_name(SHARED_ATTEMPTS if one_of_many else f"{temporary_stem(target.name)}.partial")
    temporary = attempts / os.urandom(8).hex()
    try:
        with no_room(path):
            attempts.mkdir(parents=True, exist_ok=True)
            keep_private(attempts, target)
            yield temporary
            copy_access(target, temporary)
            temporary.replace(target)
    finally:
        if not one_of_many:
            shutil.rmtree(attempts, ignore_errors=True)


@contextlib.contextmanager
def no_room(output: Path) -> Iterator[None]:
    """Turn a full disk into an error that names the output, and not a hidden file."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise WikinymError(f"There is no room on the disk for {output}: {os.strerror(error.errno)}.") from error
        raise


def copy_access(old: Path, new: Path) -> None:
    """Give `new` the mode of `old`, if that exists, and its group and owner as far as the system allows."""
    try:
        status = old.stat()
    except (FileNotFoundError, NotADirectoryError):
        return
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    with contextlib.suppress(PermissionError):  # a FAT disk has no modes
        new.chmod(stat.S_IMODE(status.st_mode))


def keep_private(folder: Path, output: Path) -> None:
    """Close a work folder to the group and to others if they may not read the output that it is to replace."""
    with contextlib.suppress(FileNotFoundError, PermissionError):
        mode = output.stat().st_mode
        closed = (0 if mode & stat.S_IRGRP else stat.S_IRWXG) | (0 if mode & stat.S_IROTH else stat.S_IRWXO)
        if closed:
            folder.chmod(stat.S_IMODE(folder.stat().st_mode) & ~closed)


def temporary_stem(name: str) -> str:
    """A hidden name that belongs to `name` alone and is short enough to add to."""
    if len(name) <= _NAME_CHARACTERS:
        return f".{name}"
    import hashlib

    return f".{hashlib.sha256(os.fsencode(name)).hexdigest()}"
