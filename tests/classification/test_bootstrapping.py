import math

import numpy as np
import pytest
from scipy import sparse

from wikinym.classification.bootstrapping import UNCLASSIFIED, bootstrap

PEOPLE, POETS, ODISTS, SONNETEERS, PLACES, TOWNS, NORWEGIAN, PORTS, HARBOURS, STUBS = range(10)
PERSON, PLACE = 0, 1
# People and Poets are each below the other.
SUBCATEGORIES = {PEOPLE: [POETS], POETS: [ODISTS, PEOPLE], ODISTS: [SONNETEERS], PLACES: [TOWNS]}
ARTICLES = [
    [POETS, NORWEGIAN],
    [ODISTS, NORWEGIAN],
    [TOWNS, PORTS],
    [POETS, TOWNS],
    [SONNETEERS, NORWEGIAN],
    [PORTS, HARBOURS],
    [HARBOURS],
    [STUBS],
    [],
]


def matrix(rows, columns):
    dense = np.zeros((len(rows), columns), np.float32)
    for row, members in enumerate(rows):
        dense[row, list(members)] = 1
    return sparse.csr_array(dense)


def run(articles=ARTICLES, subcategories=SUBCATEGORIES, seeds=([PEOPLE], [PLACES]), size=10, **options):
    graph = matrix([subcategories.get(category, []) for category in range(size)], size)
    return bootstrap(matrix(articles, size), graph, seeds, **options)


def test_seeds_reach_two_levels_down_and_conflicts_are_removed():
    result = run(rounds=0)
    assert result.reached == [3, 2]
    assert result.conflicts == 1
    assert result.types.tolist() == [PERSON, PERSON, PLACE, *[UNCLASSIFIED] * 6]
    assert result.vectors.toarray().T.tolist() == [[0, 1, 1, 0, 0, 0, 2, 0, 0, 0], [0, 0, 0, 0, 0, 1, 0, 1, 0, 0]]


def test_a_cycle_ends_the_search_at_any_depth():
    assert run(depth=100, rounds=0).reached == [4, 2]


def test_the_worked_example():
    # Five articles wait, so a round takes one. By Dice, 2 * shared / (article's categories + type's total):
    # 1: article 4 has 2*2/(2+4) for Person. 2: articles 3 and 5 both have 2*1/(2+2) for Place, and the first wins.
    # 3: article 5 has 2*1/(2+4). 4: that brought Harbours in, so article 6 follows. Article 7 is like nothing.
    result = run(rounds=5, reference=[np.array([4]), np.array([5, 6, 7])])
    assert result.types.tolist() == [PERSON, PERSON, PLACE, PLACE, PERSON, PLACE, PLACE, UNCLASSIFIED, UNCLASSIFIED]
    assert result.found_in[:7].tolist() == [0, 0, 0, 2, 1, 3, 4]
    assert [step.added for step in result.rounds] == [[2, 1], [1, 0], [0, 1], [0, 1], [0, 1], [0, 0]]
    assert [step.unclassified for step in result.rounds] == [5, 4, 3, 2, 1, 1]
    assert result.rounds[0].confusion == [[1, 0, 0], [0, 1, 2]]
    assert result.rounds[3].confusion == [[1, 0, 0], [0, 2, 1]]
    assert result.telling_categories(2) == [[NORWEGIAN, ODISTS], [TOWNS, PORTS]]


def thesis_pseudocode(articles, seeds, rounds, similarity):
    """The algorithm as the thesis gives it, on dictionaries."""
    types, vectors = {}, [{} for _ in seeds]

    def add(article, kind):
        types[article] = kind
        for category in articles[article]:
            vectors[kind][category] = vectors[kind].get(category, 0) + 1

    def score(article, vector):
        shared, size = sum(vector.get(category, 0) for category in articles[article]), len(articles[article])
        if similarity == "dice":
            return shared / ((size + sum(vector.values())) / 2)
        return shared and shared / math.sqrt(size * sum(count**2 for count in vector.values()))

    for article, categories in enumerate(articles):
        if len(kinds := [kind for kind, roots in enumerate(seeds) if categories & set(roots)]) == 1:
            add(article, kinds[0])
    quota = math.ceil(sum(1 for article, own in enumerate(articles) if own and article not in types) / rounds)
    for _ in range(rounds):
        waiting = [article for article, own in enumerate(articles) if own and article not in types]
        best = [min((-score(each, vector), each, kind) for kind, vector in enumerate(vectors)) for each in waiting]
        for negated, article, kind in sorted(best)[:quota]:
            if negated:
                add(article, kind)
    return [types.get(article, UNCLASSIFIED) for article in range(len(articles))]


@pytest.mark.parametrize("similarity", ["dice", "cosine"])
@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_the_pseudocode_on_random_wikis(seed, similarity):
    random = np.random.default_rng(seed)
    articles = [set(random.integers(0, 60, random.integers(0, 5)).tolist()) for _ in range(150)]
    seeds = [[0, 1], [2], [3], []]
    result = run(articles, {}, seeds, 60, similarity=similarity)
    assert result.types.tolist() == thesis_pseudocode(articles, seeds, 10, similarity)
