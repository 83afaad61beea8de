"""Dividing a dump into shards that can be read in any order, by any process.

A shard is a range of bytes in a file. It owns the pages whose opening tag starts in that range (for bz2, in a block
that starts there), and reads on to the end of the last one. So every byte of XML is read by exactly one shard.
"""

import io
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

import msgspec
import pyarrow as pa

from wikinym.sources.bz2_blocks import read_blocks
from wikinym.sources.compression import CHUNK_BYTES, compression_of, damaged, read_chunks
from wikinym.sources.dumps.files import DumpFiles

SHARD_BYTES = 28_000_000
_BZ2_RATIO = 3.5
_TAIL_BYTES = 1 << 16
_PAGE = b"<page>"
_ROOT_START = b"<mediawiki>"
_ROOT_END = b"</mediawiki>"


class DumpShard(msgspec.Struct, frozen=True):
    source: Path
    # Byte offsets: into the file itself, or for gz and xz into its unpacked content.
    start: int
    end: int
    # gz and xz cannot be entered in the middle, so the shard's XML is copied to this file beforehand.
    piece: Path | None = None


def plan_shards(files: DumpFiles, scratch: Path, shard_bytes: int = SHARD_BYTES) -> list[DumpShard]:
    """Shards of about `shard_bytes` of XML each, in the order of the dump. A file that is cut short is refused."""
    shards: list[DumpShard] = []
    for number, path in enumerate(files.xml):
        compression = compression_of(path)
        if compression in ("gz", "xz"):
            shards += _cut_into_pieces(path, scratch / f"dump-{number:05}", shard_bytes)
            continue
        _check_ending(path, _bz2_tail(path) if compression else _plain_tail(path))
        size = path.stat().st_size
        count = min(size, max(1, round(size * (_BZ2_RATIO if compression else 1) / shard_bytes)))
        shards += [DumpShard(path, *bounds) for bounds in pairwise(size * index // count for index in range(count + 1))]
    return shards


def read_xml(shard: DumpShard) -> Iterator[bytes]:
    """The shard's pages as one XML document, in chunks."""
    if shard.piece:
        with pa.input_stream(shard.piece) as piece:
            yield from iter(lambda: piece.read(CHUNK_BYTES), b"")
        return
    if compression_of(shard.source):
        chunks = ((offset < shard.end, data) for offset, data in read_blocks(shard.source, shard.start))
    else:
        chunks = _plain_chunks(shard)
    started = shard.start == 0
    for owned, data in _with_whole_tags(chunks):
        if not started:
            if not owned:
                break
            if (first := data.find(_PAGE)) < 0:
                continue
            started, data = True, _ROOT_START + data[first:]
        if not owned and (following := data.find(_PAGE)) >= 0:
            yield data[:following] + _ROOT_END
            return
        yield data
    if not started:
        yield _ROOT_START + _ROOT_END


def _with_whole_tags(chunks: Iterator[tuple[bool, bytes]]) -> Iterator[tuple[bool, bytes]]:
    """Move the rest of a divided <page> tag to the chunk in which it starts."""
    owned, data = next(chunks, (False, b""))
    while True:
        missing = next((_PAGE[length:] for length in range(1, len(_PAGE)) if data.endswith(_PAGE[:length])), b"")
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


def _plain_chunks(shard: DumpShard) -> Iterator[tuple[bool, bytes]]:
    with shard.source.open("rb") as file:
        file.seek(shard.start)
        while (left := shard.end - file.tell()) > 0 and (data := file.read(min(left, CHUNK_BYTES))):
            yield True, data
        while data := file.read(_TAIL_BYTES):
            yield False, data


def _plain_tail(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, io.SEEK_END) - _TAIL_BYTES))
        return file.read()


def _bz2_tail(path: Path) -> bytes:
    """The content of the last blocks. The very last may hold only part of the closing tag."""
    size = path.stat().st_size
    distance = _TAIL_BYTES
    while True:
        tail = b"".join(data for _, data in read_blocks(path, max(0, size - distance)))
        if len(tail.strip()) >= len(_ROOT_END) or distance >= size:
            return tail
        distance *= 2


def _check_ending(path: Path, tail: bytes) -> None:
    # Without its zero bytes, the tag is the same in UTF-16.
    if _ROOT_END not in tail[-_TAIL_BYTES:].replace(b"\0", b""):
        raise damaged(path, "it does not end with </mediawiki>")


def _cut_into_pieces(path: Path, folder: Path, shard_bytes: int) -> list[DumpShard]:
    """Copy the XML into documents of whole pages, packed with a codec that is quick both ways."""
    folder.mkdir(parents=True, exist_ok=True)
    shards: list[DumpShard] = []
    chunks = (data for _, data in _with_whole_tags((True, data) for data in read_chunks(path)))
    position, rest, tail = 0, b"", b""
    while not shards or rest:
        start, piece = position, folder / f"{len(shards):05}.xml.lz4"
        with pa.output_stream(piece) as output:
            output.write(_ROOT_START if shards else b"")
            for data in chain([rest], chunks):
                cut = data.find(_PAGE, max(0, start + shard_bytes - position))
                data, rest = (data, b"") if cut < 0 else (data[:cut], data[cut:])
                position += output.write(data)
                tail = (tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]
                if rest:
                    output.write(_ROOT_END)
                    break
        shards.append(DumpShard(path, start, position, piece))
    _check_ending(path, tail)
    return shards
