"""Outputs that appear whole or not at all."""

import contextlib
import errno
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from wikinym.errors import WikinymError

SHARED_ATTEMPTS = ".wikinym.partial"
# Leaves room for the rest of a temporary name within the 255 bytes that file systems allow.
_NAME_CHARACTERS = 55


@contextlib.contextmanager
def atomic(path: str | os.PathLike[str], *, one_of_many: bool = False) -> Iterator[Path]:
    """Give a hidden path near `path`, to be made a file or a folder. It is renamed on success and else removed.

    What killed writers of the same path left behind is removed too. A device or pipe is written directly.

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
        attempts.mkdir(parents=True, exist_ok=True)
        yield temporary
        temporary.replace(target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise WikinymError(f"There is no room on the disk for {path}: {os.strerror(error.errno)}.") from error
        raise
    finally:
        if not one_of_many:
            shutil.rmtree(attempts, ignore_errors=True)


def temporary_stem(name: str) -> str:
    """A hidden name that belongs to `name` alone and is short enough to add to."""
    if len(name) <= _NAME_CHARACTERS:
        return f".{name}"
    import hashlib

    return f".{hashlib.sha256(os.fsencode(name)).hexdigest()}"
