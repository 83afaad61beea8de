"""`wikinym evaluate`"""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from wikinym.cli.options import add_dictionary_only, add_model, add_reference_rule, add_threshold, flag
from wikinym.errors import WikinymError

if TYPE_CHECKING:
    from wikinym.evaluation import Result, Settings


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="KB|GOLD", nargs="+", help="Knowledge bases, and gold files in place of the hold-out.")
    add("--predictions", metavar="FILE", action="append", default=[], help="Score this output. May be repeated.")
    flag(parser, "--json", "Print every figure and every error as JSON.")
    add("--html", metavar="FILE", help="Also write a report with curves and errors.")

    gold = parser.add_argument_group("gold sets")
    add = gold.add_argument
    add("--format", help="Their format. Default: told from the content.")
    flag(gold, "--given-spans", "Run only the tasks with given spans.")
    flag(gold, "--partial", "They mark only some mentions: ignore predictions elsewhere.")
    flag(gold, "--known-only", "Count only entities that the knowledge base holds.")
    add("--map", metavar="LABEL=TYPE,...", action="append", default=[], help="Rename labels. LABEL=O leaves one out.")

    linking = parser.add_argument_group("linking")
    add = linking.add_argument
    add("--concepts", action=BooleanOptionalAction, help="Link common nouns. Default: if the gold set has them.")
    add("--references", action=BooleanOptionalAction, help="Link pronouns. Default: if the gold set has them.")
    add_reference_rule(linking)
    add_threshold(linking)
    add_model(linking)
    add_dictionary_only(linking)


def run(options: Namespace) -> None:
    from wikinym.evaluation import Settings, labels, page, terminal
    from wikinym.evaluation.results import to_json
    from wikinym.files.writing import create

    if options.html is not None:
        _check_report_name(options.html, [*options.paths, *options.predictions, *filter(None, [options.model])])
    references = options.references
    settings = Settings(
        concepts=options.concepts,
        references="last" if options.reference_rule == "last" and references is not False else references,
        threshold=options.threshold,
        given_spans_only=options.given_spans,
        known_only=options.known_only,
        types=labels.parse_type_map(options.map),
        details=options.json or options.html is not None,
    )
    results = _evaluate(options, settings)
    if options.html is not None:
        with create(options.html) as file:
            file.write(page.render(results).encode())
    sys.stdout.buffer.write(to_json(results) if options.json else terminal.render(results).encode())


def _check_report_name(report: str, inputs: list[str]) -> None:
    """Someone who takes `--html` for a switch gives it a gold file's name."""
    from wikinym.files.guard import check_outputs
    from wikinym.formats.registry import format_of_name

    check_outputs([report], inputs)
    if Path(report).is_file() and format_of_name(report) != "html":
        raise WikinymError(f"The report would overwrite {report}. Give --html another name, such as report.html.")


def _evaluate(options: Namespace, settings: "Settings") -> "list[Result]":
    from wikinym.evaluation import evaluate_knowledge_base, evaluate_predictions, read_gold
    from wikinym.kb.linker_file import is_linker_file
    from wikinym.kb.store import KnowledgeBase

    folders = [path for path in dict.fromkeys(options.paths) if Path(path).is_dir() or is_linker_file(path)]
    files = [path for path in dict.fromkeys(options.paths) if path not in folders]
    golds = [read_gold(path, options.format, partial=options.partial) for path in files]
    if len({gold.name for gold in golds}) < len(golds):
        for gold, path in zip(golds, files, strict=True):
            gold.name = path
    if options.predictions:
        if options.model:
            raise WikinymError("--predictions scores a stored output, so it takes no --model.")
        if len(golds) != 1 or len(folders) > 1:
            raise WikinymError("--predictions takes one gold file, and at most one knowledge base.")
        kb = KnowledgeBase(folders[0]) if folders else None
        return [evaluate_predictions(path, golds[0], settings, kb) for path in options.predictions]
    if not folders:
        raise WikinymError("There is nothing to score. Give a knowledge base, or --predictions FILE.")
    return [
        result
        for folder in folders
        for result in evaluate_knowledge_base(
            folder, golds, settings, model=options.model, dictionary_only=options.dictionary_only
        )
    ]
