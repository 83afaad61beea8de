"""`wikinym corpus`."""

import sys
from pathlib import Path
from typing import Annotated, cast

from typer import Argument, Option

from wikinym.corpus.settings import DEFAULT_MIN_CONFIDENCE, Format, Labels, Recipe, TagScheme

_SIZE = "Size and balance"
_STRICTNESS = "Strictness"
_SPLITS = "Splits"
_MACHINE = "Machine"


def corpus(
    kb: Annotated[Path, Argument(help="A knowledge base.")],
    output: Annotated[Path, Option("--output", "-o", help="The corpus's folder.")],
    format: Annotated[
        list[str] | None, Option(help="conll, jsonl, parquet or spacy; repeatable. Default: conll.")
    ] = None,
    labels: Annotated[
        Labels | None, Option(help="PER, ORG, LOC and MISC; the first three; or DBpedia's classes and your seeds.")
    ] = None,
    scheme: Annotated[TagScheme, Option(help="How tags mark the start of a name.")] = "iob2",
    pipeline: Annotated[
        str | None, Option(help="A spaCy pipeline, for part-of-speech and chunk columns in CoNLL files.")
    ] = None,
    coverage: Annotated[Path | None, Option(help="Report the share of this gold set's names in the corpus.")] = None,
    max_sentences: Annotated[int | None, Option(help="Take a random sample.", rich_help_panel=_SIZE)] = None,
    max_tokens: Annotated[int | None, Option(help="The same, by tokens.", rich_help_panel=_SIZE)] = None,
    max_per_label: Annotated[
        int | None, Option(help="Sentences for each label. One counts for its rarest.", rich_help_panel=_SIZE)
    ] = None,
    max_alike: Annotated[
        int, Option(help="Sentences that differ only in names and numbers.", rich_help_panel=_SIZE)
    ] = 20,
    nameless_share: Annotated[
        float, Option(help="The most that may have no name. 1 keeps all.", rich_help_panel=_SIZE)
    ] = 0.15,
    min_confidence: Annotated[
        float, Option(help="Drop sentences with a type less sure than this.", rich_help_panel=_STRICTNESS)
    ] = DEFAULT_MIN_CONFIDENCE,
    keep_incomplete: Annotated[
        bool,
        Option(
            "--keep-incomplete", help="Keep those with unlabelled names or lost words.", rich_help_panel=_STRICTNESS
        ),
    ] = False,
    recipe: Annotated[
        Recipe, Option(help="paper: only links, their repeats and titles, unfiltered.", rich_help_panel=_STRICTNESS)
    ] = "default",
    dev_share: Annotated[float, Option(help="Of the articles.", rich_help_panel=_SPLITS)] = 0.05,
    test_share: Annotated[float, Option(help="Of the articles.", rich_help_panel=_SPLITS)] = 0.05,
    seed: Annotated[int, Option(help="For the splits and all sampling.", rich_help_panel=_SPLITS)] = 0,
    workers: Annotated[int | None, Option(help="Processes. Default: one a core.", rich_help_panel=_MACHINE)] = None,
    memory: Annotated[
        str | None, Option(help="Such as 4GB. Default: half the machine's.", rich_help_panel=_MACHINE)
    ] = None,
    cluster: Annotated[str | None, Option(help="A Dask scheduler's address.", rich_help_panel=_MACHINE)] = None,
) -> None:
    """Turn the articles into sentences with typed, linked names: training data for NER."""
    from wikinym.corpus.pipeline import make_corpus

    total = make_corpus(
        kb,
        output,
        formats=cast(list[Format], [name.strip() for names in format or ["conll"] for name in names.split(",")]),
        labels=labels,
        scheme=scheme,
        recipe=recipe,
        pipeline=pipeline,
        max_sentences=max_sentences,
        max_tokens=max_tokens,
        max_per_label=max_per_label,
        max_alike=max_alike,
        nameless_share=nameless_share,
        min_confidence=min_confidence,
        keep_incomplete=keep_incomplete,
        dev_share=dev_share,
        test_share=test_share,
        seed=seed,
        coverage=coverage,
        workers=workers,
        memory=memory,
        cluster=cluster,
        progress=True,
    ).total
    print(f"{output} is ready: {total.sentences:,} sentences, {total.mentions:,} mentions.", file=sys.stderr)
