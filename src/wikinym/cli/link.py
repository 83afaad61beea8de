"""`wikinym link`"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from wikinym.cli.options import (
    add_dictionary_only,
    add_entities,
    add_knowledge_base,
    add_machine,
    add_model,
    add_only,
    add_reference_rule,
    add_threshold,
    flag,
    say,
    unshielded,
    whole_number,
)
from wikinym.errors import WikinymError
from wikinym.version import __version__


def add_arguments(parser: ArgumentParser) -> None:
    add_knowledge_base(parser)
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="*",
        default=[],
        help="Texts, pages, mail, PDF, Word, Excel, JSON Lines, CSV or Parquet; folders or URLs. Default: stdin.",
    )

    source = parser.add_argument_group("input")
    add = source.add_argument
    add("--text", type=_unicode, action="append", default=[], help="Link this text. May be repeated.")
    add("--field", metavar="NAME", help='The field or column with the text, if not "text".')
    add(
        "--input-format",
        choices=("text", "lines", "jsonl", "csv", "tsv", "parquet", "mail", "pdf", "docx", "xlsx"),
        help="How to read the input, if not as its name says. With lines, each line is a document.",
    )
    add(
        "--markup",
        choices=("html", "markdown", "plain", "none"),
        help="Link only what a reader of it sees. Default: as a file's suffix says. none takes the text as it stands.",
    )
    flag(source, "--given-spans", 'Link exactly the spans under each record\'s "mentions".')
    flag(source, "--given-types", 'The same, and keep each span\'s "type", which guides its link.')

    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", metavar="PATH", help="A file, or a folder for one output per input file.")
    add(
        "--format",
        help="jsonl, parquet, text, html, nif, conll, qlever and more. "
        "Default: as the output's name says. Without one, highlighted text on a terminal, and else JSON Lines.",
    )
    add(
        "--per-entity",
        action="store_true",
        help="Write a row for each document and entity, with its salience: as jsonl, csv, tsv or parquet.",
    )
    add("--compress", choices=("gz", "bz2", "xz", "zst"), help="Compress the files of an output folder.")
    add("--ids", choices=("wikipedia", "dbpedia", "wikidata", "freebase"), help="Whose IRIs name the entities.")
    add("--rejects", metavar="FILE", help="Write bad records to this file instead of stopping.")

    linking = parser.add_argument_group("linking")
    flag(linking, "--concepts", "Also link common nouns, such as jazz.")
    flag(linking, "--references", 'Coreference: also link pronouns, and phrases such as "the city".')
    linking.add_argument(
        "--kb",
        dest="other_kbs",
        metavar="KB",
        action="append",
        default=[],
        help="A knowledge base in a further language. One is chosen for each document. May be repeated.",
    )
    add_reference_rule(linking)
    add_threshold(linking)
    linking.add_argument("--types", metavar="T,...", help="Keep only mentions of these types, such as PER,ORG.")
    add_only(linking)
    add_entities(linking)
    add_model(linking)
    add_dictionary_only(linking)
    linking.add_argument(
        "--candidates", metavar="K", type=whole_number(0), default=0, help="List each mention's K best candidates."
    )
    flag(linking, "--explain", "Show what each score rests on.")
    add_machine(parser, with_memory=False)


def _unicode(text: str) -> str:
    """Python keeps the bytes of an argument that the locale cannot decode. Such a locale is most often plain C."""
    try:
        return unshielded(text).encode(errors="surrogateescape").decode()
    except UnicodeError as error:
        raise ArgumentTypeError("the text is not UTF-8") from error


def run(options: Namespace) -> None:
    from wikinym.batch import run as linking
    from wikinym.batch.destination import Destination
    from wikinym.batch.job import QLEVER, Job, LinkerSource
    from wikinym.files.locations import STANDARD_STREAM
    from wikinym.formats.records import Reading
    from wikinym.linking.linker import Linker
    from wikinym.linking.options import Options, chosen_references, chosen_types

    texts, workers = options.text, options.workers
    given_spans, types = options.given_spans or options.given_types, chosen_types(options.types)
    if texts and given_spans:
        raise WikinymError('--given-spans needs records with "mentions", which --text cannot give.')
    source = LinkerSource.open(
        [options.kb, *options.other_kbs], options.entities, options.dictionary_only, options.model, options.only
    )
    opened = source.linker()
    for linker in [opened] if isinstance(opened, Linker) else opened.linkers.values():
        linker.check_types(None if options.given_types else types)
        if linker.only and (unknown := linker.only.unknown):
            say(f"{linker.kb.folder} lacks {len(unknown):,} of the entities in {options.only}, such as {unknown[0]!r}.")
    if not (texts or options.files) and sys.stdin.isatty():
        raise WikinymError("There is nothing to link. Give --text, files, or text on standard input.")
    files = options.files or ([] if texts else [STANDARD_STREAM])
    destination = Destination.choose(options.output, files)
    is_filter = workers == 1 and files == [STANDARD_STREAM] == [destination.location]
    references = chosen_references(options.references, options.reference_rule)
    job = Job(
        source,
        Options(
            options.concepts, references, options.threshold, options.candidates, options.explain, options.markup, types
        ),
        Reading(options.input_format, options.field, given_spans, eager=is_filter, given_types=options.given_types),
        destination.output(options.format, options.compress, options.ids, options.per_entity),
        keeps_going=options.rejects is not None,
        wikinym_version=__version__,
    )
    if options.other_kbs and job.output.format == QLEVER:
        raise WikinymError("QLever's files describe one knowledge base. Leave out --kb.")
    linking.run(job, texts, files, destination, options.rejects, workers=workers, cluster=options.cluster, say=say)
