"""The record of the linker files that have passed all checks, so that each is read whole only once."""

import os
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from wikinym.errors import WikinymError
from wikinym.files.cache import cached_path
from wikinym.version import __version__

# A smaller file is checked in a few milliseconds, which is not worth a record.
_RECORDED_FROM = 4_000_000
_SECOND = 10**9
# A file's times move in steps. The coarse ones are those of disks that keep only whole seconds.
_FINE_STEP, _COARSE_STEP = _SECOND // 50, 2 * _SECOND


def state_of(file: BinaryIO) -> tuple[int, ...]:
    """It changes with any write. A program can set the time of modification back, but not that of the last change."""
    status = os.fstat(file.fileno())
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def check_once(path: Path, file: BinaryIO, state: tuple[int, ...], header: bytes, check: Callable[[], None]) -> None:
    """Call `check`, unless this version has done so before on the file in this very state."""
    *_, size, modified, changed = state
    if size < _RECORDED_FROM:
        check()
        return
    receipt, record = f"{__version__} {state} {header.hex()}".encode(), None
    with suppress(WikinymError, OSError):
        record = cached_path(f"checked/{zlib.crc32(os.fsencode(path)):08x}")
        if record.read_bytes() == receipt:
            return
    # A write within the same step as the one before leaves the times as they are, so that step must be over first.
    step = _FINE_STEP if modified % _SECOND or changed % _SECOND else _COARSE_STEP
    time.sleep(min(max(changed + step - time.time_ns(), 0), step) / _SECOND)
    check()
    if state_of(file) != state:
        raise WikinymError(f"{path} changed while it was being checked. Open it again when it is whole.")
    if record:
        with suppress(OSError):
            record.write_bytes(receipt)
