"""`wikinym link`"""

import sys
from typing import Annotated, Any, Literal

import typer

from wikinym import __version__
from wikinym.cli.pipes import reader_may_leave
from wikinym.errors import WikinymError


def _option(panel: str, help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, show_default=False, **settings)


def link(
    kb: Annotated[str, typer.Argument(metavar="KB", help="The knowledge base's folder.")],
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE",
            help="Text, JSON Lines, CSV or Parquet files, folders of them, or URLs. The default is standard input.",
        ),
    ] = None,
    text: Annotated[
        list[str] | None, _option("Input", "Link this text. May be repeated.", "--text", metavar="TEXT")
    ] = None,
    field: Annotated[
        str | None, _option("Input", 'The field or column with the text, if not "text".', metavar="NAME")
    ] = None,
    input_format: Annotated[
        Literal["text", "lines", "jsonl", "csv", "parquet"] | None,
        _option("Input", "How to read the input, if not as its name says. With lines, each line is a document."),
    ] = None,
    given_spans: Annotated[
        bool, _option("Input", 'Link exactly the spans under each record\'s "mentions".', "--given-spans")
    ] = False,
    output: Annotated[
        str | None,
        _option("Output", "A file, or a folder for one output per input file.", "--output", "-o", metavar="PATH"),
    ] = None,
    format: Annotated[
        str | None,
        _option(
            "Output",
            "jsonl, parquet, text, html, nif, conll, elevant, qlever and more. By default the output's name says.",
            "--format",
            metavar="FORMAT",
        ),
    ] = None,
    compress: Annotated[
        Literal["gz", "bz2", "xz", "zst"] | None, _option("Output", "Compress the files of an output folder.")
    ] = None,
    ids: Annotated[
        Literal["wikipedia", "dbpedia", "wikidata", "freebase"] | None,
        _option("Output", "Whose IRIs name the entities, in formats that use IRIs."),
    ] = None,
    rejects: Annotated[
        str | None, _option("Output", "Write bad records to this file instead of stopping.", metavar="FILE")
    ] = None,
    concepts: Annotated[bool, _option("Linking", "Also link common nouns.", "--concepts")] = False,
    references: Annotated[bool, _option("Linking", "Also link pronouns and descriptions.", "--references")] = False,
    reference_rule: Annotated[
        Literal["salient", "last"] | None,
        _option("Linking", "Link references to the most salient entity that fits, or to the last one."),
    ] = None,
    threshold: Annotated[
        float | None, _option("Linking", "The lowest score that is linked.", metavar="P", min=0, max=1)
    ] = None,
    entities: Annotated[str | None, _option("Linking", "A list of your own entities.", metavar="FILE")] = None,
    dictionary_only: Annotated[
        bool, _option("Linking", "Use no model: link each name to its commonest sense.", "--dictionary-only")
    ] = False,
    candidates: Annotated[int, _option("Linking", "List each mention's K best candidates.", metavar="K", min=0)] = 0,
    explain: Annotated[bool, _option("Linking", "Show what each score rests on.", "--explain")] = False,
    workers: Annotated[
        int | None, _option("Running", "Processes. The default is one a core for large input.", metavar="N", min=1)
    ] = None,
    cluster: Annotated[str | None, _option("Running", "The address of a Dask scheduler.", metavar="ADDRESS")] = None,
) -> None:
    """Find, type and link the names in texts. Prints highlighted text on a terminal, and JSON Lines otherwise."""
    from wikinym.formats.files import STANDARD_STREAM
    from wikinym.formats.records import Reading
    from wikinym.linking.job import Job, LinkerSource
    from wikinym.linking.options import Options
    from wikinym.linking.run import Destination, run

    if text and given_spans:
        raise WikinymError('--given-spans needs records with "mentions", which --text cannot give.')
    if not (text or files) and sys.stdin.isatty():
        raise WikinymError("There is nothing to link. Give --text, files, or text on standard input.")
    files = files or ([] if text else [STANDARD_STREAM])
    destination = Destination.choose(output, files)
    is_filter = workers == 1 and files == [STANDARD_STREAM] == [destination.location]
    job = Job(
        LinkerSource.open(kb, entities, dictionary_only),
        Options(
            concepts,
            "last" if reference_rule == "last" else references or bool(reference_rule),
            threshold,
            candidates,
            explain,
        ),
        Reading(input_format, field, given_spans, eager=is_filter),
        destination.output(format, compress, ids),
        keeps_going=rejects is not None,
        wikinym_version=__version__,
    )
    with reader_may_leave(destination.location == STANDARD_STREAM):
        run(job, text or [], files, destination, rejects, workers=workers, cluster=cluster, say=_say)


def _say(message: str) -> None:
    print(message, file=sys.stderr)
