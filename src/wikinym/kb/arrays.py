"""The files of the index: one flat, little-endian array each, behind a header that says what it is."""

import mmap
import struct
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from wikinym.errors import WikinymError

MAGIC = b"wikinym\0"
# 64 bytes, so that the array starts on a cache line.
HEADER = struct.Struct("<8sc3xIQ40x")
SUFFIX = ".array"
# Reading all of a large index takes seconds, so opening reads only pieces of each file over this size.
_READ_WHOLE, _PIECES, _PIECE_SIZE = 1 << 16, 8, 512


class MappedArray(NamedTuple):
    values: "memoryview[Any]"
    checksum: int


def array_path(folder: Path, name: str) -> Path:
    return folder / "index" / f"{name}{SUFFIX}"


def array_names(folder: Path) -> list[str]:
    return sorted(path.name.removesuffix(SUFFIX) for path in (folder / "index").glob(f"*{SUFFIX}"))


def map_array(path: Path, checksum: int | None = None, *, private: bool = False) -> MappedArray:
    """Map a file, and check that it is whole and the one that `checksum` stands for.

    A `private` map can be written to without changing the file.
    """
    if not path.is_file():
        raise damaged(path, "is missing")
    with path.open("rb") as file:
        header = file.read(HEADER.size)
        if len(header) < HEADER.size or not header.startswith(MAGIC):
            raise damaged(path, "is not an index file")
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY if private else mmap.ACCESS_READ)
    _, typecode, found, size = HEADER.unpack(header)
    if len(mapped) != HEADER.size + size:
        raise damaged(path, f"has {len(mapped):,} bytes in place of {HEADER.size + size:,}")
    if checksum is not None and found != checksum:
        raise damaged(path, "is not the file that the manifest lists")
    return MappedArray(memoryview(mapped)[HEADER.size :].cast(typecode.decode()), found)


def sample_checksum(path: Path) -> int:
    """Of a large array's first and last bytes, and of pieces evenly between them. Of all of any other file."""
    size = path.stat().st_size
    if size <= _READ_WHOLE or path.suffix != SUFFIX:
        return zlib.crc32(path.read_bytes())
    checksum = 0
    with path.open("rb", buffering=0) as file:
        for piece in range(_PIECES):
            file.seek((size - _PIECE_SIZE) * piece // (_PIECES - 1))
            checksum = zlib.crc32(file.read(_PIECE_SIZE), checksum)
    return checksum


def damaged(path: Path, fault: str) -> WikinymError:
    return WikinymError(f"The knowledge base is damaged: {path} {fault}. Copy it again, or rebuild it.")
