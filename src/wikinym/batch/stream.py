"""Links a stream of records into one output, in order, over any number of workers."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO

import msgspec

from wikinym.batch.job import Job
from wikinym.errors import WikinymError
from wikinym.files.compression import compress
from wikinym.files.inputs import InputFile
from wikinym.formats import entity_rows
from wikinym.formats.qlever import TextIndex
from wikinym.formats.records import CHUNK_BYTES, Chunk, read_chunks
from wikinym.runner import Runner


class Totals(msgspec.Struct):
    documents: int = 0
    rejected: int = 0


def chunks_of(inputs: Iterable[InputFile], job: Job) -> Iterator[Chunk]:
    for source in inputs:
        yield from read_chunks(source, job.reading)


def link_stream(
    job: Job,
    chunks: Iterable[Chunk],
    output: BinaryIO | TextIndex,
    rejects: BinaryIO | None,
    runner: Runner,
    advance: Callable[[int], None] | None = None,
) -> Totals:
    """This process only cuts the input and joins the output. `advance` is told each batch's number of documents."""
    totals = Totals()
    batches = _batches(chunks, 0 if job.reading.eager else CHUNK_BYTES // 2)
    with _writing(job, output) as write:
        for linked in runner.map(job.link, batches):
            write(linked.data)
            if linked.failure:
                raise WikinymError(linked.failure)
            if rejects:
                rejects.write(msgspec.json.Encoder().encode_lines(linked.rejects))
            totals.documents += linked.documents
            totals.rejected += len(linked.rejects)
            if advance:
                advance(linked.documents)
    return totals


def _batches(chunks: Iterable[Chunk], least_bytes: int) -> Iterator[list[Chunk]]:
    """Small chunks, such as short text files, travel together."""
    batch: list[Chunk] = []
    size = 0
    for chunk in chunks:
        batch.append(chunk)
        size += chunk.size + len(chunk.file)
        if size >= least_bytes:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@contextlib.contextmanager
def _writing(job: Job, output: BinaryIO | TextIndex) -> Iterator[Callable[[Any], None]]:
    if isinstance(output, TextIndex):
        yield output.write
        return
    if job.output.format == "parquet":
        from wikinym.formats.arrow import SCHEMA, parquet_writer

        with parquet_writer(output, entity_rows.schema() if job.output.per_entity else SCHEMA) as write_batch:
            yield write_batch
        return

    def write(data: bytes) -> None:
        output.write(data)
        if job.reading.eager or job.output.on_terminal:
            output.flush()

    writer = job.writer()
    if writer.finish:
        pieces: list[bytes] = []
        yield pieces.append
        write(compress(writer.finish(b"".join(pieces)), job.output.compression))
        return
    write(compress(writer.header, job.output.compression))
    yield write
    write(compress(writer.footer, job.output.compression))
