"""How long each look-up of the `Wiki` API takes, and how quickly it goes through all articles.

Usage: python benchmarks/speed_wiki.py KB

Each look-up starts from a title, on pages drawn at random. All times are CPU time.
"""

import random
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import wikinym

PAGES = 500


def milliseconds(look_up: Callable[[str], object], title: str) -> float:
    start = time.process_time()
    look_up(title)
    return 1000 * (time.process_time() - start)


def main(kb: str) -> None:
    wiki, draw = wikinym.Wiki(kb), random.Random(0)
    articles = [article.title for article in wiki.articles() if article.entity]
    categories = [category.title for category in wiki.categories()]
    fields = {
        wiki.entity: (articles, ["type", "source", "freebase", "first_sentence", "names", "language_links"]),
        wiki.article: (articles, ["text", "links", "links_out", "links_in", "redirects", "categories"]),
        wiki.category: (categories, ["articles", "parents", "subcategories"]),
    }
    print(f"{'ms':28}{'median':>8}{'99%':>8}{'most':>8}")
    for find, (titles, names) in fields.items():
        for name in names:
            look_up = partial(lambda find, name, title: getattr(find(title), name), find, name)
            look_up(titles[0])  # the first use loads libraries
            times = sorted(milliseconds(look_up, title) for title in draw.choices(titles, k=PAGES))
            label = f"{find.__name__}.{name}"
            print(f"{label:28}{statistics.median(times):8.2f}{times[PAGES * 99 // 100]:8.2f}{times[-1]:8.2f}")
    start = time.process_time()
    characters = sum(len(article.text) for article in wiki.articles())
    print(f"Iteration: {characters / (time.process_time() - start) / 1e6:.0f} M characters/s")


if __name__ == "__main__":
    main(*sys.argv[1:])
