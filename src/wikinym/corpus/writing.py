"""A worker's second task: the kept sentences of one shard, in each format and split."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wikinym.corpus.articles import Numbers
from wikinym.corpus.records import make_records, tag_names
from wikinym.corpus.settings import SPLITS, CorpusSettings
from wikinym.corpus.spacy_docs import doc_bin, grammar_columns
from wikinym.files.atomic import atomic
from wikinym.formats.conll import DOCUMENT_START
from wikinym.kb.articles import shard_file
from wikinym.kb.store import KnowledgeBase

# The parts with these suffixes are joined into one file for each split. The others stay files of their own.
JOINED_SUFFIXES = {"conll": ("conll", "urls.txt"), "jsonl": ("jsonl",)}
_RECORDS_AT_ONCE = 2000


def part_path(work: Path, split: str, shard: int, suffix: str) -> Path:
    return work / "parts" / suffix / split / f"{shard:05}.{suffix}"


@dataclass
class ShardWriter:
    kb: KnowledgeBase
    settings: CorpusSettings
    labels: list[str]
    work: Path

    def __call__(self, task: tuple[int, Numbers]) -> dict[str, Counter[str]]:
        """Return what each split got."""
        shard, rows = task
        receipt = self.work / "written" / f"{shard}.json"
        if not receipt.exists():
            counts = self._write(shard, rows)
            with atomic(receipt) as path:
                path.write_bytes(msgspec.json.encode(counts))
        return {split: Counter(counts) for split, counts in msgspec.json.decode(receipt.read_bytes()).items()}

    def _write(self, shard: int, rows: Numbers) -> dict[str, dict[str, int]]:
        with pq.ParquetFile(self.work / "sentences" / shard_file(shard)) as file:
            table = file.read(use_threads=False)
        splits = table["split"].to_numpy()[rows]
        counts, names = {}, []
        for number, split in enumerate(SPLITS):
            if number in splits:
                (sentences,) = table.take(rows[splits == number]).combine_chunks().to_batches()
                records = make_records(self.kb, sentences, self.labels, self.settings.scheme)
                for suffix, content in self._encode(sentences, records):
                    with atomic(part_path(self.work, split, shard, suffix)) as path:
                        path.write_bytes(content)
                counts[split] = _count(records)
                names.append(records["mentions"].flatten().field("text"))
        with atomic(self.work / "names" / shard_file(shard)) as path:
            pq.write_table(pa.table({"name": pa.chunked_array(names).unique()}), path, use_dictionary=False)
        return counts

    def _encode(self, sentences: pa.RecordBatch, records: pa.RecordBatch) -> Iterator[tuple[str, Any]]:
        formats = self.settings.formats
        if "conll" in formats:
            yield "conll", self._conll(sentences, records)
            yield "urls.txt", "".join(f"{url}\n" for url in records["url"].unique().to_pylist()).encode()
        if "jsonl" in formats:
            named = records.set_column(records.schema.get_field_index("ner_tags"), "ner_tags", self._tags(records))
            encoder = msgspec.json.Encoder()
            starts = range(0, len(named), _RECORDS_AT_ONCE)
            yield (
                "jsonl",
                b"".join(encoder.encode_lines(named.slice(at, _RECORDS_AT_ONCE).to_pylist()) for at in starts),
            )
        if "parquet" in formats:
            yield "parquet", self._parquet(records)
        if "spacy" in formats:
            yield "spacy", doc_bin(sentences, records)

    def _tags(self, records: pa.RecordBatch) -> pa.ListArray:
        tags = records["ner_tags"]
        return pa.ListArray.from_arrays(tags.offsets, pa.array(tag_names(self.labels)).take(tags.flatten()))

    def _conll(self, sentences: pa.RecordBatch, records: pa.RecordBatch) -> pa.Buffer:
        columns, separator, start = [records["tokens"].flatten()], "\t", f"{DOCUMENT_START}\tO"
        if self.settings.pipeline:
            columns += grammar_columns(self.settings.pipeline, sentences, records, self.settings.scheme)
            separator, start = " ", f"{DOCUMENT_START} -X- O O"
        lines = pc.binary_join_element_wise(*columns, self._tags(records).flatten(), separator)
        blocks = pc.binary_join(pa.ListArray.from_arrays(records["tokens"].offsets, lines), "\n")
        articles = records["article"].dictionary_encode().indices.to_numpy()
        heads = pc.if_else(np.diff(articles, prepend=-1) != 0, f"{start}\n\n", "")
        blocks = pc.binary_join_element_wise(heads, blocks, "\n\n", "")
        return pc.binary_join(pa.ListArray.from_arrays([0, len(blocks)], blocks), "")[0].as_buffer()

    def _parquet(self, records: pa.RecordBatch) -> pa.Buffer:
        # How Hugging Face's `datasets` learns the names of the tags.
        tags = {"_type": "Sequence", "feature": {"_type": "ClassLabel", "names": tag_names(self.labels)}}
        metadata = {"huggingface": msgspec.json.encode({"info": {"features": {"ner_tags": tags}}})}
        stream = pa.BufferOutputStream()
        pq.write_table(pa.table(records).replace_schema_metadata(metadata), stream, compression="zstd")
        return stream.getvalue()


def _count(records: pa.RecordBatch) -> dict[str, int]:
    tags, mentions = records["ner_tags"].flatten().to_numpy(), records["mentions"].flatten()
    counts = {
        "articles": len(records["article"].unique()),
        "sentences": len(records),
        "tokens": len(tags),
        "name_tokens": int(np.count_nonzero(tags)),
        "mentions": len(mentions),
    }
    for field in ("type", "origin"):
        for row in mentions.field(field).value_counts().to_pylist():
            counts[f"{field} {row['values']}"] = row["counts"]
    return counts
