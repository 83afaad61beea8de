"""Outputs that appear whole or not at all."""

import contextlib
import errno
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from wikinym.errors import WikinymError

# Leaves room for the rest of a temporary name within the 255 bytes that file systems allow.
_NAME_CHARACTERS = 55


@contextlib.contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a hidden path near `path`, to be made a file or a folder. It is renamed on success and else removed.

    What killed writers of the same path left behind is removed too. A device or pipe is written directly.
    """
    path = Path(path)
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path
        return
    target = path.resolve()
    # A folder for all attempts at this path, so that leftovers are found without listing their many neighbours.
    attempts = target.with_name(f"{temporary_stem(target.name)}.partial")
    temporary = attempts / os.urandom(4).hex()
    try:
        attempts.mkdir(parents=True, exist_ok=True)
        yield temporary
        temporary.replace(target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise WikinymError(f"There is no room on the disk for {path}: {os.strerror(error.errno)}.") from error
        raise
    finally:
        shutil.rmtree(attempts, ignore_errors=True)


def temporary_stem(name: str) -> str:
    """A hidden name that belongs to `name` alone and is short enough to add to."""
    if len(name) <= _NAME_CHARACTERS:
        return f".{name}"
    import hashlib

    return f".{hashlib.sha256(os.fsencode(name)).hexdigest()}"
