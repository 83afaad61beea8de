"""Whom the silver labels take a mention for when it is spelt as its article's title.

Nearly all such mentions mean the article's subject. Few going to another entity proves little by itself, since labels
could be left out or editors overruled, so both of those are counted too.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from wikinym.corpus.articles import read_articles
from wikinym.corpus.labeller import Labeller
from wikinym.kb.articles import ArticleStore
from wikinym.kb.store import KnowledgeBase


def count_readings(kb: KnowledgeBase, step: int) -> Counter[str]:
    labeller, counts = Labeller(kb), Counter[str]()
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
                counts["overruled"] += links.get((mention.start, mention.end), article.entity) != article.entity
            elif mention.origin == "link":
                counts["another entity, by an editor's link"] += 1
            else:
                counts["another entity, recovered" if mention.entity >= 0 else "left open"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("knowledge_bases", type=Path, nargs="+")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="read only each Nth article")
    arguments = parser.parse_args()
    for folder in arguments.knowledge_bases:
        counts = count_readings(KnowledgeBase(folder), arguments.every)
        overruled = counts.pop("overruled", 0)
        total = counts.total()
        print(f"{folder.name}: {1 - counts['the subject'] / total:.1%} of {total:,} do not go to the subject")
        for reading, count in counts.most_common():
            print(f"  {reading:36}{count:8,}{count / total:7.1%}")
        print(f"  {'links of editors overruled':36}{overruled:8,}")


if __name__ == "__main__":
    main()
