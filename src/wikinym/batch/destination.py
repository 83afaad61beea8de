"""Where the output of `wikinym link` goes, in which format, and what it must not overwrite."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec

from wikinym.batch.job import OUTPUT_SUFFIXES, QLEVER, Output
from wikinym.errors import WikinymError
from wikinym.files.locations import STANDARD_STREAM, absolute, is_url, split_name
from wikinym.formats import entity_rows, registry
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

    def output(
        self, format: str | None, compression: str | None, namespace: Namespace | None, per_entity: bool
    ) -> Output:
        """What to write, from the options or else from the file's name."""
        if format == QLEVER and not per_entity:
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
            if not per_entity:
                raise WikinymError(
                    f"There is no {suffix} output of mentions. Write .jsonl or .parquet, or choose a --format. "
                    "With --per-entity, .csv and .tsv have a row for each document and entity."
                )
            format = suffix[1:]
        format = format or ("jsonl" if not on_terminal else "tsv" if per_entity else "text")
        compression = f".{compression}" if compression else named_compression
        if per_entity and format not in entity_rows.SUFFIXES:
            raise WikinymError(f"--per-entity cannot write {format!r}. Choose from {', '.join(entity_rows.SUFFIXES)}.")
        if not per_entity and format not in OUTPUT_SUFFIXES:
            choices = ", ".join([*OUTPUT_SUFFIXES, QLEVER])
            raise WikinymError(f"Cannot write the format {format!r}. Choose from {choices}.")
        if compression != named_compression and not self.is_folder and self.location != STANDARD_STREAM:
            raise WikinymError(f"With --compress {compression[1:]}, the output's name must end in {compression}.")
        if format == "parquet" and compression:
            raise WikinymError(f"Parquet is compressed inside already, so leave out {compression}.")
        if on_terminal and (format in ("parquet", "spacy") or compression):
            raise WikinymError("This output is not text, so it is not written to a terminal. Name a file with -o.")
        return Output(format, compression, namespace, on_terminal, per_entity)


def _is_folder(location: str) -> bool:
    return location.endswith(("/", os.sep)) or (not is_url(place := absolute(location)) and Path(place).is_dir())
