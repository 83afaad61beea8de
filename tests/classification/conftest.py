import itertools
import json
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

import wikinym


@pytest.fixture(scope="session")
def read_types():
    """Gives a knowledge base's `types` table as rows by title, with its reports and notices."""

    def read(folder):
        titles = pq.read_table(folder / "tables/entities.parquet")["title"].to_pylist()
        rows = [SimpleNamespace(**row) for row in pq.read_table(folder / "tables/types.parquet").to_pylist()]
        manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
        return SimpleNamespace(
            folder=folder,
            rows=dict(zip(titles, rows, strict=True)),
            classes={
                title: row.type or ("name" if row.is_name else "concept")
                for title, row in zip(titles, rows, strict=True)
            },
            reports=manifest["reports"],
            notices=" ".join(manifest["notices"]),
        )

    return read


@pytest.fixture
def typed(make_dump, read_types, tmp_path):
    """Builds a wiki from its pages, or from a dump, and reads its types."""
    numbers = itertools.count()

    def build(source, code="en", site=None, workers=1, **options):
        dump = make_dump(source, code, **(site or {})) if isinstance(source, dict) else source
        return read_types(wikinym.build(dump, tmp_path / f"kb{next(numbers)}", workers=workers, **options))

    return build
