"""Where wikinym keeps what it has fetched."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from wikinym.errors import WikinymError


def cache_folder() -> Path:
    if own := os.environ.get("WIKINYM_CACHE"):
        return Path(own).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wikinym"


def cached_path(name: str) -> Path:
    """Where a file of the cache is, or else can be written.

    Containers often have a read-only home or none. There it lies among the temporary files.
    """
    with suppress(OSError, RuntimeError):
        path = cache_folder().absolute() / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() or os.access(path.parent, os.W_OK):
            return path
    with suppress(OSError):
        path = _private_temporary_folder() / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path
    raise WikinymError("There is no folder for wikinym's cache that can be written to. Name one in WIKINYM_CACHE.")


def _private_temporary_folder() -> Path:
    import tempfile

    if sys.platform == "win32":
        return Path(tempfile.gettempdir()) / "wikinym"  # each user has their own
    folder = Path(tempfile.gettempdir()) / f"wikinym-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    # Another user may have made it first, to plant files in it.
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o022:
        raise PermissionError(folder)
    return folder
