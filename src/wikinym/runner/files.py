"""Outputs that appear whole or not at all."""

import contextlib
import errno
import glob
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from wikinym.errors import WikinymError

# Leaves room for the rest of a temporary name within the 255 bytes that file systems allow.
_NAME_CHARACTERS = 55


@contextlib.contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a hidden path beside `path`, to be made a file or a folder. It is renamed on success and else removed.

    What killed writers of the same path left behind is removed too. A device or pipe is written directly.
    """
    path = Path(path)
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    stem = temporary_stem(target.name)
    temporary = target.with_name(f"{stem}.{os.urandom(4).hex()}.partial")
    try:
        yield temporary
        temporary.replace(target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise WikinymError(f"There is no room on the disk for {path}: {os.strerror(error.errno)}.") from error
        raise
    finally:
        _remove(temporary)
    for leftover in target.parent.glob(f"{glob.escape(stem)}.{'?' * 8}.partial"):
        _remove(leftover)


def temporary_stem(name: str) -> str:
    """A hidden name that belongs to `name` alone and is short enough to add to."""
    if len(name) <= _NAME_CHARACTERS:
        return f".{name}"
    import hashlib

    return f".{hashlib.sha256(os.fsencode(name)).hexdigest()}"


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
