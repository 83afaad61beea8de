"""Reading files that may be compressed."""

import gzip
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

import indexed_bzip2

from wikinym.errors import WikinymError

CHUNK_BYTES = 1 << 20
SUFFIX_PATTERN = r"(?:\.(?:bz2|bzip2|gz|xz))?"

_SIGNATURES = {b"BZh": "bz2", b"\x1f\x8b": "gz", b"\xfd7zXZ": "xz"}
# indexed_bzip2 reports bad data as RuntimeError or ValueError.
BZ2_ERRORS = (RuntimeError, ValueError)
_UNPACKING_ERRORS = (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError, *BZ2_ERRORS)


def compression_of(path: Path) -> str | None:
    with path.open("rb") as file:
        head = file.read(8)
    return next((name for signature, name in _SIGNATURES.items() if head.startswith(signature)), None)


def damaged(path: Path, reason: object) -> WikinymError:
    return WikinymError(f"{path} is cut short or damaged ({reason}). Download it again.")


@contextmanager
def open_unpacked(path: Path, threads: int = 1) -> Iterator[BufferedIOBase]:
    """Open a plain, bz2, gz or xz file. Only bz2 can use several threads."""
    try:
        with _open(path, threads) as file:
            yield file
    except _UNPACKING_ERRORS as error:
        raise damaged(path, error) from error


def read_chunks(path: Path, threads: int = 1) -> Iterator[bytes]:
    with open_unpacked(path, threads) as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


def _open(path: Path, threads: int) -> BufferedIOBase:
    match compression_of(path):
        case "bz2":
            return indexed_bzip2.open(str(path), parallelization=threads)
        case "gz":
            return gzip.open(path)
        case "xz":
            return lzma.open(path)
    return path.open("rb")
