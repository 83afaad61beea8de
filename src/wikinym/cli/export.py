"""`wikinym export`"""

import sys
from argparse import ArgumentParser, Namespace

from wikinym.cli.options import (
    add_knowledge_base,
    add_machine,
    add_threshold,
    flag,
    pass_on_only_given,
    say,
    whole_number,
)
from wikinym.errors import WikinymError

_EXPORTS = ("gazetteer", "translations", "disambiguations", "contexts", "articles", "linker", "qlever")
_UNITS = {"linker": "index files", "qlever": "records"}


def add_arguments(parser: ArgumentParser) -> None:
    pass_on_only_given(parser)
    add_knowledge_base(parser)
    parser.add_argument("what", metavar="WHAT", choices=_EXPORTS, help="One of %(choices)s.")
    parser.add_argument(
        "-o",
        "--output",
        metavar="PATH",
        required=True,
        help="A .parquet, .jsonl or .tsv file, or - for standard output. "
        "For linker, a .wikinym file or a folder. For qlever, a folder.",
    )

    tables = parser.add_argument_group("tables")
    add = tables.add_argument
    add("--format", choices=("parquet", "jsonl", "tsv"), default=None, help="The format, whatever the file's name.")
    add("--type", dest="types", metavar="TYPE", action="append", help="Only PER, ORG, LOC, MISC or a fine type.")
    flag(tables, "--names-only", "Leave out concepts, such as Jazz.")
    add("--language", dest="languages", metavar="CODE", action="append", help="Only translations into this language.")
    add("--min-count", metavar="N", type=whole_number(0), help="Only names linked to their entity this often.")

    linker = parser.add_argument_group("linker")
    linker.add_argument("--max-size", metavar="SIZE", help="Leave out what matters least, to fit a size such as 80MB.")

    qlever = parser.add_argument_group("qlever")
    qlever.add_argument(
        "--ids", choices=("wikipedia", "wikidata", "freebase", "dbpedia"), help="Whose IRIs name the entities."
    )
    flag(qlever, "--concepts", "Also link common nouns.")
    add_threshold(qlever)
    add_machine(parser)


def run(options: Namespace) -> None:
    from wikinym.exports.api import export
    from wikinym.files.locations import STANDARD_STREAM
    from wikinym.kb.linker_file import names_linker_file

    on_terminal = options.output == STANDARD_STREAM and sys.stdout.isatty()
    if on_terminal and options.format == "parquet":
        raise WikinymError("Parquet is not text, so it is not written to a terminal. Name a file with -o.")
    count = export(**vars(options), progress=not on_terminal)
    if options.what == "linker" and names_linker_file(options.output):
        say(f"Wrote {count / 1e6:,.1f} MB to {options.output}.")
    elif options.output != STANDARD_STREAM:
        say(f"Wrote {count:,} {_UNITS.get(options.what, 'rows')} to {options.output}.")
    if options.what == "translations" and not count:
        advice = " --language takes a wiki's code, such as de." if "languages" in options else ""
        say(f"No language link was found. They come from a langlinks table beside the dump, or --wikidata.{advice}")
