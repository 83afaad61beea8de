"""Users' files, opened for reading.

Compressed content is unpacked, whatever its name. Text is UTF-8, UTF-16 or UTF-32, and keeps its line ends.
"""

import contextlib
import io
import json
import os
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO, TextIO, cast

from wikinym.errors import WikinymError
from wikinym.files.compression import SIGNATURE_BYTES, compression_of_start, decompressing
from wikinym.files.locations import STANDARD_STREAM, Location, display_name, file_system, is_url
from wikinym.files.signatures import binary_kind

_BUFFER_BYTES = 2**16


def damaged(name: Location, reason: object) -> WikinymError:
    return WikinymError(f"{name} is cut short or damaged ({reason}). Download or copy it again.")


@contextlib.contextmanager
def open_bytes(source: Location, name: str | None = None) -> Iterator[io.BufferedReader]:
    """The unpacked bytes of a file. A failure to open, read or unpack it is an error that names it."""
    name = name or display_name(source)
    with contextlib.ExitStack() as stack:
        try:
            file = _open_stored(source, stack)
        except OSError as error:
            raise WikinymError(f"Cannot read {name}: {error.strerror or 'it was not found'}.") from error
        stored: io.BufferedReader = io.BufferedReader(_NamedReader(file, name), _BUFFER_BYTES)
        if compression := compression_of_start(stored.peek(SIGNATURE_BYTES)):
            unpacked = stack.enter_context(decompressing(stored, compression))
            yield io.BufferedReader(_NamedReader(unpacked, name, stored), _BUFFER_BYTES)
        else:
            yield stored


@contextlib.contextmanager
def open_text(source: Location) -> Iterator[TextIO]:
    """The text of a file, without its byte order mark. Bytes that are not text are an error with their line."""
    with open_bytes(source) as file, as_text(file, display_name(source)) as text:
        yield text


def read_text(source: Location) -> str:
    with open_text(source) as file:
        return file.read()


def text_encoding(file: io.BufferedReader) -> str:
    return json.detect_encoding(file.peek(4)[:4])


@contextlib.contextmanager
def as_text(file: io.BufferedReader, name: str) -> Iterator[TextIO]:
    """`open_text` for a file that is already open."""
    require_text(file, name)
    counter = _LineCounter(file)
    try:
        yield io.TextIOWrapper(cast(BinaryIO, counter), text_encoding(file), newline="")
    except UnicodeDecodeError as error:
        line = counter.line_ends - error.object.count(b"\n", error.start) + 1
        raise WikinymError(f"{name}, line {line}: {not_text(error)}") from error


def require_text(file: io.BufferedReader, name: str) -> None:
    if kind := binary_kind(file.peek()):
        raise WikinymError(f"{name} is {kind}, and not text.{' Save it as CSV.' if kind == 'a workbook' else ''}")


def not_text(error: UnicodeDecodeError) -> str:
    return f"the byte 0x{error.object[error.start]:02X} is not {error.encoding.upper()} text. Save the file as UTF-8."


def _open_stored(source: Location, stack: contextlib.ExitStack) -> Any:
    if source == STANDARD_STREAM:
        return sys.stdin.buffer
    if is_url(source):
        system, path = file_system(source)
        return stack.enter_context(system.open(path, "rb"))
    return stack.enter_context(io.BufferedReader(io.FileIO(source)))


class _NamedReader(io.RawIOBase):
    """Names the file in a failure to read it, even when the caller has several files open."""

    def __init__(self, file: Any, name: str, packed: io.BufferedReader | None = None) -> None:
        self._file = file
        self._name = name
        self._packed = packed
        # A pipe gives what it has, without waiting for a full buffer.
        self._read = file.readinto1 if isinstance(file, io.BufferedReader) else file.readinto

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._file.seekable()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._read(buffer)
        except WikinymError:
            raise
        except Exception as error:  # Each codec and file system has errors of its own.
            if self._packed:
                raise damaged(self._name, error) from error
            raise WikinymError(f"Cannot read {self._name}: {error}") from error
        # bz2 and lzma take a later stream whose start is damaged for padding, and stop there without an error.
        if not size and self._packed and self._packed.peek(1).strip(b"\0"):
            raise damaged(self._name, "a part of it cannot be unpacked")
        return size


class _LineCounter(io.BufferedIOBase):
    def __init__(self, file: io.BufferedReader) -> None:
        self._file = file
        self.line_ends = 0

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        return self._counted(self._file.read(size))

    def read1(self, size: int = -1) -> bytes:
        return self._counted(self._file.read1(size))

    def _counted(self, data: bytes) -> bytes:
        self.line_ends += data.count(b"\n")
        return data
