"""`wikinym convert`"""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from wikinym.errors import WikinymError


def convert(
    file: Annotated[str, Argument(help="Annotated documents in any format, or - for standard input.")],
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="Its name chooses the format.")] = "-",
    format: Annotated[str | None, Option(help="The format to write, whatever the name. Default: jsonl.")] = None,
    input_format: Annotated[str | None, Option(help="The format to read. Default: told from the content.")] = None,
    kb: Annotated[Path | None, Option(help="A knowledge base, to follow redirects and translate ids.")] = None,
    ids: Annotated[
        Literal["title", "wikidata", "freebase", "dbpedia", "wikipedia"] | None,
        Option(help="Name the entities in this way."),
    ] = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help="For tokens and for links made from titles. Default: the KB's, or en.")
    ] = None,
) -> None:
    """Convert annotated documents to another format, or their entities to another kind of id."""
    from wikinym.evaluation.identities import Identities
    from wikinym.formats import registry
    from wikinym.formats.annotated import DEFAULT_WIKI, WriteOptions
    from wikinym.formats.files import STANDARD_STREAM, create
    from wikinym.kb.store import KnowledgeBase
    from wikinym.languages import load_language

    format = format or ("jsonl" if output == STANDARD_STREAM else registry.format_of_name(output))
    if format is None:
        raise WikinymError(
            f"Cannot tell a format from the name {output}. Add --format: {', '.join(registry.WRITABLE)}."
        )
    store = KnowledgeBase(kb) if kb else None
    rules = store.language if store and not language else load_language(language or DEFAULT_WIKI)
    identities = Identities(store, rules)
    writer = registry.writer(format, WriteOptions("wikipedia" if ids == "title" else ids, rules))
    unconverted = 0
    with registry.open_documents(file, input_format) as (_, documents), create(output) as destination:
        destination.write(writer.header)
        for document in documents:
            if ids:
                unconverted += sum(identities.convert(mention, ids) for mention in document.mentions)
            destination.write(writer.encode(document))
        destination.write(writer.footer)
    if unconverted:
        advice = "" if kb else " Give --kb to look them up."
        print(f"wikinym: {unconverted:,} mentions have no {ids} id and were left as they are.{advice}", file=sys.stderr)
