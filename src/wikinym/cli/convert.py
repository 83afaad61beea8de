"""`wikinym convert`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO

from wikinym.cli.options import say
from wikinym.errors import WikinymError

if TYPE_CHECKING:
    from wikinym.documents import Document
    from wikinym.formats.annotated import Writer


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="Annotated documents in any format, or - for standard input.")
    add("-o", "--output", metavar="FILE", default="-", help="Its name chooses the format. Default: standard output.")
    add("--format", help="jsonl, parquet, conll, nif, html and more. Default: as the name says, or jsonl.")
    add("--input-format", metavar="FORMAT", help="The format to read. Default: told from the content.")
    add("--kb", help="A knowledge base, to follow redirects and translate ids.")
    add(
        "--ids",
        choices=("title", "wikidata", "freebase", "dbpedia", "wikipedia", "wikinym"),
        help="Name the entities this way. wikinym gives the ids, titles and URLs that linking with --kb gives today.",
    )
    add("--language", metavar="CODE", help="For tokens and for links made from titles. Default: the KB's, or en.")


def run(options: Namespace) -> None:
    from wikinym.files.guard import check_outputs
    from wikinym.files.locations import STANDARD_STREAM
    from wikinym.files.writing import create
    from wikinym.formats import registry
    from wikinym.formats.annotated import DEFAULT_WIKI, WriteOptions
    from wikinym.kb.identities import Identities
    from wikinym.kb.store import KnowledgeBase
    from wikinym.languages import is_language_code, load_language

    output, ids, code = options.output, options.ids, options.language
    format = options.format or ("jsonl" if output == STANDARD_STREAM else registry.format_of_name(output))
    if format is None and output.lower().endswith(".parquet"):
        format = "parquet"
    if format is None:
        raise WikinymError(
            f"Cannot tell a format from the name {output}. Add --format: {', '.join(registry.WRITABLE)}."
        )
    if code and not is_language_code(code):
        raise WikinymError(f"{code!r} is not a language code, such as 'de'.")
    if ids == "wikinym" and not options.kb:
        raise WikinymError("--ids wikinym needs --kb, the knowledge base whose ids to give.")
    check_outputs([output], [options.file, options.kb])
    kb = KnowledgeBase(options.kb) if options.kb else None
    language = kb.language if kb and not code else load_language(code or DEFAULT_WIKI)
    identities = Identities(kb, language)
    unconverted = 0

    def converted(document: "Document") -> "Document":
        nonlocal unconverted
        unconverted += sum(identities.convert(mention, ids) for mention in document.mentions)
        return document

    write_options = WriteOptions("wikipedia" if ids in ("title", "wikinym") else ids, language)
    write = _write_parquet if format == "parquet" else partial(_write, registry.writer(format, write_options))
    with registry.open_documents(options.file, options.input_format) as (_, documents), create(output) as destination:
        write(map(converted, documents) if ids else documents, destination)
    if unconverted:
        advice = "" if kb else " Give --kb to look them up."
        cause = f"have no entity in {options.kb}" if ids == "wikinym" else f"have no {ids} id"
        say(f"wikinym: {unconverted:,} mentions {cause} and were left as they are.{advice}")


def _write(writer: "Writer", documents: Iterator["Document"], destination: BinaryIO) -> None:
    if writer.finish:
        destination.write(writer.encode_all(documents))
    else:
        destination.writelines(chain([writer.header], map(writer.encode, documents), [writer.footer]))


def _write_parquet(documents: Iterator["Document"], destination: BinaryIO) -> None:
    from wikinym.formats.arrow import parquet_writer, to_batches

    with parquet_writer(destination) as write:
        for batch in to_batches(documents):
            write(batch)
