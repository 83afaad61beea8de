"""How well `salience` finds what an article's lead links, given its body, against counting mentions.

The articles are the hold-out ones, which no model or statistic has seen. Counting breaks ties by first mention.
"""

import argparse
from pathlib import Path
from statistics import fmean

import numpy as np

from wikinym.kb.store import HOLD_OUT, KnowledgeBase
from wikinym.linking.linker import Linker
from wikinym.training.salience import examples


def average_precision(ranked: list[bool]) -> float:
    places = [place for place, matters in enumerate(ranked, 1) if matters]
    return fmean(found / place for found, place in enumerate(places, 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kbs", type=Path, help="the folder with the knowledge base 'en'")
    parser.add_argument("data", nargs="?", help="not needed here")
    kb = KnowledgeBase(parser.parse_args().kbs / "en")
    rows = np.flatnonzero(np.asarray(kb.array("article_fold")) == HOLD_OUT).tolist()
    found = [each._replace(entities=each.document.entities) for each in examples(kb, Linker(kb.withheld()), rows)]
    print(f"{len(found)} articles, with {'its own' if kb.has('salience_weights') else 'the default'} weights")
    rules = {
        "First mention": lambda entity: 0,
        "Counting mentions": lambda entity: -len(entity.mentions),
        "Salience": lambda entity: -entity.salience,
    }
    for name, rule in rules.items():
        rankings = [
            [matters for _, matters in sorted(zip(each.entities, each.matters, strict=True), key=lambda p: rule(p[0]))]
            for each in found
        ]
        print(
            f"{name:18} mean average precision {100 * fmean(map(average_precision, rankings)):.1f}, "
            f"precision at 1 {100 * fmean(each[0] for each in rankings):.1f}, "
            f"at 5 {100 * fmean(fmean(each[:5]) for each in rankings):.1f}"
        )


if __name__ == "__main__":
    main()
