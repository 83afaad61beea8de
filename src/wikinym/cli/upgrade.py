"""`wikinym upgrade`"""

from argparse import ArgumentParser, Namespace

from wikinym.cli.build import say_ready
from wikinym.cli.options import add_full_knowledge_base, add_machine, note, pass_on_only_given


def add_arguments(parser: ArgumentParser) -> None:
    pass_on_only_given(parser)
    add_full_knowledge_base(parser)
    parser.add_argument("-o", "--output", metavar="NEW", help="A folder for the result. Default: it replaces KB.")
    add_machine(parser)


def run(options: Namespace) -> None:
    from wikinym.building.upgrading.pipeline import upgrade

    say_ready(upgrade(**vars(options), progress=True, notify=note))
