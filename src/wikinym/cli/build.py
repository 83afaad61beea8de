"""`wikinym build`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from wikinym.cli.options import add_machine, add_server, flag, note, pass_on_only_given, say


def add_arguments(parser: ArgumentParser) -> None:
    pass_on_only_given(parser)
    add = parser.add_argument
    add("source", metavar="SOURCE", nargs="+", help="Dump files, a folder, or a wiki's name such as simplewiki.")
    add("-o", "--output", metavar="KB", required=True, help="The knowledge base's folder.")
    flag(parser, "--partial", "The dump is a part of a wiki: any link target is an entity.")
    add("--language", metavar="CODE|FILE", help="A language code, or a language file of your own.")
    add("--hold-out", metavar="N", type=int, help="Articles kept as gold for `evaluate`. Default: 2%%, up to 200.")
    flag(parser, "--keep-wikitext", "Store each article's markup too.")
    add_server(parser.add_argument_group("with a wiki's name"))

    add = parser.add_argument_group("types and ids").add_argument
    add("--dbpedia", metavar="FILE", action="append", help="DBpedia's instance types or ontology. May be repeated.")
    add("--wikidata", metavar="FILE", help="A Wikidata JSON dump.")
    add("--types-from", metavar="KB|WIKI|none", help="A knowledge base or a wiki to learn types from.")
    add("--seeds", metavar="FILE", help="Seed categories for your own types.")

    baselines = parser.add_argument_group("baselines")
    flag(baselines, "--ignore-case", "Fold case and diacritics in all names.")
    flag(baselines, "--generic", "Use no language's rules for text and names.")
    baselines.add_argument(
        "--commonness-floor", metavar="P", type=float, help="Drop candidates whose prior is under this."
    )
    add_machine(parser)


def run(options: Namespace) -> None:
    from wikinym.building.pipeline import build

    say_ready(build(**vars(options), progress=True, notify=note))


def say_ready(folder: Path) -> None:
    from wikinym.kb.manifest import read_manifest

    counts = read_manifest(folder).counts
    summary = ", ".join(f"{counts[name]:,} {name}" for name in ("articles", "entities", "names"))
    say(f"{folder} is ready: {summary}.")
