"""The stage `given`: what a build was given besides pages, stored so that an upgrade needs none of it again."""

from pathlib import Path

import duckdb

from wikinym.building import given_tables
from wikinym.building.build import Build
from wikinym.building.settings import BuildSettings
from wikinym.classification.categories import PIVOT_LANGUAGE, category_names
from wikinym.classification.other_wiki import OUTSIDE_TYPES, types_from_other_wiki
from wikinym.classification.seed_files import SeedSet, read_seeds
from wikinym.errors import WikinymError
from wikinym.kb.sql import parquet
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import table_writer
from wikinym.sources.dumps.pages import CATEGORY
from wikinym.wikitext.titles import normalise_title


def check_given(settings: BuildSettings) -> None:
    if settings.seeds:
        read_seeds(settings.seeds)
    if settings.types_from:
        other = KnowledgeBase(settings.types_from)
        if not other.manifest.slim:
            other.table("language_links")


def store_given(build: Build) -> None:
    given_tables.write_namespaces(build.folder, build.site.namespaces, build.site.first_letter)
    given_tables.write_language_rules(build.folder, build.inputs.own_rules)
    with build.sql() as database:
        path = build.settings.seeds
        given_tables.write_seeds(build.folder, _checked_seeds(build, database, path) if path else SeedSet({}))
        _write_outside_types(build, database)


def _checked_seeds(build: Build, database: duckdb.DuckDBPyConnection, path: Path) -> SeedSet:
    seeds = read_seeds(path)
    for seed in seeds.types.values():
        seed.categories = [_category_title(build, name) for name in seed.categories]
    titles = {title for seed in seeds.types.values() for title in seed.categories}
    missing = sorted(titles - category_names(database, list(titles), PIVOT_LANGUAGE).keys())
    if len(missing) == len(titles):
        raise WikinymError(f"This wiki has none of the categories in {path}, such as {missing[0]!r}.")
    if missing:
        build.say(f"This wiki lacks {len(missing)} of the categories in {path.name}: {', '.join(missing[:10])}")
    return seeds


def _category_title(build: Build, name: str) -> str:
    """A seed may be written as in a link or an address: with its namespace, or with underscores."""
    prefix, _, rest = name.partition(":")
    if prefix.strip().casefold() in ("category", build.site.namespaces[CATEGORY].casefold()):
        name = rest
    return normalise_title(name, build.language, build.site.first_letter)


def _write_outside_types(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    with table_writer(build.table("outside_types"), OUTSIDE_TYPES) as append:
        if not build.settings.types_from:
            return
        other, shared = KnowledgeBase(build.settings.types_from), 0
        if not other.manifest.slim:
            database.execute(f"CREATE VIEW their_language_links AS FROM {parquet(other.table('language_links'))}")
        for columns in types_from_other_wiki(database, build.kb(), other):
            append(columns)
            shared += len(columns[0])
    build.manifest.counts["entities_in_other_wiki"] = shared
    if not shared:
        build.say(
            f"No type was carried over from {other.folder.name}: no language link, Wikidata id or title joins it to "
            "this wiki. Put the langlinks or page_props table beside the dump."
        )
