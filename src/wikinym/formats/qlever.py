"""The three files of a QLever text index: words, texts, and triples that name every entity among the words."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from wikinym.formats.qlever_lines import numbered
from wikinym.runner.folders import replaced_folder

_SUFFIXES = (".wordsfile.tsv", ".docsfile.tsv", ".nt")
# A triple that is written again does no harm, so memory need not grow with the number of entities.
_REMEMBERED_ENTITIES = 1_000_000


class Records(msgspec.Struct):
    """A part of the three files, whose records have no ids yet. `triples` are by their entity's IRI."""

    words: bytes
    docs: bytes
    count: int
    triples: dict[bytes, bytes]


class TextIndex:
    """The open files. `count` is the number of records in them."""

    def __init__(self, words: BinaryIO, docs: BinaryIO, triples: BinaryIO) -> None:
        self._words, self._docs, self._triples = words, docs, triples
        self._described: set[bytes] = set()
        self.count = 0

    def write(self, records: Records) -> None:
        self._words.write(numbered(records.words, self.count))
        self._docs.write(numbered(records.docs, self.count))
        self.count += records.count
        self._triples.writelines(triples for iri, triples in records.triples.items() if iri not in self._described)
        if len(self._described) > _REMEMBERED_ENTITIES:
            self._described.clear()
        self._described.update(records.triples)


@contextlib.contextmanager
def create_text_index(folder: Path, name: str) -> Iterator[TextIndex]:
    """Write `name.wordsfile.tsv`, `name.docsfile.tsv` and `name.nt` into a folder that appears only when whole."""
    names = [name + suffix for suffix in _SUFFIXES]
    with (
        replaced_folder(folder, "a set of QLever files", lambda _, entries: entries == set(names)) as temporary,
        contextlib.ExitStack() as files,
    ):
        yield TextIndex(*(files.enter_context((temporary / name).open("wb")) for name in names))
