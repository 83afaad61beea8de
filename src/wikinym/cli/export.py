"""`wikinym export`"""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from wikinym.cli.pipes import reader_may_leave
from wikinym.errors import WikinymError

_UNITS = {"linker": "index files", "qlever": "records"}


def export(
    kb: Annotated[Path, Argument(metavar="KB", help="A knowledge base's folder.")],
    what: Annotated[
        Literal["gazetteer", "translations", "disambiguations", "contexts", "articles", "linker", "qlever"],
        Argument(metavar="WHAT", help="What to write."),
    ],
    output: Annotated[
        str,
        Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A .parquet, .jsonl or .tsv file, or - for standard output. For linker and qlever, a folder.",
        ),
    ],
    format: Annotated[
        Literal["parquet", "jsonl", "tsv"] | None, Option(help="A table's format, whatever the file's name.")
    ] = None,
    types: Annotated[
        list[str] | None,
        Option("--type", metavar="TYPE", help="Only entities of PER, ORG, LOC, MISC or a fine type. May be repeated."),
    ] = None,
    names_only: Annotated[bool, Option("--names-only", help="Leave out concepts, such as Jazz.")] = False,
    languages: Annotated[
        list[str] | None,
        Option("--language", metavar="CODE", help="Only translations into this language. May be repeated."),
    ] = None,
    min_count: Annotated[
        int, Option(metavar="N", min=0, help="Only names that are linked to their entity this often.")
    ] = 0,
    ids: Annotated[
        Literal["wikipedia", "wikidata", "freebase", "dbpedia"] | None,
        Option(help="For qlever: whose IRIs name the entities. Default: wikipedia."),
    ] = None,
    concepts: Annotated[bool, Option("--concepts", help="For qlever: also link common nouns.")] = False,
    threshold: Annotated[
        float | None, Option(metavar="P", min=0, max=1, help="For qlever: the lowest score that is linked.")
    ] = None,
    workers: Annotated[int | None, Option(metavar="N", min=1, help="Processes. Default: one a core.")] = None,
    memory: Annotated[str | None, Option(metavar="SIZE", help="Such as 4GB. Default: half of what there is.")] = None,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="The address of a Dask scheduler.")] = None,
) -> None:
    """Write a gazetteer, translations, disambiguations, contexts, articles, a slim linker or QLever's files."""
    from wikinym.exports import api
    from wikinym.formats.files import STANDARD_STREAM

    on_terminal = output == STANDARD_STREAM and sys.stdout.isatty()
    if on_terminal and format == "parquet":
        raise WikinymError("Parquet is not text, so it is not written to a terminal. Name a file with -o.")
    with reader_may_leave(output == STANDARD_STREAM):
        count = api.export(
            kb,
            what,
            output,
            format=format,
            types=types or (),
            names_only=names_only,
            languages=languages or (),
            min_count=min_count,
            ids=ids,
            concepts=concepts,
            threshold=threshold,
            workers=workers,
            memory=memory,
            cluster=cluster,
            progress=not on_terminal,
        )
        if output != STANDARD_STREAM:
            print(f"Wrote {count:,} {_UNITS.get(what, 'rows')} to {output}.", file=sys.stderr)
        if what == "translations" and not count:
            print("Language links come from a langlinks table beside the dump, or from --wikidata.", file=sys.stderr)
