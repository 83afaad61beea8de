"""The files of the index: one flat, little-endian array each, behind a header that says what it is."""

import os
import struct
import zlib
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from wikinym.errors import WikinymError
from wikinym.kb.mapping import map_file

MAGIC = b"wikinym\0"
# 64 bytes, so that the array starts on a cache line.
HEADER = struct.Struct("<8sc3xIQ40x")
SUFFIX = ".array"
# Reading all of a large index takes seconds, so opening reads only pieces of each file over this size.
_READ_WHOLE, _PIECES, _PIECE_SIZE = 1 << 16, 8, 512
# Reading a smaller array is quicker than mapping it, and lets a sanitizer see a read past its end.
MAPPED_FROM = 1 << 16
# The arrays in use, by their files. However often a knowledge base is opened, the process maps it once, since Linux
# allows it only 65,530 maps.
_shared: "WeakValueDictionary[tuple[int, ...], memoryview[Any]]" = WeakValueDictionary()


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
        _, typecode, found, size = HEADER.unpack(header)
        status = os.fstat(file.fileno())
        if status.st_size != HEADER.size + size:
            raise damaged(path, f"has {status.st_size:,} bytes in place of {HEADER.size + size:,}")
        if checksum is not None and found != checksum:
            raise damaged(path, "is not the file that the manifest lists")
        identity = (status.st_dev, status.st_ino, status.st_mtime_ns, size, found)
        values = None if private else _shared.get(identity)
        if values is None:
            if size < MAPPED_FROM and not private:
                content = memoryview(file.read())
            else:
                content = map_file(file, status.st_size, private=private)[HEADER.size :]
            values = content.cast(typecode.decode())
            if not private:
                _shared[identity] = values
    return MappedArray(values, found)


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
    """A part of a linker file is named by the path that it would have in a folder."""
    whole = path.parent.parent if path.suffix == SUFFIX else path.parent
    if whole.is_file():
        part = f"the array {path.stem}" if path.suffix == SUFFIX else f"the {path.stem}"
        return WikinymError(f"The knowledge base is damaged: {part} of {whole} {fault}. Copy or export it again.")
    can_upgrade = path.suffix == SUFFIX and (path.parent.parent / "tables").is_dir()
    remedy = "make its index anew with `wikinym upgrade`" if can_upgrade else "rebuild it"
    return WikinymError(f"The knowledge base is damaged: {path} {fault}. Copy it again, or {remedy}.")
