"""Stored articles, in the form that the labeller reads."""

from collections.abc import Iterable, Iterator

import msgspec
import numpy as np
import numpy.typing as npt

from wikinym.kb.articles import ArticleStore, split_rows
from wikinym.kb.store import KnowledgeBase

Numbers = npt.NDArray[np.int32]

_OFFSET_COLUMNS = ("link_starts", "link_ends", "heading_starts", "gaps")
_COLUMNS = ("kind", "title", "text", *_OFFSET_COLUMNS, "link_italics", "link_targets", "other_targets")


class Article(msgspec.Struct, gc=False):
    """An entity is a row, or -1 where the knowledge base has none."""

    row: int
    entity: int
    title: str
    text: str
    link_starts: Numbers
    link_ends: Numbers
    heading_starts: Numbers
    gaps: Numbers
    link_italics: npt.NDArray[np.uint8]
    link_entities: Numbers
    # What its infoboxes, tables and captions link to.
    other_entities: Numbers


def read_articles(kb: KnowledgeBase, rows: Iterable[int]) -> Iterator[Article]:
    """These articles in ascending order, without lists and disambiguation pages."""
    entities, lookup = kb.array("article_entity"), kb.lookup("entity_by_title")
    for batch in ArticleStore(kb).select(rows, _COLUMNS):
        lists = [split_rows(batch[name], batch[name].values.to_numpy()) for name in _OFFSET_COLUMNS]
        lists.append(split_rows(batch["link_italics"], batch["link_italics"].values.cast("uint8").to_numpy()))
        lists += [
            split_rows(batch[name], lookup.get_all(batch[name].values)) for name in ("link_targets", "other_targets")
        ]
        scalars = [batch[name].to_pylist() for name in ("article", "kind", "title", "text")]
        for row, kind, title, text, *numbers in zip(*scalars, *lists, strict=True):
            if kind == "article":
                yield Article(row, entities[row], title, text, *numbers)
