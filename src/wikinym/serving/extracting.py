"""Gets the text of an uploaded file, in a process of its own.

The libraries for PDF and Office files cannot be stopped or told how much memory to take, and a small file can unpack to
gigabytes. A process can be watched and ended, and if it crashes the server goes on.
"""

import contextlib
import faulthandler
import subprocess
import sys
import time

import msgspec
import psutil

from wikinym.errors import WikinymError
from wikinym.formats.extraction import Extracted, extract, kind_of
from wikinym.text.allowance import Allowance

_MAX_SECONDS = 60
_WATCH_SECONDS = 0.02
# The memory for each byte of the text, as JSON and as a string of up to four bytes a character.
_GROWTH = 12


def extract_within(data: bytes, name: str, allowance: Allowance, least_memory: int) -> Extracted:
    """The process counts as `least_memory` from its start, so that it is not begun where it cannot finish."""
    try:
        if kind_of(data, name) == "text":
            return extract(data, name)
        before = allowance.used
        allowance.claim(least_memory)
        output = _run(data, name, allowance, least_memory)
        allowance.used = before
        allowance.claim(_GROWTH * len(output))
        result = msgspec.json.decode(output, type=Extracted | str)
        if isinstance(result, str):
            raise WikinymError(result)
    except WikinymError as error:
        raise WikinymError(f"{name}: {error}") from error
    return result


def _run(data: bytes, name: str, allowance: Allowance, claimed: int) -> bytes:
    end, pipe = time.monotonic() + _MAX_SECONDS, subprocess.PIPE
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdin is not None
            process.stdin.write(msgspec.msgpack.encode((data, name)))
            while time.monotonic() < end:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    output = process.communicate(timeout=_WATCH_SECONDS)[0]
                    if process.returncode:
                        raise WikinymError("its reader crashed, so it is probably damaged.")
                    return output
                growth = max(_memory_of(process.pid) - claimed, 0)
                allowance.claim(growth)
                claimed += growth
        finally:
            process.kill()
    raise WikinymError(f"it could not be read in {_MAX_SECONDS} seconds. Split it, or use `wikinym link`.")


def _memory_of(pid: int) -> int:
    try:
        return psutil.Process(pid).memory_info().rss
    except psutil.NoSuchProcess:
        return 0


def _main() -> None:
    # Ends this process even if the server is gone.
    faulthandler.dump_traceback_later(2 * _MAX_SECONDS, exit=True)
    result: Extracted | str
    try:
        result = extract(*msgspec.msgpack.decode(sys.stdin.buffer.read()))
    except WikinymError as error:
        result = str(error)
    sys.stdout.buffer.write(msgspec.json.encode(result))


if __name__ == "__main__":
    _main()
