"""An opened knowledge base: its manifest, its language and its mapped index."""

import os
import zlib
from bisect import bisect_left
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from wikinym.errors import WikinymError
from wikinym.files.locations import absolute, is_url
from wikinym.kb.arrays import MappedArray, array_names, array_path, damaged, map_array, sample_checksum
from wikinym.kb.language import read_language
from wikinym.kb.layout import check_layout
from wikinym.kb.linker_file import open_linker_file
from wikinym.kb.lookup import Groups, Lookup, StringTable
from wikinym.kb.manifest import LANGUAGE_FILE, Manifest, read_manifest

# What an article is used for, in `article_fold`. All but the ordinary ones are withheld: while models are trained and
# scored, they count in no statistic.
ORDINARY, TRAINING, CALIBRATION, HOLD_OUT = range(4)
# The suffix of a whole copy of an array without the withheld articles, which exists only during training.
WITHHELD_COPY = ".withheld_copy"


class KnowledgeBase:
    """A folder, a linker file or the URL of one.

    Every array is mapped on opening, so a rebuild of the folder leaves an open knowledge base as it was.
    """

    def __init__(self, path: str | os.PathLike[str], unfinished: Manifest | None = None) -> None:
        """`unfinished` is for the build, whose folder has no manifest yet.

        Its arrays are mapped on first use: a task needs few of them, and Windows cannot replace a mapped file.
        """
        # What another process or machine opens it by.
        self.location = absolute(os.fspath(path))
        local = _fetched(self.location) if is_url(self.location) else Path(self.location if is_url(path) else path)
        # For a linker file, the file.
        self.folder = local.resolve()
        self.file = open_linker_file(self.folder) if local.is_file() else None
        self.manifest = self.file.manifest if self.file else unfinished or read_manifest(local)
        self.is_withheld = False
        self._unfinished = unfinished
        self._identity = self._folder_identity()
        self._checksums = dict.fromkeys(array_names(self.folder)) if unfinished else self.manifest.arrays
        self._arrays: dict[str, MappedArray] = {}
        if self.file:
            self.language = self.file.language
            self._arrays = {
                name: MappedArray(self.file.arrays[name], self.manifest.arrays[name]) for name in self.file.arrays
            }
            return
        arrays = {} if unfinished else {name: self.array(name) for name in self._checksums}
        self.language = read_language(self.folder, self.manifest)
        for name, checksum in self.manifest.samples.items():
            if sample_checksum(self.folder / name) != checksum:
                raise damaged(self.folder / name, "has changed since the build")
        if not unfinished:
            check_layout(self.folder, self.manifest, arrays)

    def __reduce__(self) -> tuple[Any, ...]:
        location = self.location if is_url(self.location) else self.folder
        return _reopen, (location, self._unfinished, self.manifest.fingerprint, self.is_withheld)

    def has(self, name: str) -> bool:
        return any(name + part in self._checksums for part in ("", ".offsets"))

    def array(self, name: str) -> "memoryview[Any]":
        return (self._arrays.get(name) or self._mapped(name)).values

    def strings(self, name: str) -> StringTable:
        return StringTable(self.array(f"{name}.offsets"), self.array(f"{name}.bytes"))

    def groups(self, name: str) -> Groups:
        return Groups(self.array(f"{name}.offsets"), self.array(f"{name}.members"))

    def lookup(self, name: str) -> Lookup:
        return Lookup(self.array(name))

    def table(self, name: str) -> Path:
        """A Parquet file, or a folder of them."""
        self._require_unchanged()
        if f"{name}.parquet" in self.manifest.tables:
            return self.table_file(f"{name}.parquet")
        if (path := find_table(self.folder, name)).exists():
            return path
        raise self._left_out(name)

    def table_file(self, name: str) -> Path:
        self._require_unchanged()
        return checked_table_file(self.folder, self.manifest, name)

    @cached_property
    def titles(self) -> StringTable:
        return self.strings("titles")

    @cached_property
    def _entity_by_title(self) -> Lookup:
        return self.lookup("entity_by_title")

    @property
    def entity_count(self) -> int:
        return len(self.titles)

    @property
    def word_slots(self) -> int:
        """The size of the hash table of words, and so of each array that goes by a word's slot."""
        return len(self.array("word_rows")) // 4

    def find_entity(self, title: str) -> int | None:
        """The row of the entity with this title, spelt in any way that a link may be. Redirects are followed."""
        row = self._find_title(title)
        if row is None:
            from wikinym.wikitext.titles import normalise_title

            row = self._find_title(normalise_title(title, self.language))
        return row

    def _find_title(self, title: str) -> int | None:
        row = self._entity_by_title.get(title)
        if row is not None or not self.manifest.sorted_titles:
            return row
        row = bisect_left(self.titles, title, self.entity_count - self.manifest.sorted_titles)
        return row if row < self.entity_count and self.titles[row] == title else None

    def find_wikidata(self, wikidata_id: str) -> int | None:
        """The row of the entity with this Wikidata id, such as "Q42"."""
        digits = wikidata_id[1:]
        if not (wikidata_id.startswith(("Q", "q")) and digits.isascii() and digits.isdigit() and len(digits) <= 10):
            return None
        return self._find_number("wikidata", int(digits))

    def find_page_id(self, page_id: int) -> int | None:
        """The row of the entity whose article has this id."""
        return self._find_number("page", page_id)

    def find_id(self, id: str) -> int | None:
        """The row of the entity with this id of a mention: "Q42", "enwiki:8091" or "enwiki:Douglas Adams"."""
        wiki, _, rest = id.partition(":")
        if wiki != self.manifest.wiki:
            return self.find_wikidata(id)
        row = self.find_entity(rest)
        # Only an entity without a page has its title in its id, and that title may be a number.
        is_pageless = row is not None and not self.array("entity_page_id")[row] and self.titles[row] == rest
        is_number = rest.isascii() and rest.isdigit() and len(rest) <= 10
        return self.find_page_id(int(rest)) if is_number and not is_pageless else row

    def _find_number(self, kind: str, number: int) -> int | None:
        ids = self.array(f"{kind}_ids")
        place = bisect_left(ids, number)
        return self.array(f"{kind}_entities")[place] if place < len(ids) and ids[place] == number else None

    def first_sentence(self, entity: int) -> str | None:
        article = self.array("entity_article")[entity]
        return self.strings("first_sentences")[article] or None if article >= 0 else None

    def withheld(self) -> Self:
        """This knowledge base as it would be without its training, calibration and hold-out articles."""
        import numpy as np

        self.require_full("statistics without the withheld articles")
        self._require_unchanged()
        view = type(self)(self.folder, self._unfinished)
        view.is_withheld = True
        for name in view.statistics():
            if view.has(name + WITHHELD_COPY):
                view._arrays[name] = view._mapped(name + WITHHELD_COPY)
            else:
                view._arrays[name] = map_array(array_path(self.folder, name), view._checksums[name], private=True)
                positions = np.asarray(view.array(f"{name}.withheld_positions"))
                np.asarray(view.array(name))[positions] = view.array(f"{name}.withheld_values")
        return view

    def with_index(self, manifest: Manifest, arrays: "Mapping[str, memoryview[Any]]") -> Self:
        """The same with another index, which is only in this process's memory."""
        view = type(self)(self.folder, self._unfinished)
        view.manifest, view._checksums = manifest, manifest.arrays
        view._arrays = {name: MappedArray(arrays[name], checksum) for name, checksum in manifest.arrays.items()}
        return view

    def statistics(self) -> list[str]:
        """The arrays that differ without the withheld articles."""
        return [name for name in self._checksums if f"{name}.withheld_positions" in self._checksums]

    def require_full(self, need: str) -> None:
        if self.manifest.slim:
            raise WikinymError(f"{self.folder} is a slim export, which has no {need}. Use the full knowledge base.")

    def checksums(self) -> dict[str, int]:
        return {name: self._mapped(name).checksum for name in self._checksums}

    def table_sizes(self) -> dict[str, int]:
        tables = self.folder / "tables"
        return {path.relative_to(tables).as_posix(): path.stat().st_size for path in sorted(tables.rglob("*.parquet"))}

    def verify(self) -> None:
        """Raise an error if any byte of the index, or the size of any table, has changed since the build.

        So does an offset or a row that is out of range.
        """
        from wikinym.kb.checks import check_values

        if self.file:
            self.file.check()
            return
        for name in self.manifest.tables:
            self.table_file(name)
        for name, checksum in self.checksums().items():
            if zlib.crc32(self.array(name)) != checksum:
                raise damaged(array_path(self.folder, name), "does not match its checksum")
        check_values(self.folder, self.manifest, self.language, {name: self.array(name) for name in self._checksums})

    def _mapped(self, name: str) -> MappedArray:
        if name not in self._checksums:
            raise self._left_out(name)
        if name not in self._arrays:
            self._arrays[name] = map_array(array_path(self.folder, name), self._checksums[name])
        return self._arrays[name]

    def _folder_identity(self) -> tuple[int, int] | None:
        path = self.folder / LANGUAGE_FILE
        return (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else None

    def _require_unchanged(self) -> None:
        if self._folder_identity() != self._identity:
            raise _rebuilt(self.folder)

    def _left_out(self, name: str) -> WikinymError:
        return WikinymError(f"{self.folder} has no '{name}'. A slim export only links; use the full knowledge base.")


def find_table(folder: Path, name: str) -> Path:
    """A table is a folder of Parquet files, or else one file."""
    path = folder / "tables" / name
    return path if path.is_dir() else path.with_suffix(".parquet")


def checked_table_file(folder: Path, manifest: Manifest, name: str) -> Path:
    """A file under `tables`, if it still has the size that the build gave it."""
    path = folder / "tables" / name
    if not path.is_file():
        raise damaged(path, "is missing")
    if manifest.tables.get(name) not in (None, path.stat().st_size):
        raise damaged(path, "is not the file that the manifest lists")
    return path


def sample_checksums(folder: Path) -> dict[str, int]:
    """What the manifest of the knowledge base in this folder is to have as `samples`."""
    paths = [folder / LANGUAGE_FILE, *(array_path(folder, name) for name in array_names(folder))]
    return {path.relative_to(folder).as_posix(): sample_checksum(path) for path in paths}


def _fetched(url: str, fingerprint: str | None = None) -> Path:
    from wikinym.kb.fetching import fetched

    return fetched(url, fingerprint)


def _rebuilt(folder: Path) -> WikinymError:
    return WikinymError(f"{folder} was rebuilt or removed after it was opened. Open it again.")


def _reopen(location: str | Path, unfinished: Manifest | None, fingerprint: str, withheld: bool) -> KnowledgeBase:
    if is_url(location):
        _fetched(str(location), fingerprint)  # this machine's cache may have an older file from there
    kb = KnowledgeBase(location, unfinished)
    if kb.manifest.fingerprint != fingerprint:
        raise _rebuilt(kb.folder)
    return kb.withheld() if withheld else kb
