"""From a command line to a command's module and its options."""

import importlib
import re
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterable, Sequence
from types import ModuleType

from wikinym.cli.commands import COMMANDS
from wikinym.cli.options import shielded, unshielded
from wikinym.version import __version__


def parse(arguments: Sequence[str]) -> tuple[ModuleType, Namespace]:
    if not arguments or arguments[0] == "help":
        arguments = [*arguments[1:2], "--help"]
    # In two steps, since argparse's own subcommands take no files after an option.
    name = _choose_command(arguments[0])
    module = importlib.import_module(f"wikinym.cli.{name}")
    parser = _parser_of(name)
    module.add_arguments(parser)
    parser.register("type", None, unshielded)
    options, unknown = parser.parse_known_intermixed_args(list(shielded(arguments[1:])))
    if unknown:
        known = re.findall(r"--[\w-]+", parser.format_help())
        hint = _nearest(unknown[0].partition("=")[0], known) or f"`wikinym {name} --help` lists the options."
        parser.error(f"unrecognized arguments: {' '.join(map(unshielded, unknown))}. {hint}")
    return module, options


def _parser_of(name: str) -> ArgumentParser:
    command = COMMANDS[name]
    return ArgumentParser(
        f"wikinym {name}",
        # argparse's own usage lists every option before the arguments, which buries them and any error below it.
        usage=f"%(prog)s {command.arguments}".rstrip() + " [options]",
        description=command.summary,
        epilog="examples:" + "".join(f"\n  wikinym {name} {example}" for example in command.examples),
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )


def _choose_command(argument: str) -> str:
    parser = ArgumentParser(
        "wikinym",
        description="Entity linking and named entity recognition (NER), learnt from any Wikipedia.",
        epilog="Start with `wikinym demo`. `wikinym COMMAND --help` gives a command's options and examples.",
    )
    parser.add_argument("--version", action="version", version=f"wikinym {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        commands.add_parser(name, help=command.summary)
    if argument not in COMMANDS and not argument.startswith("-") and (hint := _nearest(argument, COMMANDS)):
        parser.error(f"there is no command {argument!r}. {hint}")
    return parser.parse_args([argument]).command


def _nearest(typed: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    matches = get_close_matches(typed, list(known), n=1, cutoff=0.75)
    return f"Did you mean {matches[0]}?" if matches else None
