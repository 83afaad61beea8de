"""`wikinym.export`: checks the request, and hands it to the export that it names."""

import os
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Literal, get_args

from wikinym.errors import WikinymError
from wikinym.files.guard import check_outputs
from wikinym.files.locations import absolute, is_local
from wikinym.formats.annotated import Namespace
from wikinym.kb.linker_file import SUFFIX, names_linker_file
from wikinym.kb.store import KnowledgeBase
from wikinym.runner import Runner
from wikinym.runner.resources import parse_size

What = Literal["gazetteer", "translations", "disambiguations", "contexts", "articles", "linker", "qlever"]

_TABLE_OPTIONS = ("format", "types", "names_only")
_OPTIONS = {
    "gazetteer": (*_TABLE_OPTIONS, "min_count"),
    "translations": (*_TABLE_OPTIONS, "languages"),
    "disambiguations": (*_TABLE_OPTIONS, "min_count"),
    "contexts": _TABLE_OPTIONS,
    "articles": _TABLE_OPTIONS,
    "linker": ("max_size",),
    "qlever": ("ids", "concepts", "threshold"),
}


def export(
    kb: str | os.PathLike[str],
    what: What,
    output: str | os.PathLike[str],
    *,
    format: str | None = None,
    types: Iterable[str] = (),
    names_only: bool = False,
    languages: Iterable[str] = (),
    min_count: int = 0,
    ids: Namespace | None = None,
    concepts: bool = False,
    threshold: float | None = None,
    max_size: int | str | None = None,
    workers: int | None = None,
    memory: int | str | None = None,
    cluster: str | None = None,
    progress: bool = False,
) -> int:
    """Write a resource made from a knowledge base. It appears whole or not at all.

    A linker is one file if `output` ends in .wikinym, and else a folder. To keep the file to `max_size`, in bytes or
    as "80MB", it leaves out what matters least. Its manifest says what that costs, and so does `progress`.

    Returns how many it wrote: the rows of a table, the records for QLever, or a linker's bytes or index files.
    """
    if what not in _OPTIONS:
        raise WikinymError(f"There is no export {what!r}. Choose from {', '.join(get_args(What))}.")
    given = {
        "format": format,
        "types": types,
        "names_only": names_only,
        "languages": languages,
        "min_count": min_count,
        "ids": ids,
        "concepts": concepts,
        "threshold": threshold is not None,
        "max_size": max_size is not None,
    }
    if unused := [name for name, value in given.items() if value and name not in _OPTIONS[what]]:
        raise WikinymError(f"The export {what} has no use for the option '{unused[0].replace('_', '-')}'.")
    if ids not in (None, *get_args(Namespace)):
        raise WikinymError(f"There are no ids {ids!r}. Choose from {', '.join(get_args(Namespace))}.")
    opened = KnowledgeBase(kb)
    location = absolute(os.fspath(output))
    check_outputs([location], [opened.folder])
    if what == "linker" and names_linker_file(location):
        from wikinym.exports.slim import export_file

        size = parse_size(max_size) if isinstance(max_size, str) else max_size
        if size is not None and not size > 0:
            raise WikinymError(f"{max_size!r} is not a size. Give a number of bytes, or write it like 80MB.")
        return export_file(opened, location, size, partial(print, file=sys.stderr) if progress else None)
    if max_size is not None:
        raise WikinymError(
            f"Only a linker that is one file has a max-size. Give the output a name that ends in {SUFFIX}."
        )
    if what in ("linker", "qlever") and not is_local(location):
        other = f", or a file that ends in {SUFFIX}" * (what == "linker")
        raise WikinymError(f"The export {what} is a folder on this machine{other}. Name one with -o.")

    if what == "linker":
        from wikinym.exports.slim import export_slim

        return export_slim(opened, Path(location))
    opened.require_full(f"tables for the export {what}")
    with Runner(workers, memory, cluster, progress) as runner:
        if what == "qlever":
            from wikinym.exports.qlever import export_qlever

            return export_qlever(opened, Path(location), ids, concepts, threshold, runner)

        from wikinym.exports.selection import Selection
        from wikinym.exports.table_files import TableFormat
        from wikinym.exports.tables import export_table

        selection = Selection.of(opened, types, names_only, languages, min_count)
        return export_table(opened, what, location, TableFormat.choose(location, format), selection, runner)
