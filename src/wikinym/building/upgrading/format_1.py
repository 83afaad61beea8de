"""Format 1 did not store what a build was given. This recovers it from the outcome."""

import zlib
from pathlib import Path
from typing import Any

import msgspec

from wikinym.building import given_tables
from wikinym.building.build import Build
from wikinym.classification.seed_files import SeedSet
from wikinym.kb.manifest import Extraction, Manifest
from wikinym.kb.sql import literal, parquet, write_query
from wikinym.kb.store import checked_table_file
from wikinym.sources.dumps.pages import CATEGORY

# An outline of each language as format 1 shipped it, and under "" that of the default file. It has the length of each
# list and the checksum of each single value, and leaves out what is empty or false.
_SHIPPED = Path(__file__).with_name("format_1_languages.json")
# How the notices start that an upgrade gives again if they still hold.
_DERIVED_NOTICES = ("This wiki gave too few", "This wiki has too few", "There is too little text")


def extraction(manifest: Manifest) -> Extraction:
    notices = [notice for notice in manifest.notices if not notice.startswith(_DERIVED_NOTICES)]
    lasting = ["sql_rows", "bootstrapping"] if manifest.settings.get("seeds") else ["sql_rows"]
    reports = {name: report for name, report in manifest.reports.items() if name in lasting}
    return Extraction(manifest.built_by, 1, notices, reports)


def own_rules(stored: dict[str, Any]) -> dict[str, Any]:
    """What the user's file and the baseline settings added to the shipped rules. `wikitext` stays as it is stored."""
    outlines = msgspec.json.decode(_SHIPPED.read_bytes())
    sections = {name: rules for name, rules in stored.items() if name not in ("code", "wikitext")}
    return _added(sections, outlines.get(stored["code"], outlines[""])) or {}


def _added(value: Any, outline: Any) -> Any:
    """None if nothing was. A user's file adds to the end of a list, and replaces a single value."""
    if isinstance(value, dict):
        added = {key: _added(member, (outline or {}).get(key)) for key, member in value.items()}
        return {key: member for key, member in added.items() if member is not None} or None
    if isinstance(value, list):
        return value[outline or 0 :] or None
    return None if outline == (zlib.crc32(msgspec.json.encode(value)) if value else None) else value


def recover_given(folder: Path, old: Manifest, rules: dict[str, Any], build: Build) -> None:
    """Write the tables that the stage `given` would have."""
    given_tables.write_namespaces(build.folder, {0: "", CATEGORY: old.category_prefix}, first_letter=None)
    given_tables.write_language_rules(build.folder, rules)
    given_tables.write_seeds(build.folder, SeedSet({}))
    has_seeds, has_other_wiki = bool(old.settings.get("seeds")), bool(old.settings.get("types_from"))
    seed_types = old.reports["bootstrapping"]["categories"] if has_seeds else ()
    query = f"""
        WITH types AS (
            SELECT entity, source, fine_type, gender, coalesce(type, if(is_name, 'name', 'concept')) AS type,
                coalesce(fine_type IN [{", ".join(map(literal, seed_types))}]::VARCHAR[], false) AS has_seed_type
            FROM {parquet(checked_table_file(folder, old, "types.parquet"))}
        ), with_coarse_type AS (
            SELECT DISTINCT fine_type FROM types WHERE has_seed_type AND source = 'seeds'
        )
        -- Where a stronger source or the classifier decided, the other wiki may still have given the details.
        SELECT entity, 'other_wiki' AS source, if(source = 'other_wiki', type, NULL) AS type,
            if(has_seed_type, NULL, fine_type) AS fine_type, gender
        FROM types WHERE {has_other_wiki} AND (source NOT IN ('classifier', 'rules') OR fine_type NOT NULL)
        UNION ALL
        SELECT entity, if(source = 'seeds', source, 'bootstrapping'),
            if(source IN ('seeds', 'bootstrapping') OR fine_type IN (FROM with_coarse_type), type, NULL),
            if(has_seed_type, fine_type, NULL), NULL
        FROM types WHERE {has_seeds} AND (source IN ('seeds', 'bootstrapping') OR has_seed_type)
        ORDER BY source, entity"""
    with build.sql() as database:
        write_query(database, query, build.table("outside_types"))
