"""Where the output of `wikinym link` goes, in which format, and what it must not overwrite."""

import os
import stat
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

import msgspec

from wikinym.batch.job import OUTPUT_SUFFIXES, QLEVER, Job, Output
from wikinym.errors import WikinymError
from wikinym.files.inputs import InputFile
from wikinym.files.locations import STANDARD_STREAM, absolute, is_url, split_name
from wikinym.formats import registry
from wikinym.formats.annotated import Namespace
from wikinym.formats.records import layout_of_name

_SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")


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


def protect(job: Job, inputs: list[InputFile], outputs: Iterable[str]) -> None:
    """Refuse an output that is, under any name, an input, another output or a part of the knowledge base."""
    taken = {identity_of(source.location, sys.stdin): f"the input {source.name}" for source in inputs}
    if job.source.entities:
        taken[identity_of(job.source.entities, sys.stdin)] = "the entity list"
    kb = Path(job.source.kb).resolve()
    for output in map(absolute, outputs):
        identity = identity_of(output, sys.stdout)
        name = "standard output" if output == STANDARD_STREAM else output
        if identity is not None and identity in taken:
            raise WikinymError(f"Writing to {name} would overwrite {taken[identity]}.")
        if output != STANDARD_STREAM and not is_url(output) and Path(output).resolve().is_relative_to(kb):
            raise WikinymError(f"{name} is inside the knowledge base. Write it somewhere else.")
        taken[identity] = "another output of this run"


def identity_of(location: str, stream: IO[str] | None = None) -> object:
    """Equal for all names of one file or folder, and None for a pipe or a device."""
    if is_url(location):
        return location
    try:
        status = os.fstat(stream.fileno()) if stream and location == STANDARD_STREAM else Path(location).stat()
    except OSError:
        return None if location == STANDARD_STREAM else str(Path(location).resolve())
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode) else None


def _is_folder(location: str) -> bool:
    return location.endswith(("/", os.sep)) or (not is_url(place := absolute(location)) and Path(place).is_dir())
