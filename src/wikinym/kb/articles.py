"""The table of articles: one Parquet file for each shard of the dump."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.kb.arrays import damaged
from wikinym.kb.store import KnowledgeBase


def shard_file(shard: int) -> str:
    return f"{shard:05}.parquet"


def split_rows(lists: pa.ListArray, values: npt.NDArray[Any]) -> list[npt.NDArray[Any]]:
    """Cut `values`, which has one for each member of the lists, into an array for each list."""
    return [values[start:end] for start, end in pairwise(lists.offsets.to_pylist())]


class ArticleStore:
    """Articles are numbered in dump order. Every batch has that number in its column `article`."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        # The first article of each row group, and the first row group of each shard, each with a final total.
        self._group_starts = np.asarray(kb.array("article_group_starts"))
        self._shard_groups = np.asarray(kb.array("article_shard_groups"))

    def __len__(self) -> int:
        return int(self._group_starts[-1])

    @cached_property
    def shards(self) -> range:
        return range(len(self._shard_groups) - 1)

    def rows(self, shard: int) -> range:
        return range(*self._group_starts[self._shard_groups[shard : shard + 2]])

    def row_group(self, article: int) -> range:
        """The articles that are stored with this one, and so are as cheap to read together as it is alone."""
        group = bisect_right(self._group_starts.data, article)
        return range(*self._group_starts[group - 1 : group + 1])

    def parts(self, groups: int) -> list[range]:
        """All articles, in runs of at most so many row groups of one shard."""
        starts = self._group_starts.tolist()
        return [
            range(starts[group], starts[min(group + groups, end)])
            for first, end in pairwise(self._shard_groups.tolist())
            for group in range(first, end, groups)
        ]

    def read_part(self, rows: range, columns: Sequence[str]) -> pa.RecordBatch:
        """One of `parts`, or a `row_group`."""
        first, last = (bisect_right(self._group_starts.data, row) - 1 for row in (rows[0], rows[-1]))
        shard = bisect_right(self._shard_groups.data, first) - 1
        groups = np.arange(first, last + 1) - self._shard_groups[shard]
        with self._open(shard) as file:
            return _numbered(file.read_row_groups(groups, list(columns), use_threads=False), rows)

    def batches(self, columns: Sequence[str], shard: int | None = None) -> Iterator[pa.RecordBatch]:
        """All articles, or those of one shard, in order. A batch is a whole shard."""
        for number in self.shards if shard is None else [shard]:
            if self.rows(number):
                with self._open(number) as file:
                    yield _numbered(file.read(list(columns), use_threads=False), self.rows(number))

    def select(self, articles: Iterable[int], columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        """The given articles in ascending order. Only their row groups are read."""
        wanted = np.unique(np.fromiter(articles, np.int64))
        groups = self._group_starts.searchsorted(wanted.astype(self._group_starts.dtype), "right") - 1
        shards = self._shard_groups.searchsorted(groups.astype(self._shard_groups.dtype), "right") - 1
        for shard in np.unique(shards):
            with self._open(shard) as file:
                for group in np.unique(groups[shards == shard]):
                    rows = wanted[slice(*groups.searchsorted([group, group + 1]))]
                    table = file.read_row_group(group - self._shard_groups[shard], list(columns), use_threads=False)
                    yield _numbered(table.take(rows - self._group_starts[group]), rows)

    def path(self, shard: int) -> Path:
        self._kb.require_full("articles")
        return self._kb.table_file(f"articles/{shard_file(shard)}")

    def _open(self, shard: int) -> pq.ParquetFile:
        try:
            file = pq.ParquetFile(self.path(shard))
        except pa.ArrowInvalid as error:
            raise damaged(self.path(shard), "cannot be read") from error
        if file.metadata.num_rows != len(self.rows(shard)):
            raise damaged(self.path(shard), "is not the file that the index describes")
        return file


def _numbered(table: pa.Table, rows: npt.ArrayLike) -> pa.RecordBatch:
    table = table.append_column("article", pa.array(np.asarray(rows, np.int32)))
    return table.combine_chunks().to_batches()[0]
