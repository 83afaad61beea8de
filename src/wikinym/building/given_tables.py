"""The small tables of what a build was given: the site's namespaces, and the user's language rules and seeds."""

from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from wikinym.classification.seed_files import SeedSet, SeedType
from wikinym.kb.writing import read_batches, table_path, write_rows

_NAMESPACES = pa.schema({"namespace": pa.int32(), "name": pa.string(), "first_letter": pa.bool_()})
_LANGUAGE_RULES = pa.schema({"section": pa.string(), "rules": pa.string()})
_SEED_SETTINGS = {"depth": pa.int32(), "rounds": pa.int32(), "similarity": pa.string()}
_SEEDS = pa.schema(
    {"type": pa.string(), "coarse_type": pa.string(), "categories": pa.list_(pa.string()), **_SEED_SETTINGS}
)


def write_namespaces(folder: Path, names: dict[int, str], first_letter: bool | None) -> None:
    write_rows(table_path(folder, "namespaces"), _NAMESPACES, [(*row, first_letter) for row in sorted(names.items())])


def write_language_rules(folder: Path, own_rules: dict[str, Any]) -> None:
    rows = [(section, msgspec.json.encode(rules).decode()) for section, rules in own_rules.items()]
    write_rows(table_path(folder, "language_rules"), _LANGUAGE_RULES, rows)


def stored_language_rules(folder: Path) -> dict[str, Any]:
    return {row["section"]: msgspec.json.decode(row["rules"]) for row in _rows(folder, "language_rules")}


def write_seeds(folder: Path, seeds: SeedSet) -> None:
    settings = [getattr(seeds, name) for name in _SEED_SETTINGS]
    rows = [(name, seed.coarse_type, seed.categories, *settings) for name, seed in seeds.types.items()]
    write_rows(table_path(folder, "seeds"), _SEEDS, rows)


def stored_seeds(folder: Path) -> SeedSet:
    rows = _rows(folder, "seeds")
    types = {row["type"]: SeedType(row["categories"], row["coarse_type"]) for row in rows}
    return SeedSet(types, **{name: row[name] for row in rows[:1] for name in _SEED_SETTINGS})


def _rows(folder: Path, table: str) -> list[dict[str, Any]]:
    return [row for batch in read_batches(table_path(folder, table)) for row in batch.to_pylist()]
