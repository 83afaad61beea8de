"""What several commands share: options, the checks of their values, and how they print."""

import os
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, _ActionsContainer
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TextIO

# A parser, or a group of its options.
Group = _ActionsContainer
# No real argument holds this character.
_SHIELD = "\0"


def shielded(arguments: Iterable[str]) -> Iterator[str]:
    """Mark what is a value whatever it looks like: a text, and all that follows "--".

    argparse would take a leading dash for an option, and drop a value of "--".
    """
    rest = iter(arguments)
    for argument in rest:
        name, _, value = argument.partition("=")
        yield f"{name}={_SHIELD}--" if name.startswith("-") and value == "--" else argument
        if argument in ("--", "--text"):
            yield from (_SHIELD + value for value in islice(rest, None if argument == "--" else 1))


def unshielded(value: str) -> str:
    return value.removeprefix(_SHIELD)


def pass_on_only_given(parser: ArgumentParser) -> None:
    """For a command whose options are the keywords of a function, which then has the only copy of their defaults."""
    parser.argument_default = SUPPRESS


def probability(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError(f"must be from 0 to 1, not {text}")
    return float(text)


def whole_number(least: int, most: int | None = None) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < least:
            raise ArgumentTypeError(f"must be at least {least}, not {text}")
        if most is not None and int(text) > most:
            raise ArgumentTypeError(f"must be at most {most}, not {text}")
        return int(text)

    return number


def flag(group: Group, name: str, help: str) -> None:
    group.add_argument(name, action="store_true", help=help)


def add_knowledge_base(parser: ArgumentParser) -> None:
    parser.add_argument("kb", metavar="KB", help="A knowledge base: a folder, or a .wikinym file or its URL.")


def add_full_knowledge_base(parser: ArgumentParser) -> None:
    parser.add_argument("kb", metavar="KB", help="The folder that `wikinym build` made.")


def add_entities(group: Group) -> None:
    group.add_argument("--entities", metavar="FILE", help="Your own entities: a CSV with id, names and type.")


def add_only(group: Group) -> None:
    group.add_argument("--only", metavar="FILE", help="Link only these entities: an id or a title on each line.")


def add_model(group: Group) -> None:
    group.add_argument("--model", metavar="MODEL", help="A model that `wikinym train` has made.")


def add_dictionary_only(group: Group) -> None:
    flag(group, "--dictionary-only", "Use no model: link each name to its most frequent entity.")


def add_threshold(group: Group) -> None:
    group.add_argument(
        "--threshold",
        metavar="P",
        type=probability,
        help="The lowest score that is linked. A lower one gives more links.",
    )


def add_reference_rule(group: Group) -> None:
    group.add_argument(
        "--reference-rule",
        choices=("salient", "last"),
        help="Link references to the most salient entity that fits, or to the last one.",
    )


def add_server(group: Group) -> None:
    group.add_argument("--date", help="The dump to download, such as 2026-11-01. Default: the newest complete one.")
    group.add_argument(
        "--mirror", metavar="URL", help="A server laid out like dumps.wikimedia.org. Also set by WIKINYM_MIRROR."
    )


def add_machine(parser: ArgumentParser, *, with_memory: bool = True) -> None:
    add = parser.add_argument_group("machine").add_argument
    add("--workers", metavar="N", type=whole_number(1), help="Processes. Default: one a core.")
    if with_memory:
        add("--memory", metavar="SIZE", help="For all processes, such as 4GB. Default: half the machine's.")
    add("--cluster", metavar="ADDRESS", help="The address of a Dask scheduler.")


def note(notice: str) -> None:
    say(f"Note: {notice}")


def say(message: str) -> None:
    """Tell the user something that is no part of the output."""
    try:
        print(message, file=sys.stderr, flush=True)
    except BrokenPipeError:
        discard(sys.stderr)  # the work goes on, though nobody listens


def discard(stream: TextIO) -> None:
    """Have a stream whose reader is gone take anything, since Python flushes it again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_json(value: Any) -> None:
    import msgspec

    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
