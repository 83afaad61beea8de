"""One run of `wikinym link`: which files are read, where the output goes, and what must not be overwritten."""

import contextlib
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, BinaryIO

import msgspec

from wikinym.errors import WikinymError
from wikinym.formats import registry
from wikinym.formats.annotated import Namespace
from wikinym.formats.files import STANDARD_STREAM, absolute, create, create_stored, is_url, split_name
from wikinym.formats.inputs import INCOMPLETE, InputFile, find_inputs
from wikinym.formats.qlever import TextIndex, create_text_index
from wikinym.formats.records import Chunk, layout_of_name, text_chunk
from wikinym.linking.batch import chunks_of, link_stream
from wikinym.linking.job import OUTPUT_SUFFIXES, QLEVER, Job, Output
from wikinym.runner import Runner
from wikinym.runner.progress import Progress

# Less input than this is linked before workers would have started.
_POOL_BYTES = 4_000_000
_COMPRESSION_RATIO = 3
_SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")

Say = Callable[[str], None]


class Destination(msgspec.Struct, frozen=True):
    location: str
    is_folder: bool

    @classmethod
    def choose(cls, output: str | None, files: Sequence[str]) -> "Destination":
        """A folder if it is one, ends with a slash, or has no suffix while an input is a folder."""
        if output is None or output == STANDARD_STREAM:
            return cls(STANDARD_STREAM, False)
        is_new_name = not any(split_name(output)[1:]) and (is_url(output) or not Path(output).exists())
        is_folder = _is_folder(output) or (is_new_name and any(map(_is_folder, files)))
        return cls(absolute(output).rstrip("/") if is_folder else absolute(output), is_folder)

    def output(self, format: str | None, compression: str | None, namespace: Namespace | None) -> Output:
        """What to write, from the options or else from the file's name."""
        if format == QLEVER:
            if self.location == STANDARD_STREAM or is_url(self.location) or compression:
                raise WikinymError("QLever needs three uncompressed files. Name a local folder for them with -o.")
            return Output(format, namespace=namespace)
        if namespace == "freebase":
            raise WikinymError("Only --format qlever has Freebase ids. For other formats, see wikinym convert --ids.")
        on_terminal = self.location == STANDARD_STREAM and sys.stdout.isatty()
        _, suffix, named_compression = ("", "", "") if self.is_folder else split_name(self.location)
        if format is None and suffix:
            format = "parquet" if layout_of_name(self.location) == "parquet" else registry.format_of_name(self.location)
        if format is None and suffix in _SPREADSHEET_SUFFIXES:
            raise WikinymError(f"There is no {suffix} output. Write .jsonl or .parquet, or choose a --format.")
        format = format or ("text" if on_terminal else "jsonl")
        compression = f".{compression}" if compression else named_compression
        if format not in OUTPUT_SUFFIXES:
            choices = ", ".join([*OUTPUT_SUFFIXES, QLEVER])
            raise WikinymError(f"Cannot write the format {format!r}. Choose from {choices}.")
        if compression != named_compression and not self.is_folder and self.location != STANDARD_STREAM:
            raise WikinymError(f"With --compress {compression[1:]}, the output's name must end in {compression}.")
        if format == "parquet" and compression:
            raise WikinymError(f"Parquet is compressed inside already, so leave out {compression}.")
        if on_terminal and (format == "parquet" or compression):
            raise WikinymError("This output is not text, so it is not written to a terminal. Name a file with -o.")
        return Output(format, compression, namespace, on_terminal)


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
            _protect(job, inputs, [destination.location, *filter(None, [rejects])])
            chunks = chain(map(_argument_chunk, texts), chunks_of(inputs, job))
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
    from wikinym.linking.shards import link_shards, plan_shards

    if texts:
        raise WikinymError("--text cannot go to an output folder. Give -o a file's name.")
    if not is_url(folder) and Path(folder).is_file():
        raise WikinymError(f"{folder} is a file, so it cannot be the output folder.")
    shards = plan_shards(job, inputs, folder)
    _protect(job, inputs, [*(shard.output for shard in shards), *filter(None, [rejects])])
    with _rejects_file(rejects) as rejects_file:
        totals, skipped = link_shards(job, shards, folder, rejects_file, runner)
    done_before = f" Skipped {_count(skipped, 'file')} that an earlier run had done." if skipped else ""
    say(f"{folder} holds {_count(totals.documents, 'document')} in {_count(len(shards), 'file')}.{done_before}")
    return totals.rejected


def _gather(files: Sequence[str], destination: Destination, job: Job, say: Say) -> Iterator[InputFile]:
    """An output folder below an input folder is no input. Nor is a file of an unknown kind, and the user is told."""
    output = _identity(destination.location) if destination.is_folder else None

    def is_output(location: str) -> bool:
        return location.startswith(f"{output}/") if is_url(location) else _identity(location) == output

    for argument in files:
        if output and _identity(absolute(argument).rstrip("/")) == output:
            raise WikinymError(f"{argument} is an input, so it cannot be the output folder too.")
        found = list(find_inputs(argument, is_output if output else lambda _: False))
        strangers = dict.fromkeys(source for source in found if source.relative and not _is_readable(source, job))
        if any(source.relative.rpartition("/")[2] == INCOMPLETE for source in strangers):
            raise WikinymError(f"{argument} holds the output of a run that has not finished.")
        if len(strangers) == len(found):
            raise WikinymError(f"{argument} holds no text, JSON Lines, CSV or Parquet files. See --input-format.")
        if strangers:
            say(f"Left out {_count(len(strangers), 'file')} of no known kind, such as {next(iter(strangers)).name}.")
        yield from (source for source in found if source not in strangers)


def _is_readable(source: InputFile, job: Job) -> bool:
    stem, suffix, _ = split_name(source.relative)
    is_marker = stem.startswith("_") and not suffix
    return not is_marker and bool(job.reading.layout or layout_of_name(source.relative))


def _is_folder(location: str) -> bool:
    return location.endswith(("/", os.sep)) or (not is_url(place := absolute(location)) and Path(place).is_dir())


def _is_small(inputs: list[InputFile]) -> bool:
    def text_bytes(source: InputFile) -> int:
        if source.size is None:
            return _POOL_BYTES
        is_packed = split_name(source.location)[2] or layout_of_name(source.location) == "parquet"
        return source.size * (_COMPRESSION_RATIO if is_packed else 1)

    return sum(map(text_bytes, inputs)) < _POOL_BYTES


def _argument_chunk(text: str) -> Chunk:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise WikinymError(f"--text has a byte at position {error.start} that is not UTF-8 text.") from error
    return text_chunk("--text", text)


def _create_output(job: Job, location: str) -> contextlib.AbstractContextManager[BinaryIO | TextIndex]:
    if job.output.format == QLEVER:
        return create_text_index(Path(location), "documents", job.qlever_encoder().describe)
    return create_stored(location)


def _rejects_file(rejects: str | None) -> contextlib.AbstractContextManager[BinaryIO | None]:
    return create(rejects) if rejects else contextlib.nullcontext()


def _protect(job: Job, inputs: list[InputFile], outputs: Iterable[str]) -> None:
    """Refuse an output that is, under any name, an input, another output or a part of the knowledge base."""
    taken = {_identity(source.location, sys.stdin): f"the input {source.name}" for source in inputs}
    if job.source.entities:
        taken[_identity(job.source.entities, sys.stdin)] = "the entity list"
    kb = Path(job.source.kb).resolve()
    for output in map(absolute, outputs):
        identity = _identity(output, sys.stdout)
        name = "standard output" if output == STANDARD_STREAM else output
        if identity is not None and identity in taken:
            raise WikinymError(f"Writing to {name} would overwrite {taken[identity]}.")
        if output != STANDARD_STREAM and not is_url(output) and Path(output).resolve().is_relative_to(kb):
            raise WikinymError(f"{name} is inside the knowledge base. Write it somewhere else.")
        taken[identity] = "another output of this run"


def _identity(location: str, stream: IO[str] | None = None) -> object:
    """Equal for all names of one file or folder, and None for a pipe or a device."""
    if is_url(location):
        return location
    try:
        status = os.fstat(stream.fileno()) if stream and location == STANDARD_STREAM else Path(location).stat()
    except OSError:
        return None if location == STANDARD_STREAM else str(Path(location).resolve())
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode) else None


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
