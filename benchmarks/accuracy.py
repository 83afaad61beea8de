"""Build the samples and print every accuracy figure. Run by `make accuracy`.

After the gold sets, each script `accuracy_NAME.py` in this folder is run with two arguments: the folder of
knowledge bases (`en`, `fr`, `pt` and `ru`) and the data folder.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from peers import load_spacy_ner

from wikinym.evaluation import Result, Settings, evaluate_knowledge_base, evaluate_predictions, read_gold
from wikinym.evaluation.gold import GoldSet
from wikinym.evaluation.tables import Table, percent, percent_range, title_of
from wikinym.evaluation.terminal import aligned
from wikinym.kb.store import KnowledgeBase

BENCHMARKS = Path(__file__).parent
LANGUAGES = ["en", "fr", "pt", "ru"]
GIVEN_SPANS = Settings(given_spans_only=True)
KNOWN_ONLY = Settings(known_only=True)
GIVEN = ("given_accuracy", "candidate_recall", "mentions_in_kb")


class Run(NamedTuple):
    language: str
    gold: str | None
    figures: tuple[str, ...]
    settings: Settings = Settings()
    # spaCy's model to score beside it.
    peer: str | None = None


RUNS = [
    Run("en", "wikigold-dev.conll", ("typing", "detection"), peer="en_core_web_sm"),
    Run("en", "uner-en-ewt-dev.iob2", ("typing", "detection"), peer="en_core_web_sm"),
    Run("en", "ner-en-wnut-dev.jsonl", ("typing", "detection"), peer="en_core_web_sm"),
    Run("en", "en-contested-dev.jsonl", ("given_accuracy",), GIVEN_SPANS),
    Run("en", "enwiki-links-dev.jsonl", GIVEN, GIVEN_SPANS),
    Run("en", "msnbc.jsonl", (*GIVEN, "linking")),
    Run("en", "tweeki.jsonl", (*GIVEN, "linking")),
    Run("en", "oke2016-en.ttl", ("given_accuracy", "linking", "typing")),
    Run("en", "elevant/kore50.benchmark.jsonl", ("given_accuracy", "linking", "mentions_in_kb"), KNOWN_ONLY),
    Run("en", "elevant/wiki-fair-v2-no-coref.benchmark.jsonl", ("linking", "mentions_in_kb"), KNOWN_ONLY),
    Run("en", "elevant/wiki-fair-v2-no-coref.benchmark.jsonl", ("linking",)),
    Run("en", "winerli.tsv", ("token_detection", "token_typing", "token_linking")),
    Run("en", "gap-development.tsv", ("pronouns", "pronouns/feminine", "pronouns/masculine")),
    Run("en", None, ("given_accuracy", "candidate_recall"), GIVEN_SPANS),
    Run("fr", "ner-fr-fenec-dev.jsonl", ("typing",), peer="fr_core_news_md"),
    Run("pt", "ner-pt-bosque-dev.jsonl", ("typing",), peer="pt_core_news_md"),
    Run("ru", "ner-ru-factrueval-dev.jsonl", ("typing",), peer="xx_ent_wiki_sm"),
    Run("pt", "ptwiki-links-dev.jsonl", GIVEN, GIVEN_SPANS),
    Run("fr", "frwiki-links-dev.jsonl", GIVEN, GIVEN_SPANS),
    Run("ru", "ruwiki-links-dev.jsonl", GIVEN, GIVEN_SPANS),
]


def build(language: str, data: Path, folder: Path) -> None:
    english = data / "enwiki-sample"
    sources: list[str | Path] = [*sorted(data.glob(f"{language}wiki-sample*.xml.bz2"))]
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
    peer = score_spacy(run.peer, golds[0], folder.parents[1] / "peers") if run.peer else None
    return [
        [
            f"{name}: {title_of(each)}",
            figure(peer, each)[0] if peer else "",
            figure(baseline, each)[0],
            *figure(full, each),
        ]
        for each in run.figures
    ]


def score_spacy(model: str, gold: GoldSet, peers: Path) -> Result:
    """Its English names lose a leading "the" and a final "'s", which the gold sets leave out."""
    path = peers / f"{model}.jsonl"
    pipeline = load_spacy_ner(peers, model)
    with path.open("w", encoding="utf-8") as file:
        for document in gold.documents:
            mentions = []
            for name in pipeline(document.text).ents:
                cut = name[name[0].lower_ == "the" : len(name) - (name[-1].lower_ in ("'s", "’s"))]
                if len(cut):
                    mentions.append({"start": cut.start_char, "end": cut.end_char, "type": name.label_})
            print(json.dumps({"id": document.id, "text": document.text, "mentions": mentions}), file=file)
    return evaluate_predictions(path, gold)


def score_refined(data: Path, english: Path) -> Table:
    """ELEVANT has published the first two columns, so they also check the scorer."""
    table = Table(["ReFinED's stored predictions", "Linking", "With unknown entities", "Known only"], [])
    for name in ("kore50", "wiki-fair-v2-no-coref"):
        gold = read_gold(data / f"gold/elevant/{name}.benchmark.jsonl")
        predictions = data / f"gold/elevant/refined.{name}.linked_articles.jsonl"
        whole = evaluate_predictions(predictions, gold)
        known = evaluate_predictions(predictions, gold, KNOWN_ONLY, KnowledgeBase(english))
        scored = [(whole, "linking"), (whole, "linking_with_unknown"), (known, "linking")]
        table.rows.append([name, *(figure(*each)[0] for each in scored)])
    return table


def add_folders(parser: argparse.ArgumentParser) -> None:
    default_data = os.environ.get("WIKINYM_DATA", BENCHMARKS.parents[1] / "shared" / "data")
    parser.add_argument("--data", type=Path, default=default_data, help="the samples and gold sets")
    parser.add_argument("--kb", type=Path, default=BENCHMARKS.parent / "build" / "kb", help="where to build")
    parser.add_argument("--no-build", action="store_true", help="score the knowledge bases as they are")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    parser.add_argument("--languages", nargs="+", default=LANGUAGES, choices=LANGUAGES)
    parser.add_argument("--gold-only", action="store_true", help="do not run the other accuracy scripts")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"the data is not at {arguments.data}; set WIKINYM_DATA")
    for language in [] if arguments.no_build else arguments.languages:
        build(language, arguments.data, arguments.kb / language)
    table = Table(["F1, or share in percent", "spaCy", "Dictionary only", "wikinym", "95% interval"], [])
    for run in RUNS:
        if run.language in arguments.languages:
            table.rows.extend(rows(run, arguments.data, arguments.kb / run.language))
    print(aligned(table), flush=True)
    if "en" in arguments.languages:
        print("\n" + aligned(score_refined(arguments.data, arguments.kb / "en")), flush=True)
    for script in [] if arguments.gold_only else sorted(BENCHMARKS.glob("accuracy_*.py")):
        print(f"\n{script.name}", flush=True)
        subprocess.run([sys.executable, script, arguments.kb, arguments.data], check=True)
    if not arguments.gold_only:
        print("\nwikitext_rendering.py", flush=True)
        rendering = BENCHMARKS / "wikitext_rendering.py"
        subprocess.run([sys.executable, rendering, arguments.data / "enwiki-2025"], check=True)


if __name__ == "__main__":
    main()
