"""How many of a gold set's names a corpus has."""

import os
from collections import defaultdict
from pathlib import Path

import duckdb
import pyarrow as pa

from wikinym.errors import WikinymError
from wikinym.formats.registry import read_documents
from wikinym.kb.sql import parquet


def gold_names(path: str | os.PathLike[str]) -> dict[str, set[str]]:
    """By type, and without spaces, since tokenisers differ."""
    names = defaultdict(set)
    for document in read_documents(path, as_gold=True):
        for mention in document.mentions:
            names[mention.type or "untyped"].add("".join(document.text[mention.start : mention.end].split()))
    if not names:
        raise WikinymError(f"{path} has no mentions, so there is nothing to cover.")
    return dict(sorted(names.items()))


def covered_names(
    database: duckdb.DuckDBPyConnection, names: Path, gold: dict[str, set[str]]
) -> dict[str, tuple[int, int]]:
    if not gold:
        return {}
    gold = {**gold, "all": set().union(*gold.values())}
    database.register("gold", pa.table({"name": list(gold["all"])}))
    squeezed = rf"SELECT regexp_replace(name, '[\s\pZ]', '', 'g') FROM {parquet(names)}"
    covered = {name for (name,) in database.execute(f"SELECT name FROM gold WHERE name IN ({squeezed})").fetchall()}
    return {type: (len(each & covered), len(each)) for type, each in gold.items()}
