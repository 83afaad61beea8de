"""Unpacking a bz2 file from any byte offset, so that many workers can share one file without an index.

A stream is a 4-byte header, blocks that each start with a marker and their own checksum, and an end marker with a
checksum. Each block is cut out, wrapped as a stream of its own and unpacked. Packed data can look like a marker by
chance (about once in 18 TB), so a marker counts only if the block before it unpacks.
"""

import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import indexed_bzip2

from wikinym.files.reading import damaged
from wikinym.sources.bz2_bits import END_MARKER, MARKER_BITS, find_markers, shift_left

# What indexed_bzip2 raises for bad data.
_BZ2_ERRORS = (RuntimeError, ValueError)

_READ_BYTES = 1 << 20
_HEADER = b"BZh9"
_HEADER_BITS = 8 * len(_HEADER)
_CHECKSUM_BITS = 32
_TRAILER_BITS = MARKER_BITS + _CHECKSUM_BITS
_MOST_FALSE_MARKERS = 3
# 900,000 symbols of at most 20 bits, and the tables.
_LARGEST_BLOCK_BYTES = 2_400_000


def read_blocks(path: Path, start: int = 0) -> Iterator[tuple[int, bytes]]:
    """Each block that starts at or after byte `start`, with its byte offset, up to the end of the file.

    From the first good block on, every bit is accounted for. Damage before it is left to whoever reads from earlier.
    """
    with path.open("rb") as file:
        markers = _markers(file, start)
        ahead: list[tuple[int, bool]] = []
        expected = _HEADER_BITS if start == 0 else None
        while ahead := ahead + list(islice(markers, 2 + _MOST_FALSE_MARKERS - len(ahead))):
            position, starts_block = ahead.pop(0)
            if expected is not None and position != expected:
                if position < expected:
                    continue
                break
            if not starts_block:
                if expected is not None:
                    expected = -(-(position + _TRAILER_BITS) // 8) * 8 + _HEADER_BITS
                continue
            for end, _ in ahead:
                if (data := _unpack(file, position, end)) is not None:
                    expected = end
                    yield position // 8, data
                    break
        # After the last stream, the next header would have started at the end of the file.
        if expected is not None and expected != 8 * file.seek(0, io.SEEK_END) + _HEADER_BITS:
            raise damaged(path, f"no valid bz2 block at byte {expected // 8:,}")


def _markers(file: BinaryIO, start: int) -> Iterator[tuple[int, bool]]:
    while True:
        file.seek(start)
        # The extra bytes complete a marker that starts in the chunk's last byte.
        if not (chunk := file.read(_READ_BYTES + MARKER_BITS // 8)):
            return
        yield from ((8 * start + bit, kind) for bit, kind in find_markers(chunk) if bit < 8 * _READ_BYTES)
        start += _READ_BYTES


def _unpack(file: BinaryIO, start: int, end: int) -> bytes | None:
    """The content of the block between two bit offsets, or None if they do not enclose one."""
    whole_bytes, spare_bits = divmod(end - start, 8)
    if not _TRAILER_BITS // 8 < whole_bytes <= _LARGEST_BLOCK_BYTES:
        return None
    file.seek(start // 8)
    block = shift_left(file.read(whole_bytes + 2), start % 8)
    # The checksum of a stream of one block is that of the block.
    checksum = int.from_bytes(block[MARKER_BITS // 8 : _TRAILER_BITS // 8])
    last_bits = block.pop() >> (8 - spare_bits)
    trailer = (last_bits << MARKER_BITS | END_MARKER) << _CHECKSUM_BITS | checksum
    stream = b"".join((_HEADER, block, (trailer << (8 - spare_bits)).to_bytes(_TRAILER_BITS // 8 + 1)))
    try:
        with indexed_bzip2.open(io.BytesIO(stream if spare_bits else stream[:-1]), parallelization=1) as unpacked:
            return unpacked.read(_READ_BYTES) + unpacked.read()
    except _BZ2_ERRORS:
        return None
