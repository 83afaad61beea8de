"""One writer at a time."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from wikinym.errors import WikinymError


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
