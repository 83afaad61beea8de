"""Hides 1,000 entities from the wiki's names, lists them as a user's own, and scores the links of unseen articles.

A row has the entity's title, the names that other articles link it by, its type and any first sentence. The tagger's
gazetteer still has the hidden names, so finding them is easier than for names that the wiki has never seen.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from wikinym.corpus.articles import Article, read_articles
from wikinym.kb.arrays import array_path, map_array
from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.store import CALIBRATION, HOLD_OUT, KnowledgeBase
from wikinym.linking.linker import Linker
from wikinym.linking.own_entities.reading import read_entity_list
from wikinym.linking.ranking.candidates import canonical_entities

HIDDEN, FEWEST_LINKS, CHARACTERS = 1000, 2, 6000


def canonical(kb: KnowledgeBase) -> np.ndarray:
    """For each entity, the one that the linker takes it to be another title of."""
    return np.asarray(canonical_entities(kb) or np.arange(kb.entity_count))


def without(kb: KnowledgeBase, hidden: list[int]) -> KnowledgeBase:
    """The withheld statistics, in which these entities have no name, link or page."""
    view = kb.withheld()
    for name in ("name_rows", "sense_rows", "entity_links", "entity_article"):
        values = np.array(view.array(name))
        view._arrays[name] = map_array(array_path(view.folder, name), kb.manifest.arrays[name], private=True)
        np.asarray(view.array(name))[:] = values
    names = np.asarray(view.array("name_rows")).reshape(-1, 5)
    senses = np.asarray(view.array("sense_rows")).reshape(-1, 4)
    gone = np.flatnonzero(np.isin(canonical(kb)[senses[:, 0]], hidden))
    owners = names[:, 1].searchsorted(gone.astype(names.dtype), "right") - 1
    np.subtract.at(names[:, 2], owners, np.minimum(senses[gone, 1], names[owners, 2]))
    senses[gone, 1:] = 0
    for owner in set(owners.tolist()):
        names[owner, 3] = np.bitwise_or.reduce(senses[names[owner, 1] : names[owner + 1, 1], 3])
    np.asarray(view.array("entity_links"))[hidden] = 0
    np.asarray(view.array("entity_article"))[hidden] = -1
    return view


def row_of(wiki: Linker, entity: int) -> dict[str, object]:
    title = wiki.kb.titles[entity]
    linked = [each.name for each in wiki.names.synonyms(entity) if each.count and not each.name.islower()]
    return {
        "id": f"own-{entity}",
        "title": title,
        "names": [wiki.kb.language.names.without_qualifier(title), *linked],
        "type": TYPE_NAMES[wiki.kb.array("entity_type")[entity]],
        "description": wiki.kb.first_sentence(entity),
    }


def score(linker: Linker, articles: list[Article], hidden: set[int]) -> str:
    """Only mentions with the bounds of an editor's link can be judged."""
    counts: Counter[str] = Counter()
    documents = linker.pipe((article.text[:CHARACTERS] for article in articles), markup="none")
    for article, document in zip(articles, documents, strict=True):
        found = {(each.start, each.end): each for each in document.mentions if each.id}
        for start, end, entity in zip(
            article.link_starts, article.link_ends, article.link_entities.tolist(), strict=True
        ):
            if end <= CHARACTERS and entity >= 0 and not article.text[start:end].islower():
                mention = found.get((start, end))
                given = mention and (linker.kb.find_id(mention.id) if mention.url else int(mention.id[4:]))
                kind = "hidden" if entity in hidden else "other"
                counts.update({kind: 1, f"right {kind}": given == entity, "given": given in hidden})
    precision, recall = counts["right hidden"] / max(1, counts["given"]), counts["right hidden"] / counts["hidden"]
    f1 = 2 * counts["right hidden"] / (counts["given"] + counts["hidden"])
    return (
        f"{counts['hidden']:,} links to them: precision {100 * precision:.1f}, recall {100 * recall:.1f}, "
        f"F1 {100 * f1:.1f}; {counts['right other']:,} of {counts['other']:,} other links right"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kbs", type=Path, help="the folder with the knowledge base 'en'")
    parser.add_argument("data", nargs="?", help="not needed here")
    parser.add_argument("--seed", type=int, default=1, help="chooses the entities")
    arguments = parser.parse_args()
    kb = KnowledgeBase(arguments.kbs / "en")
    rows = np.flatnonzero(np.isin(np.asarray(kb.array("article_fold")), (CALIBRATION, HOLD_OUT)))
    articles, wiki = list(read_articles(kb, rows.tolist())), Linker(kb.withheld())
    for article in articles:
        article.link_entities = np.where(article.link_entities < 0, -1, canonical(kb)[article.link_entities])
    linked = {int(entity) for each in articles for entity in each.link_entities[each.link_ends <= CHARACTERS]}
    known = [each for each in sorted(linked) if each >= 0 and kb.array("entity_type")[each]]
    known = [each for each in known if wiki.kb.array("entity_links")[each] >= FEWEST_LINKS]
    hidden = random.Random(arguments.seed).sample(known, min(HIDDEN, len(known)))
    described = sum(kb.first_sentence(each) is not None for each in hidden)
    print(f"{len(hidden):,} entities, {described:,} of them with a description, in {len(articles):,} articles")
    print("The wiki itself   ", score(wiki, articles, set(hidden)))
    poorer, listed = without(kb, hidden), [row_of(wiki, entity) for entity in hidden]
    print("Hidden, no list   ", score(Linker(poorer), articles, set(hidden)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "list.jsonl"
        for name, always in (("Listed, `always`  ", "yes"), ("Listed            ", "")):
            path.write_text("".join(json.dumps(row | {"always": always}) + "\n" for row in listed))
            print(name, score(Linker(poorer, entities=read_entity_list(str(path))), articles, set(hidden)))


if __name__ == "__main__":
    main()
