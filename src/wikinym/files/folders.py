"""Output folders: one writer at a time, replaced whole, and only if they hold an earlier output."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from wikinym.errors import WikinymError
from wikinym.files.atomic import atomic

# What a file manager leaves in any folder that it shows.
DESKTOP_LITTER = frozenset([".DS_Store", "Thumbs.db", "desktop.ini"])


@contextlib.contextmanager
def locked(lock_file: Path, refusal: str) -> Iterator[None]:
    """Keep other processes out meanwhile. If one is in already, `refusal` is the error."""
    import filelock

    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(lock_file, blocking=False))
        except filelock.Timeout as error:
            raise WikinymError(refusal) from error
        yield


@contextlib.contextmanager
def replaced_folder(path: Path, kind: str, is_own: Callable[[Path, set[str]], bool]) -> Iterator[Path]:
    """Give a new folder that takes the place of `path` on success.

    `is_own` tells from a folder and the names in it whether it is of this `kind`, and so may be replaced.
    """
    target = path.resolve()

    def check() -> None:
        if not target.exists():
            return
        if not target.is_dir():
            raise WikinymError(f"{path} is a file, but {kind} is a folder.")
        entries = {entry.name for entry in target.iterdir()} - DESKTOP_LITTER
        if entries and not is_own(target, entries):
            raise WikinymError(f"{path} exists and is not just {kind}, so it is not overwritten.")
        if os.path.ismount(target) or Path.cwd().is_relative_to(target):
            raise WikinymError(f"The output replaces its whole folder, and {path} is in use. Name one inside it.")

    check()
    with atomic(target) as temporary:
        temporary.mkdir()
        yield temporary
        check()  # again, since the work can take an hour
        replaced = temporary.with_suffix(".replaced")
        if target.exists():
            target.rename(replaced)
    shutil.rmtree(replaced, ignore_errors=True)
