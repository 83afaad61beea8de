"""Sharing one file of records, plain or bz2, between workers by ranges of bytes.

A range owns the records whose separator starts in it (for bz2, in a block that starts in it), and reads on to the end
of the last one. So the ranges of a file, read in any order, give each of its bytes exactly once.
"""

import io
from collections.abc import Generator, Iterator
from itertools import pairwise
from pathlib import Path

from wikinym.files.compression import compression_of
from wikinym.sources.bz2_blocks import read_blocks
from wikinym.sources.chunks import CHUNK_BYTES

TAIL_BYTES = 1 << 16


def can_split(path: Path) -> bool:
    return compression_of(path) in ("", ".bz2")


def split(path: Path, range_bytes: float) -> list[tuple[int, int]]:
    """Ranges of equal size, close to `range_bytes`. Their number is 1 or even, so that two cores end together."""
    size = path.stat().st_size
    count = max(1, min(size, 2 * round(size / range_bytes / 2)))
    return list(pairwise(size * index // count for index in range(count + 1)))


def read_range(path: Path, start: int, end: int, separator: bytes) -> Generator[bytes, None, bool]:
    """The content that the range owns, in chunks. Returns whether that reached the end of the file."""
    chunks: Iterator[tuple[bool, bytes]]
    if compression_of(path):
        chunks = ((offset < end, data) for offset, data in read_blocks(path, start))
    else:
        chunks = _plain_chunks(path, start, end)
    started = start == 0
    for owned, data in keep_whole(separator, chunks):
        if not started:
            if not owned:
                break
            if (first := data.find(separator)) < 0:
                continue
            started, data = True, data[first:]
        if not owned and (following := data.find(separator)) >= 0:
            yield data[:following]
            return False
        yield data
    return started


def keep_whole(separator: bytes, chunks: Iterator[tuple[bool, bytes]]) -> Iterator[tuple[bool, bytes]]:
    """Move the rest of a divided separator to the chunk in which it starts. Each chunk keeps its flag."""
    owned, data = next(chunks, (False, b""))
    while True:
        missing = next((separator[cut:] for cut in range(1, len(separator)) if data.endswith(separator[:cut])), b"")
        # The next chunk is not asked for sooner than needed, since unpacking it is the main cost.
        if not missing:
            yield owned, data
        following_owned, following = next(chunks, (False, b""))
        if missing:
            if following and missing.startswith(following[: len(missing)]):
                data, following = data + following[: len(missing)], following[len(missing) :]
                if not following:
                    continue
            yield owned, data
        if not following:
            return
        owned, data = following_owned, following


def read_tail(path: Path) -> bytes:
    """The last of the content, without reading the rest."""
    size = path.stat().st_size
    if not compression_of(path):
        with path.open("rb") as file:
            file.seek(-min(size, TAIL_BYTES), io.SEEK_END)
            return file.read()
    distance = TAIL_BYTES
    while True:
        tail = b""
        for _, data in read_blocks(path, max(0, size - distance)):
            tail = (tail + data)[-TAIL_BYTES:]
        if len(tail) == TAIL_BYTES or distance >= size:
            return tail
        distance *= 4


def _plain_chunks(path: Path, start: int, end: int) -> Iterator[tuple[bool, bytes]]:
    with path.open("rb") as file:
        file.seek(start)
        while data := file.read(min(end - file.tell(), CHUNK_BYTES)):
            yield True, data
        while data := file.read(TAIL_BYTES):
            yield False, data
