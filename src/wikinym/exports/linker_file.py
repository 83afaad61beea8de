"""Writing a slim knowledge base as the one file that `kb/linker_file.py` reads."""

import zlib
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

import msgspec
import numpy as np

from wikinym.kb.linker_file import CHECKSUM, HEADER, LEFT_OUT_PER_BYTE, MAGIC, MOST_FILLED, Contents, Place, aligned
from wikinym.kb.manifest import Manifest
from wikinym.languages import Language

_PIECE = 1 << 20
# A shorter run of equal values at an array's end is not worth a map of its own.
_SHORTEST_LEFT_OUT = 1 << 12


class Packing:
    """Where everything goes in the file. Its size is known before it is written."""

    def __init__(self, manifest: Manifest, language: Language, arrays: "Mapping[str, memoryview[Any]]") -> None:
        self._format, self._arrays = manifest.wikinym_format, arrays
        self._places: dict[str, Place] = {}
        repeated = {name: _repeated_bytes(values) for name, values in arrays.items()}
        end, may_fill = 0, MOST_FILLED
        may_leave = LEFT_OUT_PER_BYTE * sum(values.nbytes - repeated[name] for name, values in arrays.items())
        for name, values in arrays.items():
            is_filled = bool(repeated[name]) and any(values[-1:].cast("B"))
            left_out = min(repeated[name], may_leave, may_fill if is_filled else may_leave)
            left_out -= left_out % values.itemsize
            may_leave, may_fill = may_leave - left_out, may_fill - is_filled * left_out
            typecode: Any = values.format
            self._places[name] = Place(typecode, aligned(end), values.nbytes - left_out, values.nbytes)
            end = aligned(end) + values.nbytes - left_out
        self._contents = msgspec.json.encode(Contents(manifest, msgspec.to_builtins(language), self._places))
        self.size = aligned(HEADER.size + len(self._contents)) + end + CHECKSUM.size

    def write(self, file: BinaryIO) -> None:
        checksum = 0
        for piece in self._pieces():
            file.write(piece)
            checksum = zlib.crc32(piece, checksum)
        file.write(CHECKSUM.pack(checksum))

    def _pieces(self) -> Iterator[bytes | memoryview]:
        yield HEADER.pack(MAGIC, self._format, self.size, len(self._contents), zlib.crc32(self._contents))
        yield self._contents
        end = HEADER.size + len(self._contents)
        for name, place in self._places.items():
            yield bytes(aligned(end) - end)
            stored = self._arrays[name].cast("B")[: place.stored]
            yield from (stored[start : start + _PIECE] for start in range(0, len(stored), _PIECE))
            end = aligned(end) + place.stored


def _repeated_bytes(values: "memoryview[Any]") -> int:
    """How much of an array's end only repeats the value before it."""
    numbers = np.frombuffer(values, f"u{values.itemsize}")
    start = len(numbers)
    while start:
        first = max(start - _PIECE, 0)
        if len(others := np.flatnonzero(numbers[first:start] != numbers[-1])):
            start = first + int(others[-1]) + 1
            break
        start = first
    repeated = (len(numbers) - start - 1) * values.itemsize
    return repeated if repeated >= _SHORTEST_LEFT_OUT else 0
