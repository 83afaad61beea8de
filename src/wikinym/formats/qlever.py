"""The three files of a QLever text index: words, texts, and triples that name every entity among the words."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from wikinym.files.guard import FolderKind
from wikinym.files.work_folder import replaced_folder
from wikinym.formats.qlever_lines import numbered

_SUFFIXES = (".wordsfile.tsv", ".docsfile.tsv", ".nt")

# The row of one of the wiki's entities, or the triples of any other.
Entity = int | bytes
# Gives the triples of those that it has not been given before.
Describe = Callable[[list[Entity]], bytes]


class Records(msgspec.Struct):
    """A part of the three files, whose records have no ids yet."""

    words: bytes
    docs: bytes
    count: int
    entities: list[Entity]


class TextIndex:
    """The open files. `count` is the number of records in them."""

    def __init__(self, words: BinaryIO, docs: BinaryIO, triples: BinaryIO, describe: Describe) -> None:
        self._words, self._docs, self._triples = words, docs, triples
        self._describe = describe
        self.count = 0

    def write(self, records: Records) -> None:
        self._words.write(numbered(records.words, self.count))
        self._docs.write(numbered(records.docs, self.count))
        self.count += records.count
        self._triples.write(self._describe(records.entities))


@contextlib.contextmanager
def create_text_index(folder: Path, name: str, describe: Describe) -> Iterator[TextIndex]:
    """Write `name.wordsfile.tsv`, `name.docsfile.tsv` and `name.nt` into a folder that appears only when whole."""
    names = [name + suffix for suffix in _SUFFIXES]
    kind = FolderKind("a set of QLever files", lambda old: names if all((old / n).exists() for n in names) else None)
    with replaced_folder(folder, kind) as temporary, contextlib.ExitStack() as files:
        words, docs, triples = (files.enter_context((temporary / name).open("wb")) for name in names)
        yield TextIndex(words, docs, triples, describe)
