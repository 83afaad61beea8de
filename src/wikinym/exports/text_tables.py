"""The exports that hold article text. Each is made part by part."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wikinym.exports.selection import Selection
from wikinym.formats.urls import article_url
from wikinym.kb.articles import ArticleStore
from wikinym.kb.entity_columns import ENTITY_FIELDS, Rows, entity_columns
from wikinym.kb.store import KnowledgeBase

_LINK_COLUMNS = ("text", "link_starts", "link_ends", "link_targets")
_OFFSET_FIELDS = {"start": pa.int32(), "end": pa.int32()}
_LINK = pa.struct(_OFFSET_FIELDS | {"id": pa.string(), "title": pa.string(), "type": pa.string()})
_ARTICLES = pa.schema(
    {
        **ENTITY_FIELDS,
        "page_id": pa.int64(),
        "kind": pa.string(),
        "url": pa.string(),
        "text": pa.string(),
        "links": pa.list_(_LINK),
        "categories": pa.list_(pa.string()),
    }
)
_CONTEXTS = pa.schema(
    {**ENTITY_FIELDS, "name": pa.string(), **_OFFSET_FIELDS, "paragraph": pa.string(), "article": pa.string()}
)
# An export may be 20 times the size of its text, and several parts for each worker wait to be written.
_ROW_GROUPS_PER_PART = 6
# A paragraph is repeated for each of its links, and a list may have thousands in one line.
_CONTEXT_BATCH_BYTES = 16 * 2**20


class TextTable(NamedTuple):
    schema: pa.Schema
    batches: Callable[[KnowledgeBase, Selection, range], Iterator[pa.RecordBatch]]


def article_parts(kb: KnowledgeBase) -> list[range]:
    return ArticleStore(kb).parts(_ROW_GROUPS_PER_PART)


def read_articles(kb: KnowledgeBase, part: range, *columns: str) -> pa.RecordBatch:
    """With the text and its links, and without the extra copies of a page that overlapping dumps give."""
    batch = ArticleStore(kb).read_part(part, [*_LINK_COLUMNS, *columns])
    has_node = np.asarray(kb.array("wiki_article_node")[part.start : part.stop]) >= 0
    return batch if has_node.all() else batch.filter(pa.array(has_node))


def link_entities(kb: KnowledgeBase, articles: pa.RecordBatch) -> Rows:
    """The entity of each link, or -1."""
    return kb.lookup("entity_by_title").get_all(articles["link_targets"].flatten())


def own_entities(kb: KnowledgeBase, articles: pa.RecordBatch) -> Rows:
    return np.asarray(kb.array("article_entity"))[articles["article"].to_numpy()]


def _articles(kb: KnowledgeBase, selection: Selection, part: range) -> Iterator[pa.RecordBatch]:
    categories, category_titles = kb.groups("wiki_article_categories"), kb.strings("wiki_category_titles")
    batch = read_articles(kb, part, "title", "page_id", "kind")
    if not selection.is_of_all_entities:
        batch = batch.filter(pa.array(selection.keeps(kb, own_entities(kb, batch))))
    links = entity_columns(kb, link_entities(kb, batch))
    links["title"] = pc.coalesce(links["title"], batch["link_targets"].flatten())
    links |= {"start": batch["link_starts"].flatten(), "end": batch["link_ends"].flatten()}
    structs = pa.StructArray.from_arrays([links[field.name] for field in _LINK], fields=list(_LINK))
    columns = entity_columns(kb, own_entities(kb, batch)) | {
        **{name: batch[name] for name in ("title", "kind", "text")},
        "page_id": batch["page_id"].cast(pa.int64()),
        "url": [article_url(kb.manifest.article_url, title) for title in batch["title"].to_pylist()],
        "links": pa.ListArray.from_arrays(batch["link_starts"].offsets, structs),
        "categories": [[category_titles[c] for c in categories[row]] for row in batch["article"].to_pylist()],
    }
    yield pa.record_batch(columns, _ARTICLES)


def _contexts(kb: KnowledgeBase, selection: Selection, part: range) -> Iterator[pa.RecordBatch]:
    batch = read_articles(kb, part, "title")
    entities = link_entities(kb, batch)
    kept = selection.keeps(kb, entities)
    entities, articles = entities[kept], pc.list_parent_indices(batch["link_starts"]).to_numpy()[kept]
    starts, ends = (batch[name].flatten().to_numpy()[kept] for name in ("link_starts", "link_ends"))
    texts = batch["text"].to_pylist()
    names = [texts[a][s:e] for a, s, e in zip(articles.tolist(), starts.tolist(), ends.tolist(), strict=True)]

    # With all texts laid end to end, one search finds the line of every link.
    split = pc.split_pattern(batch["text"], "\n")
    lines = split.flatten()
    line_starts = np.concatenate([[0], np.cumsum(pc.utf8_length(lines).to_numpy() + 1)])
    text_starts = line_starts[split.offsets.to_numpy()[articles]]
    line = line_starts.searchsorted(text_starts + starts, "right") - 1
    shift = (line_starts[line] - text_starts).astype(np.int32)

    sizes = np.cumsum(pc.binary_length(lines).to_numpy()[line], dtype=np.int64)
    bounds = [0, *(np.flatnonzero(np.diff(sizes // _CONTEXT_BATCH_BYTES)) + 1), len(line)]
    for some in map(slice, bounds, bounds[1:]):
        columns = entity_columns(kb, entities[some]) | {
            "name": names[some],
            "start": starts[some] - shift[some],
            "end": ends[some] - shift[some],
            "paragraph": lines.take(line[some]),
            "article": batch["title"].take(articles[some]),
        }
        yield pa.record_batch(columns, _CONTEXTS)


TEXT_TABLES = {"articles": TextTable(_ARTICLES, _articles), "contexts": TextTable(_CONTEXTS, _contexts)}
