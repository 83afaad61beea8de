"""Build the samples and print every accuracy figure. Run by `make accuracy`.

After the gold sets, each script `accuracy_NAME.py` in this folder is run with two arguments: the folder of
knowledge bases (`en`, `fr` and `ru`) and the data folder.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from wikinym.evaluation import Result, Settings, evaluate_knowledge_base, evaluate_predictions, read_gold
from wikinym.evaluation.tables import Table, percent, percent_range, title_of
from wikinym.evaluation.terminal import aligned

BENCHMARKS = Path(__file__).parent
GIVEN_SPANS = Settings(given_spans_only=True)
KNOWN_ONLY = Settings(known_only=True)
GIVEN = ("given_accuracy", "candidate_recall", "mentions_in_kb")


class Run(NamedTuple):
    language: str
    gold: str | None
    figures: tuple[str, ...]
    settings: Settings = Settings()


RUNS = [
    Run("en", "wikigold-dev.conll", ("typing", "detection")),
    Run("en", "uner-en-ewt-dev.iob2", ("typing", "detection")),
    Run("en", "enwiki-links-dev.jsonl", GIVEN, GIVEN_SPANS),
    Run("en", "msnbc.jsonl", (*GIVEN, "linking")),
    Run("en", "tweeki.jsonl", (*GIVEN, "linking")),
    Run("en", "oke2016-en.ttl", ("given_accuracy", "linking", "typing")),
    Run("en", "elevant/kore50.benchmark.jsonl", ("given_accuracy", "linking", "mentions_in_kb"), KNOWN_ONLY),
    Run("en", "elevant/wiki-fair-v2-no-coref.benchmark.jsonl", ("linking", "mentions_in_kb"), KNOWN_ONLY),
    Run("en", "winerli.tsv", ("token_detection", "token_typing", "token_linking")),
    Run("en", "gap-development.tsv", ("pronouns", "pronouns/feminine", "pronouns/masculine")),
    Run("en", None, ("given_accuracy", "candidate_recall"), GIVEN_SPANS),
    Run("fr", "frwiki-links-dev.jsonl", GIVEN, GIVEN_SPANS),
    Run("ru", "ruwiki-links-dev.jsonl", GIVEN, GIVEN_SPANS),
]


def build(language: str, data: Path, folder: Path) -> None:
    english = data / "enwiki-sample"
    sources: list[str | Path] = [data / f"{language}wiki-sample.xml.bz2"]
    if language == "en":
        sources = [*sorted(english.glob("*.xml.bz2")), "--dbpedia", english / "instance-types.nt.bz2"]
        sources += ["--wikidata", english / "wikidata.json.bz2"]
    subprocess.run([sys.executable, "-m", "wikinym", "build", *sources, "--partial", "-o", folder], check=True)


def figure(result: Result, name: str) -> tuple[str, str]:
    if score := result.scores.get(name):
        return percent(score.f1), percent_range(score.interval)
    share = result.shares.get(name)
    return (percent(share.value), percent_range(share.interval)) if share else ("-", "")


def rows(run: Run, data: Path, folder: Path) -> list[list[str]]:
    golds = [read_gold(data / "gold" / run.gold)] if run.gold else []
    [baseline] = evaluate_knowledge_base(folder, golds, run.settings, dictionary_only=True)
    [full] = evaluate_knowledge_base(folder, golds, run.settings)
    name = f"{run.language}, {full.gold}" + (", known only" if run.settings.known_only else "")
    return [[f"{name}: {title_of(each)}", figure(baseline, each)[0], *figure(full, each)] for each in run.figures]


def scorer_check(data: Path) -> Table:
    table = Table(["ReFinED's stored predictions", "Linking", "With unknown entities"], [])
    for name in ("kore50", "wiki-fair-v2-no-coref"):
        gold = read_gold(data / f"gold/elevant/{name}.benchmark.jsonl")
        result = evaluate_predictions(data / f"gold/elevant/refined.{name}.linked_articles.jsonl", gold)
        table.rows.append([name, figure(result, "linking")[0], figure(result, "linking_with_unknown")[0]])
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default_data = os.environ.get("WIKINYM_DATA", BENCHMARKS.parents[1] / "shared" / "data")
    parser.add_argument("--data", type=Path, default=default_data, help="the samples and gold sets")
    parser.add_argument("--kb", type=Path, default=BENCHMARKS.parent / "build" / "kb", help="where to build")
    parser.add_argument("--languages", nargs="+", default=["en", "fr", "ru"], choices=["en", "fr", "ru"])
    parser.add_argument("--no-build", action="store_true", help="score the knowledge bases as they are")
    parser.add_argument("--gold-only", action="store_true", help="do not run the other accuracy scripts")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"the data is not at {arguments.data}; set WIKINYM_DATA")
    for language in [] if arguments.no_build else arguments.languages:
        build(language, arguments.data, arguments.kb / language)
    table = Table(["F1, or share in percent", "Dictionary only", "wikinym", "95% interval"], [])
    for run in RUNS:
        if run.language in arguments.languages:
            table.rows.extend(rows(run, arguments.data, arguments.kb / run.language))
    print(aligned(table), aligned(scorer_check(arguments.data)), sep="\n\n", flush=True)
    for script in [] if arguments.gold_only else sorted(BENCHMARKS.glob("accuracy_*.py")):
        print(f"\n{script.name}", flush=True)
        subprocess.run([sys.executable, script, arguments.kb, arguments.data], check=True)


if __name__ == "__main__":
    main()
