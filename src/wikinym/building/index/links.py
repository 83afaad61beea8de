"""The stages `links` and `link_index`: which articles link to each page, and which entities stand around those links.

A link is one number: the node that it leads to, above 31 bits of its article and a bit that is set outside the prose.
Each task of `link_index` reads all links, and keeps those to its own range of nodes. So no process adds up the work of
the others, and what is filled at random fits in memory.
"""

from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wikinym.building.build import Build, Task
from wikinym.building.index.neighbours import links_around
from wikinym.building.scratch import LINKS
from wikinym.files.atomic import atomic
from wikinym.kb.articles import ArticleStore
from wikinym.kb.profiles import add_to_profiles
from wikinym.kb.store import ORDINARY, KnowledgeBase
from wikinym.kb.writing import Array, array_writer, withheld_writer, write_array
from wikinym.wiki.index import LINK_COLUMNS, WikiIndex

# An entity's profile has room for so many neighbours: some for each link to it and for its own page.
_PLACES_FOR_LINK, _PLACES_FOR_PAGE = 8, 32
_FEWEST_PLACES, _MOST_PLACES = 4, 96
# What a task keeps for its range: 4 bytes for a place, and 8 for a link. It needs twice that for a moment.
_BYTES_A_TASK = 1 << 27


class _Range(NamedTuple):
    # For each node, how many articles link to it, and then all those articles.
    sizes: Array
    articles: Array
    profiles: Array
    # The places that the withheld articles changed, and what those held before.
    changed: Array
    before: Array


def resolve_links(build: Build) -> list[Task]:
    kb = build.kb()
    store = ArticleStore(kb)
    return [partial(_resolve, kb, build.scratch / LINKS, shard) for shard in store.shards if store.rows(shard)]


def _resolve(kb: KnowledgeBase, folder: Path, shard: int) -> None:
    [pages] = ArticleStore(kb).batches(LINK_COLUMNS, shard)
    article_nodes, parts = np.asarray(kb.array("wiki_article_node")), []
    for kind, column in enumerate(LINK_COLUMNS):
        nodes = WikiIndex(kb).nodes_of(pages[column].flatten()).astype(np.int64)
        articles = np.repeat(pages["article"].to_numpy(), np.diff(pages[column].offsets.to_numpy()))
        parts.append((nodes << 32 | articles << 1 | kind)[(nodes >= 0) & (article_nodes[articles] >= 0)])
    with atomic(folder / f"{shard:05}.npy", one_of_many=True) as path, path.open("wb") as file:
        np.save(file, np.concatenate(parts))


def index_links(build: Build) -> None:
    kb, folder = build.kb(), build.folder
    links, has_page = np.asarray(kb.array("entity_links")), np.asarray(kb.array("entity_article")) >= 0
    places = _PLACES_FOR_LINK * np.minimum(links, _MOST_PLACES) + _PLACES_FOR_PAGE * has_page
    offsets = np.append(0, np.clip(places, _FEWEST_PLACES, _MOST_PLACES).cumsum())
    write_array(folder, "neighbours.offsets", offsets)

    sizes = 4 * offsets[1:] + 8 * links.cumsum(dtype=np.int64)
    task_count = max(sizes[-1] // _BYTES_A_TASK + 1, build.runner.slots if len(ArticleStore(kb).shards) > 1 else 1)
    firsts = np.unique(sizes.searchsorted(np.arange(task_count) * sizes[-1] // task_count)).tolist()
    ranges = list(pairwise([*firsts, kb.entity_count + len(kb.array("wiki_other_article"))]))
    fill = partial(_fill_range, build.kb(), sorted((build.scratch / LINKS).glob("*.npy")))
    counts = [np.zeros(1, np.int64)]
    with (
        array_writer(folder, "wiki_links_in.members", np.uint32) as append_articles,
        array_writer(folder, "neighbours.members", np.uint32) as append_profiles,
        withheld_writer(folder, "neighbours.members", np.uint32) as append_withheld,
    ):
        for first, found in zip(firsts, build.runner.map(fill, ranges, "Indexing links"), strict=True):
            counts.append(found.sizes)
            append_articles(found.articles)
            append_profiles(found.profiles)
            append_withheld(offsets[first] + found.changed, found.before)
    write_array(folder, "wiki_links_in.offsets", np.concatenate(counts).cumsum())


def _fill_range(kb: KnowledgeBase, shards: list[Path], nodes: tuple[int, int]) -> _Range:
    first, end = nodes
    offsets = np.asarray(kb.array("neighbours.offsets"))[first : end + 1]
    offsets, profiles = offsets - offsets[0], np.zeros(offsets[-1] - offsets[0], np.uint32)
    observe = partial(links_around, article_entity=kb.array("article_entity"), first=first, end=end)
    folds, own, withheld = np.asarray(kb.array("article_fold")), [], []
    for links in map(np.load, shards):
        own.append(links[(first << 32 <= links) & (links < end << 32)] >> 1)
        links = links[links < kb.entity_count << 32]
        is_withheld = folds[links.astype(np.uint32) >> 1] != ORDINARY
        add_to_profiles(offsets, profiles, observe(links[~is_withheld]))
        withheld.append(links[is_withheld])
    before = profiles.copy()
    for links in withheld:
        add_to_profiles(offsets, profiles, observe(links))
    changed = np.flatnonzero(before != profiles)
    return _Range(*_by_node(np.concatenate(own), first, end), profiles, changed, before[changed])


def _by_node(links: Array, first: int, end: int) -> tuple[Array, Array]:
    """The links have lost their last bit. An article counts once, however often it links to a node."""
    links.sort()
    links = links[np.diff(links, prepend=-1) != 0]
    return np.diff(links.searchsorted(np.arange(first, end + 1) << 31)), (links & 0x7FFFFFFF).astype(np.uint32)
