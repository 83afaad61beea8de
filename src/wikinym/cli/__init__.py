"""The `wikinym` command.

Each subcommand is a module with `add_arguments` and `run`. Only the chosen one is imported, and it imports its work
when it runs, so that help and short commands start quickly.
"""

import io
import os
import signal
import sys
from collections.abc import Sequence

from wikinym.cli.options import discard
from wikinym.cli.parsing import parse
from wikinym.runner.failures import explain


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
    command, options = parse(arguments)
    try:
        command.run(options)
        print(end="", flush=True)
    except BrokenPipeError:
        if getattr(options, "output", None) not in (None, "-"):
            raise
        discard(sys.stdout)  # a reader such as `head` has all it wants
