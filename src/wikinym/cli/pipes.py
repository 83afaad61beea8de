"""What a command does when the reader of its output stops early, as `head` does."""

import contextlib
import os
import sys
from collections.abc import Iterator


@contextlib.contextmanager
def reader_may_leave(writes_to_stdout: bool) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        if not writes_to_stdout:
            raise
        # The reader has all it wants. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
