"""The `wikinym` command. Each subcommand imports its work when it runs, so that the others start quickly."""

import signal
import sys

import typer

from wikinym.cli.build import build
from wikinym.cli.convert import convert
from wikinym.cli.corpus import corpus
from wikinym.cli.demo import demo
from wikinym.cli.download import download
from wikinym.cli.evaluate import evaluate
from wikinym.cli.export import export
from wikinym.cli.inspect import info, lookup
from wikinym.cli.link import link
from wikinym.cli.serve import serve
from wikinym.errors import WikinymError

app = typer.Typer(
    help="Find, type and link names in text with a knowledge base built from any Wikipedia.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(demo)
app.command()(download)
app.command()(evaluate)
app.command()(convert)
app.command()(build)
app.command()(link)
app.command()(corpus)
app.command()(lookup)
app.command()(info)
app.command()(serve)
app.command()(export)


def main() -> None:
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        app(prog_name="wikinym")
    except BaseException as error:
        # DuckDB and other libraries turn Ctrl-C into errors of their own. A server takes it as its normal end.
        if interrupted and getattr(error, "code", None) != 0:
            print("wikinym: Stopped by Ctrl-C.", file=sys.stderr)
            sys.exit(128 + signal.SIGINT)
        if isinstance(error, WikinymError | OSError):
            sys.exit(f"wikinym: {error}")
        raise
