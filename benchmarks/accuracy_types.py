"""How often entities get the right type when the build has only the dump.

The English sample is built without side files, and scored against its DBpedia file. The lists in `labels/` were drawn
with `random.Random(2010).sample` from the sorted titles (English pages; all French and Russian entities). They are
model-labelled, without sight of the predictions, and no rule was tuned on them. The lists of the 200 most linked
entities, and of the next 200 that are no dates, were labelled in the same way, but their errors were read while the
classifier was made.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

import duckdb

import wikinym
from wikinym.documents import ENTITY_TYPES

LABELS = Path(__file__).parent / "labels"
# The first that an entity has decides.
DBPEDIA_ROOTS = {"Person": "PER", "Organisation": "ORG", "Place": "LOC", "Work": "MISC", "Event": "MISC"}
# DBpedia and the CoNLL guidelines disagree on these.
LEFT_OUT = {
    "EducationalInstitution",
    "PeriodicalLiterature",
    "SportsLeague",
    "Website",
    "Library",
    "FictionalCharacter",
}


def query(kb: Path, columns: str, table: str) -> list[tuple]:
    entities, other = (duckdb.read_parquet(str(kb / "tables" / f"{name}.parquet")) for name in ("entities", table))
    return entities.join(other, "entity").select(columns).fetchall()


def predictions(kb: Path) -> dict[str, str]:
    return dict(query(kb, "title, coalesce(type, if(is_name, 'name', 'concept'))", "types"))


def share(hits: int, total: int) -> str:
    return f"{100 * hits / total:.1f} ({hits:,} of {total:,})"


def against_dbpedia(predicted: dict[str, str], kb_with_dbpedia: Path) -> None:
    classes: dict[tuple[str, bool], set[str]] = {}
    for title, has_page, name in query(kb_with_dbpedia, "title, article IS NOT NULL, class", "dbpedia_classes"):
        classes.setdefault((title, has_page), set()).add(name)
    pages, others = Counter(), Counter()
    for (title, has_page), names in classes.items():
        gold = next((type_ for root, type_ in DBPEDIA_ROOTS.items() if root in names), None)
        if gold and not names & LEFT_OUT:
            (pages if has_page else others)[gold, predicted[title]] += 1
    print(
        "English pages with DBpedia's type:", share(sum(pages[type_, type_] for type_ in ENTITY_TYPES), pages.total())
    )
    print("  judged to be concepts:", sum(pages[type_, "concept"] for type_ in ENTITY_TYPES))
    scores = {
        type_: 200 * others[type_, type_] / sum(count * pair.count(type_) for pair, count in others.items())
        for type_ in ENTITY_TYPES
    }
    print(f"English entities with no page, macro F1: {sum(scores.values()) / len(scores):.1f} ({others.total():,})")
    print(" ", ", ".join(f"{type_} {score:.1f}" for type_, score in scores.items()))


def against_labels(predicted: dict[str, str], code: str) -> None:
    with (LABELS / f"{code}.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    pairs = [(row["label"], predicted[row["title"]]) for row in rows if row["title"] in predicted]
    gold_names, found_names = (sum(pair[side] != "concept" for pair in pairs) for side in (0, 1))
    both = sum("concept" not in pair for pair in pairs)
    print(f"{code}, {len(pairs)} of {len(rows)} model-labelled entities")
    print(f"  name or concept: precision {share(both, found_names)}, recall {share(both, gold_names)}")
    if any(gold in ENTITY_TYPES for gold, _ in pairs):
        typed = [gold == found for gold, found in pairs if found in ENTITY_TYPES]
        print(f"  types: precision {share(sum(typed), len(typed))}, recall {share(sum(typed), gold_names)}")


def against_linked(predicted: dict[str, str], code: str, rank: str) -> None:
    with (LABELS / f"{code}_{rank}_linked.tsv").open(encoding="utf-8", newline="") as file:
        labels = {row["title"]: row["label"] for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}
    pairs = {title: (label, predicted[title]) for title, label in labels.items() if title in predicted}
    wrong = [f"{title} ({found}, not {label})" for title, (label, found) in pairs.items() if label != found]
    print(f"{code}, the {rank.replace('_', ' ')} linked entities: {share(len(pairs) - len(wrong), len(pairs))}")
    lenient = len(pairs) - len(wrong) + list(pairs.values()).count(("MISC", "concept"))
    print(f"  if a MISC may be a concept, as a language in lower case is: {share(lenient, len(pairs))}")
    print("  wrong:", "; ".join(wrong))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kb", type=Path, help="holds `en`, built with the DBpedia file, `fr` and `ru`")
    parser.add_argument("data", type=Path)
    parser.add_argument("--most-linked-only", action="store_true", help="build nothing")
    arguments = parser.parse_args()
    for code in ("fr", "pt", "ru"):
        if (arguments.kb / code).exists():
            predicted = predictions(arguments.kb / code)
            for rank in ("most", "next_most"):
                against_linked(predicted, code, rank)
    if arguments.most_linked_only:
        return
    english = sorted((arguments.data / "enwiki-sample").glob("*.xml.bz2"))
    predicted = predictions(wikinym.build(english, arguments.kb / "en-dump-only", partial=True))
    against_dbpedia(predicted, arguments.kb / "en")
    against_labels(predicted, "en")
    for code in ("fr", "ru"):
        against_labels(predictions(arguments.kb / code), code)

    french = arguments.data / "frwiki-sample.xml.bz2"
    carried = wikinym.build(french, arguments.kb / "fr-from-en", partial=True, types_from=arguments.kb / "en")
    sources = Counter(source for (source,) in query(carried, "source", "types"))
    print(f"\nWith --types-from en, {sources['other_wiki']:,} French entities are decided by the English sample")
    against_labels(predictions(carried), "fr")


if __name__ == "__main__":
    main()
