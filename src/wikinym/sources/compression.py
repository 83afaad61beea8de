"""Reading files that may be compressed."""

import codecs
import gzip
import lzma
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import indexed_bzip2

from wikinym.errors import WikinymError
from wikinym.sources.bz2_blocks import BZ2_ERRORS, read_blocks
from wikinym.sources.damage import damaged

CHUNK_BYTES = 1 << 20
SUFFIX_PATTERN = r"(?:\.(?:bz2|bzip2|gz|xz))?"

_LONGEST_LINE_BYTES = 64 << 20
_SIGNATURES = {b"BZh": "bz2", b"\x1f\x8b": "gz", b"\xfd7zXZ": "xz"}
_UNPACKING_ERRORS = (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError, *BZ2_ERRORS)


def compression_of(path: Path) -> str | None:
    with path.open("rb") as file:
        head = file.read(8)
    return next((name for signature, name in _SIGNATURES.items() if head.startswith(signature)), None)


@contextmanager
def open_unpacked(path: Path) -> Iterator[IO[bytes]]:
    """Open a plain, bz2, gz or xz file. Its content decides, not its name."""
    try:
        with _open(path) as file:
            yield file
    except _UNPACKING_ERRORS as error:
        raise damaged(path, error) from error


def read_chunks(path: Path) -> Iterator[bytes]:
    if compression_of(path) == "bz2":
        # The library would take a stream with a damaged header for padding, and stop there without an error.
        yield from (data for _, data in read_blocks(path))
        return
    with open_unpacked(path) as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


def whole_lines(chunks: Iterable[bytes], path: Path) -> Iterator[bytes]:
    """The same content in chunks that end with a line break, and without a byte order mark."""
    pending: list[bytes] = []
    for number, chunk in enumerate(chunks):
        if number == 0:
            chunk = chunk.removeprefix(codecs.BOM_UTF8)
        if cut := chunk.rfind(b"\n") + 1:
            yield b"".join((*pending, memoryview(chunk)[:cut]))
            pending.clear()
        pending.append(chunk[cut:])
        if sum(map(len, pending)) > _LONGEST_LINE_BYTES:
            raise WikinymError(f"{path} has a line of over {_LONGEST_LINE_BYTES >> 20} MB. Give one record a line.")
    if last := b"".join(pending):
        yield last + b"\n"


def _open(path: Path) -> IO[bytes]:
    match compression_of(path):
        case "bz2":
            return indexed_bzip2.open(str(path), parallelization=1)
        case "gz":
            return cast(IO[bytes], gzip.open(path))
        case "xz":
            return lzma.open(path)
    return path.open("rb")
