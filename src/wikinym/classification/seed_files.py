"""Seed categories by type: those of the language files, or a user's own from a TOML or CSV file."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from wikinym.classification.labels import CLASSES, MOST_FINE_TYPES, label_of
from wikinym.errors import WikinymError
from wikinym.files.locations import split_name
from wikinym.files.reading import read_text
from wikinym.formats.tables import open_table
from wikinym.languages.types import TypeRules


class SeedType(msgspec.Struct, forbid_unknown_fields=True):
    categories: list[str]
    # One of CLASSES. A type that is itself named after one needs none.
    coarse_type: str = ""


class SeedSet(msgspec.Struct, forbid_unknown_fields=True):
    types: dict[str, SeedType]
    depth: Annotated[int, msgspec.Meta(ge=0, le=100)] = 2
    rounds: Annotated[int, msgspec.Meta(ge=0, le=100)] = 10
    similarity: Literal["dice", "cosine"] = "dice"

    def labels(self) -> list[int]:
        """The label of each type, or 0 if it has no coarse type."""
        coarse_types = (seed.coarse_type or name for name, seed in self.types.items())
        return [label_of(name) if name in CLASSES else 0 for name in coarse_types]


def shipped_seeds(*languages: TypeRules) -> SeedSet:
    types = {
        name: SeedType([category for rules in languages for category in rules.classes[position].seed_categories])
        for position, name in enumerate(CLASSES)
    }
    return SeedSet({name: seed for name, seed in types.items() if seed.categories})


def read_seeds(path: Path) -> SeedSet:
    seeds = _from_toml(path) if split_name(path)[1] == ".toml" else _from_table(path)
    if not any(seed.categories for seed in seeds.types.values()):
        raise WikinymError(f"{path} names no seed category.")
    if len(seeds.types) > MOST_FINE_TYPES:
        raise WikinymError(f"{path} has {len(seeds.types):,} types. The limit is {MOST_FINE_TYPES:,}.")
    for name, seed in seeds.types.items():
        _check_coarse_type(seed.coarse_type, f"{path}, type {name}")
    return seeds


def _from_toml(path: Path) -> SeedSet:
    try:
        return msgspec.convert(tomllib.loads(read_text(path)), SeedSet)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise WikinymError(f"{path} is not a valid seeds file: {error}") from error


def _from_table(path: Path) -> SeedSet:
    types: dict[str, SeedType] = {}
    with open_table(path, required=["type", "category"], optional=["coarse_type"]) as table:
        for line, row in table:
            name, category, coarse_type = (row.get(key, "").strip() for key in ("type", "category", "coarse_type"))
            if not name or not category:
                raise WikinymError(f"{path}, line {line}: a seed needs both a type and a category.")
            _check_coarse_type(coarse_type, f"{path}, line {line}")
            seed = types.setdefault(name, SeedType([]))
            if coarse_type and seed.coarse_type not in ("", coarse_type):
                raise WikinymError(f"{path}, line {line}: {name} is {coarse_type} here, but {seed.coarse_type} above.")
            seed.categories.append(category)
            seed.coarse_type = seed.coarse_type or coarse_type
    return SeedSet(types)


def _check_coarse_type(name: str, place: str) -> None:
    if name and name not in CLASSES:
        raise WikinymError(f"{place}: the coarse type {name!r} is not one of {', '.join(CLASSES)}.")
