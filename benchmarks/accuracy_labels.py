"""How good the silver labels are: whom an article's own title goes to, and the precision of span and type.

Nearly all mentions spelt as their article's title mean its subject. Few going to another entity proves little by
itself, since labels could be left out or editors overruled, so both of those are counted too.

`labels/CODE_mentions.tsv` holds typed mentions that `--draw` chose at random. Each is model-labelled from its context,
without sight of the label, with the type that it should have, or O if its bounds are wrong or it is no name.
"""

import argparse
import csv
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np

from wikinym.corpus.articles import read_articles
from wikinym.corpus.labeller import Labeller, SilverMention
from wikinym.kb.articles import ArticleStore
from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.store import KnowledgeBase

LABELS = Path(__file__).parent / "labels"


def score_subjects(kb: KnowledgeBase, step: int) -> None:
    labeller, counts, overruled = Labeller(kb), Counter[str](), 0
    for article in read_articles(kb, range(0, len(ArticleStore(kb)), step)):
        name = re.sub(r" \(.*\)$", "", article.title)
        spans = zip(article.link_starts.tolist(), article.link_ends.tolist(), strict=True)
        links = dict(zip(spans, article.link_entities.tolist(), strict=True))
        labeller.label(article)
        for mention in labeller.mentions():
            if article.text[mention.start : mention.end] != name:
                continue
            if mention.entity == article.entity:
                counts["the subject"] += 1
                overruled += links.get((mention.start, mention.end), article.entity) != article.entity
            elif mention.origin == "link":
                counts["another entity, by an editor's link"] += 1
            else:
                counts["another entity, recovered" if mention.entity >= 0 else "left open"] += 1
    print(f"  {counts.total():,} mentions are spelt as their article's title; {overruled} overrule an editor's link")
    for reading, count in counts.most_common():
        print(f"    {reading:36}{count / counts.total():7.1%}")


def typed_mentions(labeller: Labeller) -> list[SilverMention]:
    typed = {start for start, _, _, type in labeller.labels().tolist() if type}
    return [mention for mention in labeller.mentions() if mention.start in typed]


def draw(kb: KnowledgeBase) -> None:
    labeller, chooser, found = Labeller(kb), random.Random(2027), []
    count = len(ArticleStore(kb))
    for article in read_articles(kb, chooser.sample(range(count), min(count, 900))):
        labeller.label(article)
        mentions = typed_mentions(labeller)
        found += [(article, mention) for mention in chooser.sample(mentions, min(len(mentions), 20))]
    for article, (start, end, *_) in chooser.sample(found, 300):
        text = article.text
        context = f"{text[max(0, start - 40) : start]}[{text[start:end]}]{text[end : end + 20]}".replace("\n", " ")
        print(kb.array("entity_page_id")[article.entity], start, end, article.title, context, sep="\t")


def score_sample(kb: KnowledgeBase, path: Path) -> None:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    labels = {(int(row["page_id"]), int(row["start"]), int(row["end"])): row["type"] for row in rows}
    page_ids, articles = kb.array("entity_page_id"), kb.array("entity_article")
    wanted = np.flatnonzero(np.isin(page_ids, [page for page, *_ in labels]))
    labeller, right, counted = Labeller(kb), Counter[str](), Counter[str]()
    for article in read_articles(kb, [articles[entity] for entity in wanted]):
        labeller.label(article)
        for mention in typed_mentions(labeller):
            if label := labels.get((page_ids[article.entity], mention.start, mention.end)):
                for group in ("all", mention.origin):
                    counted[group] += 1
                    right[group] += label == TYPE_NAMES[mention.type]
    print(f"  Precision of span and type, on the {counted['all']} of {len(labels)} model-labelled mentions still made")
    for group, count in counted.most_common():
        print(f"    {group:13}{right[group] / count:7.1%} of {count}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("knowledge_bases", type=Path, help="the folder that holds them, as en, fr and pt")
    parser.add_argument("data", type=Path, nargs="?", help="not used")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="count titles in each Nth article only")
    parser.add_argument("--draw", metavar="CODE", help="print the sample of mentions to label")
    arguments = parser.parse_args()
    if arguments.draw:
        draw(KnowledgeBase(arguments.knowledge_bases / arguments.draw))
        return
    for path in sorted(LABELS.glob("*_mentions.tsv")):
        folder = arguments.knowledge_bases / path.stem.partition("_")[0]
        if folder.exists():
            print(folder.name)
            score_subjects(KnowledgeBase(folder), arguments.every)
            score_sample(KnowledgeBase(folder), path)


if __name__ == "__main__":
    main()
