"""`wikinym train`"""

from argparse import ArgumentParser, Namespace

from wikinym.cli.options import add_knowledge_base, flag, print_json
from wikinym.errors import WikinymError


def add_arguments(parser: ArgumentParser) -> None:
    add_knowledge_base(parser)
    add = parser.add_argument
    add("labelled", metavar="LABELLED", nargs="+", help="JSON Lines, CoNLL, Label Studio, Prodigy, DocBin and more.")
    add("-o", "--output", metavar="MODEL", required=True, help="The file to write.")
    add("--format", help="The format of the labelled files. Default: told from the content.")
    flag(parser, "--partial", "They mark only some mentions: what is not marked may still be one.")
    flag(parser, "--no-validation", "Skip cross-validation, which takes most of the time.")
    flag(parser, "--json", "Print the scores as JSON.")


def run(options: Namespace) -> None:
    from wikinym.files.locations import STANDARD_STREAM
    from wikinym.training.teaching.pipeline import train

    if options.output == STANDARD_STREAM:
        raise WikinymError("Standard output gets the scores. Give the model a file's name.")
    report = train(
        options.kb,
        options.labelled,
        options.output,
        format=options.format,
        partial=options.partial,
        validate=not options.no_validation,
    )
    if options.json:
        print_json(report.as_json())
    else:
        print(report)
