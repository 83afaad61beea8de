"""A large file's content in chunks, unpacked as fast as its compression allows."""

import codecs
from collections.abc import Iterable, Iterator
from pathlib import Path

from wikinym.errors import WikinymError
from wikinym.files.compression import compression_of
from wikinym.files.reading import open_bytes
from wikinym.sources.bz2_blocks import read_blocks

CHUNK_BYTES = 1 << 20

_LONGEST_LINE_BYTES = 64 << 20


def read_chunks(path: Path) -> Iterator[bytes]:
    if compression_of(path) == ".bz2":
        # Several times as fast as the standard library.
        yield from (data for _, data in read_blocks(path))
        return
    with open_bytes(path) as file:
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
