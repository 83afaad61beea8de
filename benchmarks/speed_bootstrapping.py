"""Time the bootstrapping of types on a generated wiki of about the size that Knopp's thesis had."""

import argparse
import time

import numpy as np
from scipy import sparse

from wikinym.classification.bootstrapping import UNCLASSIFIED, bootstrap

TYPES = 4
CATEGORIES = 500_000
CATEGORIES_OF_AN_ARTICLE = 6
SHARE_OF_STRAY_CATEGORIES = 0.1


def binary(rows: np.ndarray, columns: np.ndarray, row_count: int) -> sparse.csr_array:
    matrix = sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(row_count, CATEGORIES))
    return matrix.astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=2_000_000)
    count = parser.parse_args().articles

    # A category's number modulo TYPES is its type. Low numbers are large categories, near the roots.
    random = np.random.default_rng(0)
    truth = random.integers(TYPES, size=count)
    articles = np.arange(count).repeat(CATEGORIES_OF_AN_ARTICLE)
    strays = random.random(len(articles)) < SHARE_OF_STRAY_CATEGORIES
    types = np.where(strays, random.integers(TYPES, size=len(articles)), truth[articles])
    ranks = (random.random(len(articles)) ** 2 * (CATEGORIES // TYPES)).astype(int)
    memberships = binary(articles, ranks * TYPES + types, count)
    children = np.arange(CATEGORIES)
    subcategories = binary(children // TYPES // 25 * TYPES + children % TYPES, children, CATEGORIES)

    for similarity in ("dice", "cosine"):
        start = time.process_time()
        result = bootstrap(memberships, subcategories, [[root] for root in range(TYPES)], similarity=similarity)
        seconds = time.process_time() - start
        typed = result.types != UNCLASSIFIED
        print(
            f"{similarity}: {seconds:.1f} CPU-seconds for {count:,} articles; {sum(result.rounds[0].added):,} seeded, "
            f"{typed.sum():,} typed, {(result.types == truth)[typed].mean():.1%} of them as generated"
        )


if __name__ == "__main__":
    main()
