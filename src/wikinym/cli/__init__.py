"""The `wikinym` command.

Each subcommand is a module with `add_arguments` and `run`. Only the chosen one is imported, and it imports its work
when it runs, so that help and short commands start quickly.
"""

import importlib
import io
import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from types import ModuleType

from wikinym import __version__
from wikinym.cli.options import discard, shielded, unshielded
from wikinym.runner.failures import explain

COMMANDS = {
    "demo": "Build a miniature wiki that comes with the package, and link a paragraph.",
    "download": "Download a wiki's dump, and print the folder to build from.",
    "build": "Build a knowledge base from a Wikipedia dump.",
    "upgrade": "Give a knowledge base this version's types, index and models, without the dump.",
    "link": "Find, type and link the names in texts.",
    "train": "Learn your own labels, conventions and senses from labelled text.",
    "lookup": "Show a name's senses, and the other names of its likeliest entity.",
    "info": "Describe a knowledge base or a model.",
    "corpus": "Turn the articles into training data for NER.",
    "export": "Write gazetteers, translations, articles and more.",
    "evaluate": "Measure accuracy on gold sets, or on the articles that the build held out.",
    "convert": "Convert annotated documents to another format or kind of id.",
    "serve": "Serve a web page, a JSON API, NIF and DBpedia Spotlight's API.",
}


def main() -> None:
    """Run the process's command line, and turn what a user can act on into a message and an exit status."""
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A locale's own encoding, which Windows uses for a file or a pipe, cannot hold a wiki's names.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        run(sys.argv[1:])
    except BaseException as error:
        # DuckDB and other libraries turn Ctrl-C into errors of their own.
        if interrupted:
            print("wikinym: Stopped by Ctrl-C.", file=sys.stderr)
            sys.exit(128 + signal.SIGINT)
        if message := explain(error):
            sys.exit(f"wikinym: {message}")
        # Linking takes any file name, but Arrow and DuckDB fail on such a one, each in its own way.
        if isinstance(error, UnicodeEncodeError | RuntimeError) and (name := _name_that_is_not_utf8()):
            sys.exit(f"wikinym: The name {os.fsencode(name)!r} is not UTF-8, which this command needs. Rename it.")
        raise


def _name_that_is_not_utf8() -> str | None:
    names = [*sys.argv[1:], os.path.realpath(os.curdir)]
    return next((name for name in names if any("\udc80" <= character <= "\udcff" for character in name)), None)


def run(arguments: Sequence[str]) -> None:
    command, options = _parse(arguments)
    try:
        command.run(options)
        print(end="", flush=True)
    except BrokenPipeError:
        if getattr(options, "output", None) not in (None, "-"):
            raise
        discard(sys.stdout)  # a reader such as `head` has all it wants


def _parse(arguments: Sequence[str]) -> tuple[ModuleType, Namespace]:
    # In two steps, since argparse's own subcommands take no files after an option.
    name = _choose_command(arguments[:1] or ["--help"])
    command = importlib.import_module(f"wikinym.cli.{name}")
    parser = ArgumentParser(f"wikinym {name}", description=COMMANDS[name], allow_abbrev=False)
    command.add_arguments(parser)
    parser.register("type", None, unshielded)
    return command, parser.parse_intermixed_args(list(shielded(arguments[1:])))


def _choose_command(arguments: Sequence[str]) -> str:
    parser = ArgumentParser(
        "wikinym",
        description="Find, type and link names in text with a knowledge base built from any Wikipedia.",
        epilog="`wikinym COMMAND --help` lists the options of a command.",
    )
    parser.add_argument("--version", action="version", version=f"wikinym {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser.parse_args(arguments).command
