"""`wikinym corpus`"""

from argparse import ArgumentParser, Namespace
from typing import get_args

from wikinym.cli.options import add_full_knowledge_base, add_machine, flag, pass_on_only_given, say
from wikinym.corpus.settings import Labels, Recipe, TagScheme


def add_arguments(parser: ArgumentParser) -> None:
    pass_on_only_given(parser)
    add_full_knowledge_base(parser)
    add = parser.add_argument
    add("-o", "--output", metavar="DIR", required=True, help="The corpus's folder.")
    add(
        "--format",
        dest="formats",
        metavar="FORMAT",
        action="extend",
        type=lambda names: [name.strip() for name in names.split(",")],
        help="conll (the default), jsonl, parquet or spacy. May be repeated.",
    )
    add("--labels", choices=get_args(Labels), help="PER, ORG, LOC and MISC; the first three; or the fine types.")
    add("--scheme", choices=get_args(TagScheme), help="How tags mark the start of a name. Default: iob2.")
    add("--pipeline", metavar="NAME", help="A spaCy pipeline, for part-of-speech and chunk columns in CoNLL files.")
    add("--coverage", metavar="GOLD", help="Report the share of this gold set's names that the corpus has.")

    add = parser.add_argument_group("size and balance").add_argument
    add("--max-sentences", metavar="N", type=int, help="Take a random sample.")
    add("--max-tokens", metavar="N", type=int, help="The same, by tokens.")
    add("--max-per-label", metavar="N", type=int, help="Sentences for each label. One counts for its rarest.")
    add("--max-alike", metavar="N", type=int, help="Sentences that differ only in names and numbers. Default: 20.")
    add("--nameless-share", metavar="P", type=float, help="The most that may have no name. Default: 0.15.")

    strictness = parser.add_argument_group("strictness")
    add = strictness.add_argument
    add("--min-confidence", metavar="P", type=float, help="Drop sentences with a less sure type. Default: 0.7.")
    flag(strictness, "--keep-incomplete", "Keep sentences with unlabelled names or lost words.")
    add("--recipe", choices=get_args(Recipe), help="paper: only links, their repeats and titles, unfiltered.")

    add = parser.add_argument_group("splits").add_argument
    for name in ("--dev-share", "--test-share"):
        add(name, metavar="P", type=float, help="Of the articles. Default: 0.05.")
    add("--seed", metavar="N", type=int, help="For the splits and all sampling. Default: 0.")
    add_machine(parser)


def run(options: Namespace) -> None:
    from wikinym.corpus.card import CARD_FILE
    from wikinym.corpus.pipeline import make_corpus

    report = make_corpus(**vars(options), progress=True)
    total = report.total
    say(
        f"{options.output} is ready: {total.sentences:,} sentences of the wiki's {report.read.sentences:,}, "
        f"with {total.mentions:,} mentions. Its {CARD_FILE} says what was left out."
    )
