"""A slim knowledge base as one file, which is mapped in place and trusted only once it has been checked.

It is a header, the contents as JSON, the arrays, and a checksum of all that.
"""

import os
import struct
import zlib
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal, NamedTuple
from weakref import WeakValueDictionary

import msgspec

from wikinym.errors import WikinymError
from wikinym.files.compression import compression_of_start
from wikinym.files.locations import Location, is_url, split_name
from wikinym.kb.arrays import MAPPED_FROM, damaged
from wikinym.kb.checked import check_once, state_of
from wikinym.kb.language import language_of
from wikinym.kb.layout import serves_linking
from wikinym.kb.manifest import Manifest, require_known_format
from wikinym.kb.mapping import map_extended, map_file

SUFFIX = ".wikinym"
# As in PNG, the first byte is no text and the line ends show a transfer that changed them.
MAGIC = b"\x89wikinym\r\n\x1a\n"
HEADER, CHECKSUM = struct.Struct("<12sIQII"), struct.Struct("<I")
# Each array starts on a cache line.
ALIGNMENT = 64
# The bytes of arrays that are not stored: how many there may be for each byte that is, so that a small file cannot
# stand for endless work, and how many in all that are not zero, since opening writes those into memory.
LEFT_OUT_PER_BYTE, MOST_FILLED = 8, 1 << 25
_LARGEST_CONTENTS = 1 << 23
_Size = Annotated[int, msgspec.Meta(ge=0)]


class Header(NamedTuple):
    magic: bytes
    wikinym_format: int
    size: int
    contents_size: int
    contents_checksum: int


class Place(msgspec.Struct, array_like=True):
    """Where an array is, in bytes from the first array's start. What is not `stored` of it repeats its last value."""

    typecode: Literal["b", "B", "h", "H", "i", "I", "q", "Q", "f"]
    start: _Size
    stored: _Size
    size: _Size


class Contents(msgspec.Struct):
    manifest: Manifest
    language: dict[str, Any]
    places: dict[str, Place]


class LinkerFile:
    def __init__(self, path: Path, file: BinaryIO, state: tuple[int, ...]) -> None:
        start = file.read(HEADER.size)
        header, size = read_header(start, path), os.fstat(file.fileno()).st_size
        if size != header.size:
            raise damaged(path, f"has {size:,} bytes in place of {header.size:,}")
        self._path, self._bytes = path, map_file(file, size)
        contents = self._read_contents(header)
        self.manifest = msgspec.structs.replace(contents.manifest, slim=True, samples={}, tables={})
        self.language = language_of(contents.language, self.manifest, path)
        first = aligned(HEADER.size + header.contents_size)
        self._check_places(contents.places, first)
        self.arrays = {name: self._map(file, first, place) for name, place in contents.places.items()}
        check_once(path, file, state, start, self.check)

    def check(self) -> None:
        from wikinym.kb.checks import check_values

        if CHECKSUM.pack(zlib.crc32(self._bytes[: -CHECKSUM.size])) != self._bytes[-CHECKSUM.size :]:
            raise damaged(self._path, "does not match its checksum")
        check_values(self._path, self.manifest, self.language, self.arrays)

    def _read_contents(self, header: Header) -> Contents:
        encoded = self._bytes[HEADER.size : HEADER.size + header.contents_size]
        if header.contents_size > _LARGEST_CONTENTS or zlib.crc32(encoded) != header.contents_checksum:
            raise damaged(self._path, "has a table of contents that does not match its checksum")
        try:
            contents = msgspec.json.decode(encoded, type=Contents)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise damaged(self._path, f"has a table of contents that cannot be read ({error})") from error
        if contents.manifest.wikinym_format != header.wikinym_format:
            raise damaged(self._path, "gives two formats")
        if set(contents.places) != set(contents.manifest.arrays) or not all(map(serves_linking, contents.places)):
            raise damaged(self._path, "has other arrays than it should")
        return contents

    def _check_places(self, places: dict[str, Place], first: int) -> None:
        end, left_out, filled = first, 0, 0
        for name, place in places.items():
            width, start = struct.calcsize(place.typecode), first + place.start
            is_inside = aligned(end) == start <= start + place.stored <= len(self._bytes) - CHECKSUM.size
            has_last_value = 0 < place.stored <= place.size or place.size == place.stored
            if not (is_inside and has_last_value) or place.stored % width or place.size % width:
                raise damaged(self._path, f"has no valid place for the array {name!r}")
            end = start + place.stored
            left_out += place.size - place.stored
            filled += (place.size - place.stored) * any(self._bytes[end - width : end])
        if filled > MOST_FILLED or left_out > LEFT_OUT_PER_BYTE * len(self._bytes):
            raise damaged(self._path, "has arrays that are far longer than what it stores of them")

    def _map(self, file: BinaryIO, first: int, place: Place) -> "memoryview[Any]":
        start = first + place.start
        content = self._bytes[start : start + place.stored]
        if place.stored < place.size:
            content = map_extended(file, start, content, place.size, struct.calcsize(place.typecode))
        return (memoryview(content.tobytes()) if place.size < MAPPED_FROM else content).cast(place.typecode)


# However often a file is opened, the process maps it once.
_open: WeakValueDictionary[tuple[object, ...], LinkerFile] = WeakValueDictionary()


def open_linker_file(path: Path) -> LinkerFile:
    try:
        file = path.open("rb")
    except PermissionError as error:
        raise WikinymError(f"Cannot read {path}: {error.strerror}.") from error
    with file:
        state = state_of(file)
        return _open.get((path, state)) or _open.setdefault((path, state), LinkerFile(path, file, state))


def read_header(start: bytes, name: Location) -> Header:
    """`start` is the file's first bytes."""
    if not start.startswith(MAGIC) or len(start) < HEADER.size:
        is_pointer = start.startswith(b"version https://git-lfs")
        reason = "only Git LFS's pointer to one" if is_pointer else "a file that does not start as a linker's does"
        if compression_of_start(start):
            reason = "compressed. A linker file is mapped in place, so unpack it first"
        raise WikinymError(f"{name} is not a knowledge base: it is {reason}.")
    header = Header(*HEADER.unpack_from(start))
    require_known_format(header.wikinym_format, name)
    return header


def names_linker_file(location: Location) -> bool:
    return split_name(location)[1:] == (SUFFIX, "")


def is_linker_file(location: Location) -> bool:
    """By its name or, if it is a plain file on this machine, by its start."""
    if names_linker_file(location):
        return True
    if is_url(location) or not Path(location).is_file() or not os.access(location, os.R_OK):
        return False
    with Path(location).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def aligned(offset: int) -> int:
    return -(-offset // ALIGNMENT) * ALIGNMENT
