"""Trains the model of salience: an entity of an article's body matters if the lead links it, or it is the subject."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from wikinym.corpus.articles import Article, read_articles
from wikinym.documents import Document, DocumentEntity
from wikinym.kb.draft import Draft
from wikinym.kb.models import write_model
from wikinym.kb.store import CALIBRATION, TRAINING, KnowledgeBase
from wikinym.kb.writing import Array
from wikinym.linking.linker import Linker
from wikinym.linking.salience import FEATURE_NAMES

_FEWEST_ARTICLES, _MOST_ARTICLES, _MOST_READ = 50, 250, 600
_SHORTEST_BODY = 300
# Bodies are cut to these lengths in turn, from a short news item to a long report.
_LENGTHS = (800, 2000, 4000, 10_000)
_PENALTY, _STEPS = 3.0, 8


class Example(NamedTuple):
    document: Document
    entities: list[DocumentEntity]
    matters: list[bool]


def train_salience(draft: Draft) -> None:
    """With too few articles that have a lead and a body, the linker's default weights serve."""
    kb = draft.kb()
    folds = np.asarray(kb.array("article_fold"))
    rows = np.concatenate([np.flatnonzero(folds == fold) for fold in (CALIBRATION, TRAINING)])[:_MOST_READ]
    if len(rows) < _FEWEST_ARTICLES:
        return
    weights, articles = learn(kb, rows.tolist())
    if weights is not None:
        write_model(draft.folder, "salience", FEATURE_NAMES, {"weights": weights})
        draft.report("salience", {"articles": articles})


def learn(kb: KnowledgeBase, rows: list[int]) -> tuple[Array | None, int]:
    """The weights, and the number of articles that they come from."""
    linker = Linker(kb.withheld())
    features, labels, articles = [], [], 0
    for document, entities, matters in examples(kb, linker, rows):
        wiki_rows = [linker.describer.wiki_row(entity.mentions[0]) for entity in entities]
        features += linker.describer.salience.features(document.text, [each.mentions for each in entities], wiki_rows)
        labels += matters
        articles += 1
        if articles == _MOST_ARTICLES:
            break
    if articles < _FEWEST_ARTICLES:
        return None, articles
    return _fit(np.array(features), np.array(labels, np.float64)), articles


def examples(kb: KnowledgeBase, linker: Linker, rows: Iterable[int]) -> Iterator[Example]:
    """The bodies in which some entities matter and some do not. The linker must not have seen these articles."""
    without_qualifier = kb.language.names.without_qualifier
    for article in read_articles(kb, rows):
        start = int(article.heading_starts[0]) if len(article.heading_starts) else len(article.text)
        start = article.text.find("\n", start) + 1
        if not start or len(article.text) - start < _SHORTEST_BODY:
            continue
        document = linker(article.text[start : start + _LENGTHS[article.row % len(_LENGTHS)]].lstrip(), markup="none")
        # Without the linker, entities are only grouped, which takes a fraction of the time.
        entities, names = Document(document.text, document.mentions).entities, _names_in_lead(kb, article, start)
        matters = [not names.isdisjoint((each.name, without_qualifier(each.name))) for each in entities]
        if any(matters) and not all(matters):
            yield Example(document, entities, matters)


def _names_in_lead(kb: KnowledgeBase, article: Article, body: int) -> set[str]:
    """Anchors too, since a linker that has not seen the article may have no entity for them."""
    names = {article.title, kb.language.names.without_qualifier(article.title)}
    for link in range(article.link_starts.searchsorted(body)):
        names.add(article.text[article.link_starts[link] : article.link_ends[link]])
        if article.link_entities[link] >= 0:
            names.add(kb.titles[article.link_entities[link]])
    return names


def _fit(features: Array, labels: Array) -> Array:
    """Logistic regression by Newton's method. `einsum` starts no threads, so the result never varies."""
    weights, penalty = np.zeros(features.shape[1]), _PENALTY * np.eye(features.shape[1])
    for _ in range(_STEPS):
        predicted = 1 / (1 + np.exp(-np.einsum("ij,j", features, weights)))
        curvature = np.einsum("ji,ik->jk", features.T * (predicted * (1 - predicted)), features) + penalty
        weights -= np.linalg.solve(curvature, np.einsum("ij,i", features, predicted - labels) + penalty @ weights)
    return weights.round(3).astype(np.float32)
