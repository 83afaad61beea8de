"""The stages `list_uses` and `uses`: each name that a page gives for a title, and then their sums by entity.

Here and in later stages, a column `kept_X` is `X` without the withheld articles.
"""

from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pyarrow as pa

from wikinym.building.build import Build
from wikinym.building.derive.folds import last_withheld_draw
from wikinym.building.extract.name_uses import NameUses
from wikinym.building.scratch import SUMMED_USES, USES
from wikinym.kb.articles import ArticleStore, shard_file, split_rows
from wikinym.kb.names import Source
from wikinym.kb.sql import columns_of, parquet, write_query
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import statistic_writer, table_writer

# What `NameUses` reads of a page.
_COLUMNS = (
    *("title", "draw", "kind", "text", "item_starts", "link_starts", "link_ends", "link_targets"),
    *("other_anchors", "other_targets", "bold_names", "infobox_names"),
)


def list_uses(build: Build) -> None:
    kb = build.kb()
    tasks = [partial(_list_shard, kb, build.scratch / USES, shard) for shard in ArticleStore(kb).shards]
    build.runner.run(tasks, "Listing names")


def _list_shard(kb: KnowledgeBase, folder: Path, shard: int) -> None:
    uses = NameUses()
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
    is_kept = f"draw > {last_withheld_draw(build.kb())}"
    with build.sql() as database:
        database.execute(f"""
            CREATE VIEW titles AS
            SELECT title, entity, {Source.TITLE}::UTINYINT AS source FROM entities
            UNION ALL SELECT title, entity, {Source.REDIRECT}::UTINYINT FROM redirects;

            CREATE TABLE uses AS
            SELECT * EXCLUDE (target, title, source),
                if(name = target, source, 0::UTINYINT) AS as_title, contains(target, name) AS in_title
            FROM (
                SELECT name, target,
                    sum(count)::UINTEGER AS links, sum(if({is_kept}, count, 0))::UINTEGER AS kept_links,
                    count_if(first_in_prose)::UINTEGER AS articles,
                    count_if(first_in_prose AND {is_kept})::UINTEGER AS kept_articles,
                    bit_or(source)::UTINYINT AS sources, bit_or(if({is_kept}, source, 0))::UTINYINT AS kept_sources
                FROM {parquet(build.scratch / USES)} GROUP BY ALL
            ) JOIN titles ON target = title;

            -- An entity that only withheld articles link to would not exist without them, and nor would its title.
            CREATE TABLE linked AS
            SELECT entity, links, coalesce(kept_links, 0)::UINTEGER AS kept_links, title_is_used,
                if(kept_links > 0 OR article NOT NULL, {Source.TITLE}, 0)::UTINYINT AS kept_title
            FROM entities LEFT JOIN (
                SELECT entity, sum(kept_links) AS kept_links, bool_or(as_title = {Source.TITLE}) AS title_is_used
                FROM uses GROUP BY entity
            ) USING (entity) ORDER BY entity""")
        with statistic_writer(build.folder, "entity_links") as append:
            for links, kept_links in columns_of(database, "SELECT links, kept_links FROM linked"):
                append(links.to_numpy(), kept_links.to_numpy())
        # Titles and redirects are names too. Most titles are anchors as well, and then take no second row.
        no_counts = "0::UINTEGER, " * 4
        query = f"""
            SELECT name, entity, uses.links, uses.kept_links, articles, kept_articles, sources | as_title AS sources,
                kept_sources | if(as_title = {Source.TITLE}, kept_title, as_title) AS kept_sources, in_title
            FROM uses JOIN linked USING (entity)
            UNION ALL SELECT title, entity, {no_counts} source, if(source = {Source.TITLE}, kept_title, source), true
            FROM titles JOIN linked USING (entity) WHERE source = {Source.REDIRECT} OR title_is_used IS NOT true"""
        write_query(database, query, build.scratch / SUMMED_USES, compression="lz4")
