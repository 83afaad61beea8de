"""The stages `list_uses` and `uses`: each name that a page gives for a title, and then their sums by entity.

Here and in later stages, a column `kept_X` is `X` without the withheld articles.
"""

from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyarrow as pa

from wikinym.building.build import Build
from wikinym.building.extract.name_uses import NameUses
from wikinym.building.scratch import SUMMED_USES, USES
from wikinym.kb.articles import ArticleStore, shard_file, split_rows
from wikinym.kb.names import Source
from wikinym.kb.sql import columns_of
from wikinym.kb.store import ORDINARY, KnowledgeBase
from wikinym.kb.writing import statistic_writer, table_writer

# What `NameUses` reads of a page.
_COLUMNS = (
    *("title", "draw", "kind", "text", "item_starts", "link_starts", "link_ends", "link_targets"),
    *("other_anchors", "other_targets", "bold_names", "infobox_names"),
)

# Titles and redirects are names too.
_SUMS = f"""
    SELECT name, target, sum(count)::UINTEGER, sum(if(is_kept, count, 0))::UINTEGER,
        count_if(first_in_prose)::UINTEGER, count_if(first_in_prose AND is_kept)::UINTEGER,
        bit_or(source)::UTINYINT, bit_or(if(is_kept, source, 0))::UTINYINT, contains(target, name)
    FROM (
        SELECT name, target, count, source, first_in_prose, is_kept FROM split_uses
        UNION ALL SELECT title, title, 0::UINTEGER, {Source.TITLE}::UINTEGER, false, true FROM entities
        UNION ALL SELECT title, title, 0::UINTEGER, {Source.REDIRECT}::UINTEGER, false, true FROM redirects
    ) GROUP BY name, target"""
_SUMMED = pa.schema(
    {"name": pa.string(), "entity": pa.int32()}
    | dict.fromkeys(("links", "kept_links", "articles", "kept_articles"), pa.uint32())
    | {"sources": pa.uint8(), "kept_sources": pa.uint8(), "in_title": pa.bool_()}
)


def list_uses(build: Build) -> None:
    kb = build.kb()
    tasks = [partial(_list_shard, kb, build.scratch / USES, shard) for shard in ArticleStore(kb).shards]
    build.runner.run(tasks, "Listing names")


def _list_shard(kb: KnowledgeBase, folder: Path, shard: int) -> None:
    uses = NameUses(kb.language)
    with table_writer(folder / shard_file(shard), uses.schema) as append:
        for articles in ArticleStore(kb).batches(_COLUMNS, shard):
            for row in zip(*(_values(articles[name]) for name in _COLUMNS), strict=True):
                page: Any = SimpleNamespace(**dict(zip(_COLUMNS, row, strict=True)))
                uses.add_page(page.title, page, page.draw)
            append(uses.take().columns)


def _values(column: pa.Array) -> list[Any]:
    """As `to_pylist`, which takes several times as long."""
    if pa.types.is_list(column.type):
        return [row.tolist() for row in split_rows(column, column.values.to_numpy(zero_copy_only=False))]
    return column.to_numpy(zero_copy_only=False).tolist()


def sum_uses(build: Build) -> None:
    """Targets become entities by the index, which is several times as quick as a join on their titles."""
    kb = build.kb()
    by_title = kb.lookup("entity_by_title")
    with build.sql() as database:
        # The withheld articles are those with the lowest draws.
        draws = database.sql("SELECT draw::BIGINT AS draw FROM articles").fetchnumpy()["draw"]
        last_withheld = np.max(draws, where=np.asarray(kb.array("article_fold")) != ORDINARY, initial=-1)
        database.execute(f"CREATE VIEW split_uses AS SELECT *, draw > {last_withheld} AS is_kept FROM uses")
        links = database.sql("SELECT links FROM entities").fetchnumpy()["links"]
        kept_links = np.array(links)
        for (targets,) in columns_of(database, "SELECT target FROM split_uses WHERE count = 1 AND NOT is_kept"):
            entities = by_title.get_all(targets)
            np.subtract.at(kept_links, entities[entities >= 0], np.uint32(1))
        with statistic_writer(build.folder, "entity_links") as append:
            append(np.asarray(links), kept_links)

        # A title with no page exists only by its links, so it is withheld if they all are.
        withheld_source = ((kept_links == 0) & (np.asarray(kb.array("entity_article")) < 0)) * np.uint8(Source.TITLE)
        with table_writer(build.scratch / SUMMED_USES, _SUMMED) as append_sums:
            for name, target, *sums, kept_sources, in_title in columns_of(database, _SUMS):
                entities = by_title.get_all(target)
                columns = [name, entities, *sums, kept_sources.to_numpy() & ~withheld_source[entities], in_title]
                append_sums(pa.record_batch(columns, _SUMMED.names).filter(entities >= 0).columns)
