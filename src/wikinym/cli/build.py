"""`wikinym build`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_TYPES = "Types and ids"
_BASELINES = "Baselines"
_MACHINE = "Machine"


def build(
    sources: Annotated[list[str], Argument(help="Dump files, a folder of them, or a wiki's name such as simplewiki.")],
    output: Annotated[Path, Option("--output", "-o", help="The knowledge base's folder.")],
    partial: Annotated[
        bool, Option("--partial", help="The dump is a part of a wiki: any link target is an entity.")
    ] = False,
    language: Annotated[str | None, Option(help="A language code, or a language file of your own.")] = None,
    hold_out: Annotated[int | None, Option(help="Articles kept as gold for `evaluate`. Default: up to 200.")] = None,
    keep_wikitext: Annotated[bool, Option("--keep-wikitext", help="Store each article's markup too.")] = False,
    date: Annotated[str | None, Option(help="The run to download. Default: the newest complete one.")] = None,
    mirror: Annotated[str | None, Option(help="Download from this mirror.")] = None,
    dbpedia: Annotated[
        list[Path] | None, Option(help="DBpedia instance types or ontology; repeatable.", rich_help_panel=_TYPES)
    ] = None,
    wikidata: Annotated[Path | None, Option(help="A Wikidata JSON dump.", rich_help_panel=_TYPES)] = None,
    types_from: Annotated[
        Path | None, Option(help="A knowledge base of another language.", rich_help_panel=_TYPES)
    ] = None,
    seeds: Annotated[Path | None, Option(help="Seed categories for your own types.", rich_help_panel=_TYPES)] = None,
    ignore_case: Annotated[
        bool, Option("--ignore-case", help="Fold case and diacritics in all names.", rich_help_panel=_BASELINES)
    ] = False,
    generic: Annotated[
        bool, Option("--generic", help="Use no language's rules for text and names.", rich_help_panel=_BASELINES)
    ] = False,
    commonness_floor: Annotated[
        float | None, Option(help="Drop senses with a smaller share of a name's links.", rich_help_panel=_BASELINES)
    ] = None,
    workers: Annotated[int | None, Option(help="Processes. Default: one a core.", rich_help_panel=_MACHINE)] = None,
    memory: Annotated[
        str | None, Option(help="Such as 4GB. Default: half the machine's.", rich_help_panel=_MACHINE)
    ] = None,
    cluster: Annotated[str | None, Option(help="A Dask scheduler's address.", rich_help_panel=_MACHINE)] = None,
) -> None:
    """Build a knowledge base from a Wikipedia dump."""
    from wikinym.building.pipeline import build as build_knowledge_base
    from wikinym.kb.manifest import read_manifest

    build_knowledge_base(
        sources,
        output,
        partial=partial,
        dbpedia=dbpedia or (),
        wikidata=wikidata,
        types_from=types_from,
        seeds=seeds,
        language=language,
        hold_out=hold_out,
        keep_wikitext=keep_wikitext,
        ignore_case=ignore_case,
        generic=generic,
        commonness_floor=commonness_floor,
        workers=workers,
        memory=memory,
        cluster=cluster,
        date=date,
        mirror=mirror,
        progress=True,
        notify=lambda notice: print(f"Note: {notice}", file=sys.stderr),
    )
    counts = read_manifest(output).counts
    summary = ", ".join(f"{counts[name]:,} {name}" for name in ("articles", "entities", "names"))
    print(f"{output} is ready: {summary}.", file=sys.stderr)
