"""Wikis that have no language file, and learn their types from the English sample.

One is the Portuguese sample, built as a language of which nothing is known. The other is the whole Latgalian wiki. Its
labels are model-labelled, without sight of the predictions: 200 entities in the order of their titles' hashes, and the
names in the first paragraphs of the held-out articles, where those are short.
"""

import argparse
import csv
from pathlib import Path

from accuracy_types import LABELS, against_labels, predictions, share

import wikinym
from wikinym.evaluation import evaluate_knowledge_base, read_gold
from wikinym.evaluation.tables import percent
from wikinym.kb.articles import ArticleStore
from wikinym.kb.store import HOLD_OUT, KnowledgeBase
from wikinym.linking.linker import Linker

UNKNOWN_LANGUAGE = "und"
HELD_OUT_ARTICLES = 60
LONGEST_PARAGRAPH = 420


def portuguese(folder: Path, data: Path) -> None:
    dump, gold = data / "ptwiki-sample.xml.bz2", read_gold(data / "gold/ner-pt-bosque-dev.jsonl")
    kb = wikinym.build(dump, folder / "pt-from-en", partial=True, language=UNKNOWN_LANGUAGE, types_from=folder / "en")
    [result] = evaluate_knowledge_base(kb, [gold])
    print(f"pt without its language file, {gold.name}: NER F1 {percent(result.scores['typing'].f1)}")


def latgalian(folder: Path, data: Path) -> None:
    [dump] = data.glob("dumps/ltgwiki-*")
    kb = KnowledgeBase(wikinym.build(dump, folder / "ltg", types_from=folder / "en", hold_out=HELD_OUT_ARTICLES))
    against_labels(predictions(kb.folder), "ltg")
    with (LABELS / "ltg_paragraphs.tsv").open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    gold = {(int(page), int(start), int(end), type_) for page, start, end, type_ in rows}
    held_out = [row for row, fold in enumerate(kb.array("article_fold")) if fold == HOLD_OUT]
    pages = [page for batch in ArticleStore(kb).select(held_out, ["page_id", "text"]) for page in batch.to_pylist()]
    paragraphs = {page["page_id"]: page["text"].partition("\n")[0] for page in pages}
    for name, dictionary_only in (("dictionary only", True), ("tagger", False)):
        linker = Linker(kb.withheld(), dictionary_only=dictionary_only)
        found = {
            (page, mention.start, mention.end, mention.type)
            for page, text in paragraphs.items()
            if len(text) <= LONGEST_PARAGRAPH
            for mention in linker(text).mentions
        }
        right = len(found & gold)
        print(f"  mentions, {name}: precision {share(right, len(found))}, recall {share(right, len(gold))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kb", type=Path, help="holds `en`")
    parser.add_argument("data", type=Path)
    parser.add_argument("--latgalian-only", action="store_true", help="it takes seconds, and Portuguese a minute")
    arguments = parser.parse_args()
    latgalian(arguments.kb, arguments.data)
    if not arguments.latgalian_only:
        portuguese(arguments.kb, arguments.data)


if __name__ == "__main__":
    main()
