"""`wikinym evaluate`"""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from wikinym.errors import WikinymError


def evaluate(
    paths: Annotated[
        list[str],
        Argument(metavar="KB... GOLD...", help="Knowledge bases (folders) and gold files. Default: the hold-out."),
    ],
    predictions: Annotated[
        list[str] | None, Option(metavar="FILE", help="Score this stored output instead of linking. Repeatable.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print every figure and every error as JSON.")] = False,
    html: Annotated[str | None, Option(metavar="FILE", help="Also write a report with curves and errors.")] = None,
    format: Annotated[str | None, Option(help="The gold files' format. Default: told from the content.")] = None,
    concepts: Annotated[bool | None, Option(help="Link common nouns. Default: if the gold set has them.")] = None,
    references: Annotated[bool | None, Option(help="Link pronouns. Default: if the gold set has them.")] = None,
    reference_rule: Annotated[
        Literal["salient", "last"], Option(help="Link references to the most salient entity that fits, or the last.")
    ] = "salient",
    threshold: Annotated[float | None, Option(min=0, max=1, help="The lowest score of a link.")] = None,
    dictionary_only: Annotated[bool, Option("--dictionary-only", help="Score the baseline without models.")] = False,
    given_spans: Annotated[bool, Option("--given-spans", help="Run only the tasks with given spans.")] = False,
    partial: Annotated[
        bool, Option("--partial", help="The gold marks only some mentions: ignore predictions elsewhere.")
    ] = False,
    known_only: Annotated[
        bool, Option("--known-only", help="Count only gold entities that the knowledge base holds.")
    ] = False,
    type_map: Annotated[
        list[str] | None, Option("--map", metavar="LABEL=TYPE,...", help="Rename type labels. LABEL=O leaves one out.")
    ] = None,
) -> None:
    """Measure accuracy on gold sets, or on the articles that the build held out."""
    from wikinym import evaluation
    from wikinym.evaluation import labels, page, terminal
    from wikinym.evaluation.results import to_json
    from wikinym.formats.files import create
    from wikinym.kb.store import KnowledgeBase

    folders = [path for path in dict.fromkeys(paths) if Path(path).is_dir()]
    files = [path for path in dict.fromkeys(paths) if path not in folders]
    golds = [evaluation.read_gold(path, format, partial=partial) for path in files]
    if len({gold.name for gold in golds}) < len(golds):
        for gold, path in zip(golds, files, strict=True):
            gold.name = path
    settings = evaluation.Settings(
        concepts=concepts,
        references="last" if reference_rule == "last" and references is not False else references,
        threshold=threshold,
        given_spans_only=given_spans,
        known_only=known_only,
        types=labels.parse_type_map(type_map or []),
        details=json or html is not None,
    )
    if predictions:
        if len(golds) != 1 or len(folders) > 1:
            raise BadParameter("--predictions takes one gold file, and at most one knowledge base.")
        kb = KnowledgeBase(folders[0]) if folders else None
        results = [evaluation.evaluate_predictions(path, golds[0], settings, kb) for path in predictions]
    elif folders:
        results = [
            result
            for folder in folders
            for result in evaluation.evaluate_knowledge_base(folder, golds, settings, dictionary_only=dictionary_only)
        ]
    else:
        raise WikinymError("There is nothing to score. Give a knowledge base's folder, or --predictions FILE.")
    if html is not None:
        with create(html) as file:
            file.write(page.render(results).encode())
    sys.stdout.buffer.write(to_json(results) if json else terminal.render(results).encode())
