"""`wikinym convert`"""

from argparse import ArgumentParser, Namespace

from wikinym.cli.options import say
from wikinym.errors import WikinymError


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="Annotated documents in any format, or - for standard input.")
    add("-o", "--output", metavar="FILE", default="-", help="Its name chooses the format. Default: standard output.")
    add("--format", help="The format to write, whatever the name. Default: jsonl.")
    add("--input-format", metavar="FORMAT", help="The format to read. Default: told from the content.")
    add("--kb", help="A knowledge base, to follow redirects and translate ids.")
    add("--ids", choices=("title", "wikidata", "freebase", "dbpedia", "wikipedia"), help="Name the entities this way.")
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
    if format is None:
        raise WikinymError(
            f"Cannot tell a format from the name {output}. Add --format: {', '.join(registry.WRITABLE)}."
        )
    if code and not is_language_code(code):
        raise WikinymError(f"{code!r} is not a language code, such as 'de'.")
    check_outputs([output], [options.file, options.kb])
    kb = KnowledgeBase(options.kb) if options.kb else None
    language = kb.language if kb and not code else load_language(code or DEFAULT_WIKI)
    identities = Identities(kb, language)
    writer = registry.writer(format, WriteOptions("wikipedia" if ids == "title" else ids, language))
    unconverted = 0
    with registry.open_documents(options.file, options.input_format) as (_, documents), create(output) as destination:
        pieces: list[bytes] = []
        write = pieces.append if writer.finish else destination.write
        write(writer.header)
        for document in documents:
            if ids:
                unconverted += sum(identities.convert(mention, ids) for mention in document.mentions)
            write(writer.encode(document))
        write(writer.footer)
        if writer.finish:
            destination.write(writer.finish(b"".join(pieces)))
    if unconverted:
        advice = "" if kb else " Give --kb to look them up."
        say(f"wikinym: {unconverted:,} mentions have no {ids} id and were left as they are.{advice}")
