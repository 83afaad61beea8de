"""Users' files, opened for writing. Each appears only when it is whole."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from wikinym.errors import WikinymError
from wikinym.files.atomic import atomic, temporary_stem
from wikinym.files.compression import compress
from wikinym.files.locations import STANDARD_STREAM, Location, file_system, is_url, split_name

_MOST_LINKS = 40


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
    elif (descriptor := _descriptor(Path(destination))) is not None:
        # Opening it by name would empty the file behind it, which the shell may have opened for appending.
        with os.fdopen(descriptor, "wb", closefd=False) as file:
            yield file
    elif Path(destination).is_dir():
        raise WikinymError(f"Cannot write {destination}: it is a folder.")
    else:
        replaces = Path(destination).is_file()
        with atomic(destination, one_of_many=one_of_many) as temporary_path, temporary_path.open("wb") as file:
            yield file
            if replaces:
                # A power cut must not leave an empty file where the old one was.
                file.flush()
                os.fsync(file.fileno())


def _descriptor(path: Path) -> int | None:
    """The number of the open file that a name such as /dev/stdout or /dev/fd/3 stands for."""
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve():
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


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
