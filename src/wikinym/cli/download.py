"""`wikinym download`."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def download(
    wiki: Annotated[str, typer.Argument(help="The name of a Wikipedia, such as simplewiki or dewiki.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The folder for the files. Without it, they go to the cache."),
    ] = None,
    date: Annotated[
        str | None, typer.Option(help="The run to fetch, such as 2026-11-01. Without it, the newest complete one.")
    ] = None,
    mirror: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A server laid out like dumps.wikimedia.org. Also set by WIKINYM_MIRROR."),
    ] = None,
    tables: Annotated[bool, typer.Option(help="Also fetch the SQL tables that a build can use.")] = True,
) -> None:
    """Download a wiki's dump, and print the folder to build from. Running it again resumes."""
    from wikinym.sources.download import download as fetch

    def say(message: str) -> None:
        print(message, file=sys.stderr)

    print(fetch(wiki, output, date=date, mirror=mirror, tables=tables, progress=True, say=say))
