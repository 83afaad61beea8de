"""Users' files, opened for reading and writing: a path, an fsspec URL, or "-" for standard input or output.

Compression goes by the name. Text is UTF-8, UTF-16 or UTF-32, and its line ends are left as they are.
"""

import contextlib
import importlib
import io
import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, TextIO, cast

from wikinym.errors import WikinymError
from wikinym.files.atomic import atomic, temporary_stem

Location = str | os.PathLike[str]

STANDARD_STREAM = "-"
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_CODECS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": _ZSTD, ".zstd": _ZSTD}
_URL = re.compile(r"([a-z][a-z0-9+]+::)*[a-z][a-z0-9+]+://", re.IGNORECASE)


def is_url(location: Location) -> bool:
    return isinstance(location, str) and bool(_URL.match(location))


def absolute(location: str) -> str:
    """The same place, as a worker with another working directory can find it. A `file://` URL becomes a path."""
    if location.startswith(("file://", "local://")):
        return file_system(location)[1]
    return location if location == STANDARD_STREAM or is_url(location) else str(Path(location).absolute())


def display_name(location: Location) -> str:
    """The name for messages."""
    return "standard input" if location == STANDARD_STREAM else os.fspath(location)


def split_name(location: Location) -> tuple[str, str, str]:
    """The stem, the format's suffix and the compression's suffix: `a/b.JSONL.gz` gives `b`, `.jsonl` and `.gz`."""
    path = str(location).partition("?")[0] if is_url(location) else os.fspath(location).replace(os.sep, "/")
    stem, suffix = _cut_suffix(path.rstrip("/").rpartition("/")[2])
    return (*_cut_suffix(stem), suffix) if suffix in _CODECS else (stem, suffix, "")


def _cut_suffix(name: str) -> tuple[str, str]:
    """Without `pathlib`, which takes longer than reading a small file does."""
    stem, _, ending = name.rpartition(".")
    return (stem, f".{ending.lower()}") if stem and ending else (name, "")


def file_system(url: Location) -> tuple[Any, str]:
    """The fsspec file system of a URL or path, and the path within it."""
    import fsspec

    if not is_url(url):
        return fsspec.filesystem("file"), os.fspath(url)
    try:
        return fsspec.url_to_fs(url)
    except (ImportError, ValueError) as error:
        raise WikinymError(f"Cannot open {url}: {error}") from error


@contextlib.contextmanager
def open_bytes(source: Location, name: str | None = None) -> Iterator[io.BufferedReader]:
    """The unpacked bytes of a file. A failure to open, read or unpack it is an error that names it."""
    name = name or display_name(source)
    with contextlib.ExitStack() as stack:
        try:
            file = _open_stored(source, stack)
        except OSError as error:
            raise WikinymError(f"Cannot read {name}: {error.strerror or 'it was not found'}.") from error
        if compression := split_name(source)[2]:
            file = stack.enter_context(importlib.import_module(_CODECS[compression]).open(file, "rb"))
        yield io.BufferedReader(_NamedReader(file, name), 2**16)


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
    counter = _LineCounter(file)
    try:
        yield io.TextIOWrapper(cast(BinaryIO, counter), text_encoding(file), newline="")
    except UnicodeDecodeError as error:
        line = counter.line_ends - error.object.count(b"\n", error.start) + 1
        raise WikinymError(f"{name}, line {line}: {not_text(error)}") from error


def not_text(error: UnicodeDecodeError) -> str:
    return f"the byte 0x{error.object[error.start]:02X} is not {error.encoding.upper()} text. Save the file as UTF-8."


@contextlib.contextmanager
def create(destination: Location) -> Iterator[BinaryIO]:
    """A file to write, compressed as its name says. It appears only when it is whole."""
    compression = split_name(destination)[2]
    with create_stored(destination) as file:
        if not compression:
            yield file
            return
        with io.BufferedWriter(_Compressor(file, compression), 2**22) as compressed:
            yield compressed


@contextlib.contextmanager
def create_stored(destination: Location, *, one_of_many: bool = False) -> Iterator[BinaryIO]:
    """Like `create`, for bytes that are compressed already. `atomic` says what `one_of_many` is."""
    if destination == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif is_url(destination):
        with _create_remote(destination) as file:
            yield file
    elif Path(destination).is_dir():
        raise WikinymError(f"Cannot write {destination}: it is a folder.")
    else:
        with atomic(destination, one_of_many=one_of_many) as temporary_path, temporary_path.open("wb") as file:
            yield file


def compress(data: bytes, compression: str) -> bytes:
    """One complete stream for a suffix such as `.gz`. Such streams, joined, are a valid file."""
    if not compression:
        return data
    # Without a time stamp, equal data gives equal files.
    options = {"mtime": 0, "compresslevel": 4} if compression == ".gz" else {}
    return importlib.import_module(_CODECS[compression]).compress(data, **options)


@contextlib.contextmanager
def _create_remote(url: Location) -> Iterator[BinaryIO]:
    system, path = file_system(url)
    folder, _, name = path.rpartition("/")
    temporary = f"{folder}/{temporary_stem(name)}.{os.urandom(4).hex()}.partial"
    try:
        system.makedirs(folder, exist_ok=True)
        file = system.open(temporary, "wb")
    except NotImplementedError as error:
        raise WikinymError(f"Cannot write {url}: that kind of URL can only be read.") from error
    try:
        with file:
            yield file
        system.mv(temporary, path)
    finally:
        if system.exists(temporary):
            system.rm_file(temporary)


def _open_stored(source: Location, stack: contextlib.ExitStack) -> Any:
    if source == STANDARD_STREAM:
        return sys.stdin.buffer
    if is_url(source):
        system, path = file_system(source)
        return stack.enter_context(system.open(path, "rb"))
    return stack.enter_context(io.BufferedReader(io.FileIO(source)))


class _NamedReader(io.RawIOBase):
    """Names the file in a failure to read it, even when the caller has several files open."""

    def __init__(self, file: Any, name: str) -> None:
        self._file = file
        self._name = name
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
            return self._read(buffer)
        except Exception as error:  # Each codec and file system has errors of its own.
            raise WikinymError(f"{self._name} is damaged, cut short or unreadable: {error}") from error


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


class _Compressor(io.RawIOBase):
    def __init__(self, file: BinaryIO, compression: str) -> None:
        self._file = file
        self._compression = compression
        # An empty stream first makes the file valid even if nothing else is written.
        self.write(b"")

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._file.write(compress(data, self._compression))
        return len(data)
