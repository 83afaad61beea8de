"""One run of `wikinym link`: which files are read, and whether they go to one output or to a folder of them."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from wikinym.batch.destination import Destination
from wikinym.batch.job import QLEVER, Job
from wikinym.batch.stream import chunks_of, link_stream
from wikinym.errors import WikinymError
from wikinym.files.guard import check_outputs, identity_of
from wikinym.files.inputs import INCOMPLETE, InputFile, find_inputs
from wikinym.files.locations import STANDARD_STREAM, absolute, is_url, split_name
from wikinym.files.writing import create, create_stored
from wikinym.formats.extraction import has_library
from wikinym.formats.qlever import TextIndex, create_text_index
from wikinym.formats.records import layout_of_name, text_chunk
from wikinym.runner import Runner
from wikinym.runner.progress import Progress

# Less input than this is linked before workers would have started.
_POOL_BYTES = 4_000_000
_COMPRESSION_RATIO = 3

Say = Callable[[str], None]


def run(
    job: Job,
    texts: Sequence[str],
    files: Sequence[str],
    destination: Destination,
    rejects: str | None,
    *,
    workers: int | None,
    cluster: str | None,
    say: Say,
) -> None:
    if rejects == destination.location == STANDARD_STREAM:
        raise WikinymError("The output and the rejects cannot both go to standard output.")
    inputs = list(_gather(files, destination, job, say))
    if workers is None and _is_small(inputs):
        workers = 1
    # Progress would be drawn over the output.
    with Runner(workers, cluster=cluster, progress=not job.output.on_terminal) as runner:
        if destination.is_folder and job.output.format != QLEVER:
            rejected = _run_shards(job, texts, inputs, destination.location, rejects, runner, say)
        else:
            check_outputs([destination.location, rejects], _read_by(job, inputs))
            chunks = chain((text_chunk("--text", text) for text in texts), chunks_of(inputs, job))
            with (
                _rejects_file(rejects) as rejects_file,
                _create_output(job, destination.location) as output,
                Progress("Linking", shown=runner.progress, unit="documents") as progress,
            ):
                rejected = link_stream(job, chunks, output, rejects_file, runner, progress.advance).rejected
    if rejected:
        say(f"{_count(rejected, 'bad record')} went to {rejects}.")


def _run_shards(
    job: Job, texts: Sequence[str], inputs: list[InputFile], folder: str, rejects: str | None, runner: Runner, say: Say
) -> int:
    from wikinym.batch.shards import link_shards, plan_shards
    from wikinym.files.receipts import OutputFolder

    if texts:
        raise WikinymError("--text cannot go to an output folder. Give -o a file's name.")
    if not is_url(folder) and Path(folder).is_file():
        raise WikinymError(f"{folder} is a file, so it cannot be the output folder.")
    shards = plan_shards(job, inputs, folder)
    read = _read_by(job, inputs)
    check_outputs([*(shard.output for shard in shards), rejects], read)
    outputs = OutputFolder(folder, shards)
    with outputs.claimed(), _rejects_file(rejects) as rejects_file:
        if to_remove := outputs.take_stock(job.keeps_going):
            check_outputs([*to_remove, rejects], read)
        skipped = sum(shard.receipt is not None for shard in shards)
        outputs.begin()
        totals = link_shards(job, shards, runner)
        if rejects_file:
            outputs.copy_rejects(rejects_file)
        edited = outputs.publish()
    if edited:
        say(f"Set aside {_count(len(edited), 'output')} that had been changed since the last run, such as {edited[0]}.")
    done_before = f" Skipped {_count(skipped, 'file')} that an earlier run had done." if skipped else ""
    say(f"{folder} holds {_count(totals.documents, 'document')} in {_count(len(shards), 'file')}.{done_before}")
    return totals.rejected


def _gather(files: Sequence[str], destination: Destination, job: Job, say: Say) -> Iterator[InputFile]:
    """An output folder below an input folder is no input. Nor is a file of an unknown kind, and the user is told."""
    output = identity_of(destination.location) if destination.is_folder else None

    def is_output(location: str) -> bool:
        return location.startswith(f"{output}/") if is_url(location) else identity_of(location) == output

    for argument in files:
        if output and identity_of(absolute(argument).rstrip("/")) == output:
            raise WikinymError(f"{argument} is an input, so it cannot be the output folder too.")
        found = list(find_inputs(argument, is_output if output else lambda _: False))
        strangers = dict.fromkeys(source for source in found if source.relative and not _is_readable(source, job))
        if any(source.relative.rpartition("/")[2] == INCOMPLETE for source in strangers):
            raise WikinymError(f"{argument} holds the output of a run that has not finished.")
        unread = dict.fromkeys(s for s in found if s.relative and s not in strangers and not _has_library(s, job))
        if len(strangers) == len(found):
            raise WikinymError(f"{argument} holds no files of a kind that wikinym reads. See --input-format.")
        if strangers:
            say(f"Left out {_count(len(strangers), 'file')} of no known kind, such as {next(iter(strangers)).name}.")
        # If there is nothing else, the first of them stops the run with the message that says what to install.
        if unread and len(unread) + len(strangers) < len(found):
            example = next(iter(unread)).name
            say(f"Left out {_count(len(unread), 'file')}, such as {example}, for want of the extra 'documents'.")
            strangers |= unread
        yield from (source for source in found if source not in strangers)


def _has_library(source: InputFile, job: Job) -> bool:
    return has_library(job.reading.layout or layout_of_name(source.relative) or "")


def _read_by(job: Job, inputs: list[InputFile]) -> list[str | None]:
    return [
        *job.source.kbs,
        job.source.entities,
        job.source.only,
        job.source.model,
        *(source.location for source in inputs),
    ]


def _is_readable(source: InputFile, job: Job) -> bool:
    stem, suffix, _ = split_name(source.relative)
    # Spark marks a finished folder with `_SUCCESS`, and Office an open file with `~$name`.
    is_marker = (stem.startswith("_") and not suffix) or stem.startswith("~$")
    return not is_marker and bool(job.reading.layout or layout_of_name(source.relative))


def _is_small(inputs: list[InputFile]) -> bool:
    def text_bytes(source: InputFile) -> int:
        if source.size is None:
            return _POOL_BYTES
        is_packed = split_name(source.location)[2] or layout_of_name(source.location) == "parquet"
        return source.size * (_COMPRESSION_RATIO if is_packed else 1)

    return sum(map(text_bytes, inputs)) < _POOL_BYTES


def _create_output(job: Job, location: str) -> contextlib.AbstractContextManager[BinaryIO | TextIndex]:
    if job.output.format == QLEVER:
        return create_text_index(Path(location), "documents", job.qlever_encoder().describe)
    return create_stored(location)


def _rejects_file(rejects: str | None) -> contextlib.AbstractContextManager[BinaryIO | None]:
    return create(rejects) if rejects else contextlib.nullcontext()


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
