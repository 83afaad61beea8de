"""Dividing a dump into shards that can be read in any order, by any process."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import msgspec
import pyarrow as pa

from wikinym.files.compression import compression_of
from wikinym.files.reading import damaged
from wikinym.sources.chunks import CHUNK_BYTES, read_chunks
from wikinym.sources.dumps.files import DumpFiles
from wikinym.sources.ranges import TAIL_BYTES, can_split, keep_whole, read_range, read_tail, split

SHARD_BYTES = 28_000_000
_BZ2_RATIO = 3.5
_PAGE = b"<page>"
_ROOT_START = b"<mediawiki>"
_ROOT_END = b"</mediawiki>"

# A page's id, namespace and title.
PageKey = tuple[int, int, str]


class DumpShard(msgspec.Struct, frozen=True):
    source: Path
    # Byte offsets: into the file itself, or for gz and xz into its unpacked content.
    start: int
    end: int
    # gz and xz cannot be entered in the middle, so the shard's XML is copied to this file beforehand.
    piece: Path | None = None
    # The pages that the dump has again further on, each with how many of its copies in this shard are left out.
    repeats: dict[PageKey, int] = {}

    def without(self, repeats: dict[PageKey, int]) -> "DumpShard":
        return msgspec.structs.replace(self, repeats=repeats)


def plan_shards(files: DumpFiles, scratch: Path, shard_bytes: int = SHARD_BYTES) -> list[DumpShard]:
    """Shards of about `shard_bytes` of XML each, in the order of the dump. A file that is cut short is refused."""
    shards: list[DumpShard] = []
    for number, path in enumerate(files.xml):
        if can_split(path):
            _check_ending(path, read_tail(path))
            range_bytes = shard_bytes / _BZ2_RATIO if compression_of(path) else shard_bytes
            shards += [DumpShard(path, start, end) for start, end in split(path, range_bytes)]
        else:
            shards += _cut_into_pieces(path, scratch / f"dump-{number:05}", shard_bytes)
    return shards


def read_xml(shard: DumpShard) -> Iterator[bytes]:
    """The shard's pages as one XML document, in chunks."""
    if shard.piece:
        with pa.input_stream(shard.piece) as piece:
            yield from iter(lambda: piece.read(CHUNK_BYTES), b"")
        return
    if shard.start > 0:
        yield _ROOT_START
    reached_end = yield from read_range(shard.source, shard.start, shard.end, _PAGE)
    if not reached_end:
        yield _ROOT_END


def _check_ending(path: Path, tail: bytes) -> None:
    # Without its zero bytes, the tag is the same in UTF-16.
    if _ROOT_END not in tail.replace(b"\0", b""):
        raise damaged(path, "it does not end with </mediawiki>")


def _cut_into_pieces(path: Path, folder: Path, shard_bytes: int) -> list[DumpShard]:
    """Copy the XML into documents of whole pages, packed with a codec that is quick both ways."""
    folder.mkdir(parents=True, exist_ok=True)
    shards: list[DumpShard] = []
    chunks = (data for _, data in keep_whole(_PAGE, ((True, data) for data in read_chunks(path))))
    position, rest, tail = 0, b"", b""
    while not shards or rest:
        start, piece = position, folder / f"{len(shards):05}.xml.lz4"
        with pa.output_stream(piece) as output:
            output.write(_ROOT_START if shards else b"")
            for data in chain([rest], chunks):
                cut = data.find(_PAGE, max(0, start + shard_bytes - position))
                data, rest = (data, b"") if cut < 0 else (data[:cut], data[cut:])
                position += output.write(data)
                tail = (tail + data[-TAIL_BYTES:])[-TAIL_BYTES:]
                if rest:
                    output.write(_ROOT_END)
                    break
        shards.append(DumpShard(path, start, position, piece))
    _check_ending(path, tail)
    return shards
