"""A worker's second task: the kept sentences of one shard, in each format and split."""

import threading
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
from wikinym.errors import WikinymError, import_extra
from wikinym.formats.conll import DOCUMENT_START
from wikinym.kb.articles import shard_file
from wikinym.kb.store import KnowledgeBase
from wikinym.runner.files import atomic

# The parts with these suffixes are joined into one file for each split. The others stay files of their own.
JOINED_SUFFIXES = {"conll": ("conll", "urls.txt"), "jsonl": ("jsonl",)}
_PHRASES = {"VERB": "VP", "AUX": "VP", "ADP": "PP", "ADV": "ADVP", "ADJ": "ADJP", "SCONJ": "SBAR"}
_RECORDS_AT_ONCE = 2000

_worker = threading.local()


def load_pipeline(name: str) -> Any:
    if getattr(_worker, "name", None) != name:
        try:
            _worker.pipeline, _worker.name = import_extra("spacy", "spacy").load(name, exclude=["ner"]), name
        except OSError as error:
            raise WikinymError(f"The spaCy pipeline {name} cannot be loaded: {error}") from error
    return _worker.pipeline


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
                for suffix, content in self._encode(records):
                    with atomic(part_path(self.work, split, shard, suffix)) as path:
                        path.write_bytes(content)
                counts[split] = _count(records)
                names.append(records["mentions"].flatten().field("text"))
        with atomic(self.work / "names" / shard_file(shard)) as path:
            pq.write_table(pa.table({"name": pa.chunked_array(names).unique()}), path, use_dictionary=False)
        return counts

    def _encode(self, records: pa.RecordBatch) -> Iterator[tuple[str, Any]]:
        formats = self.settings.formats
        if "conll" in formats:
            yield "conll", self._conll(records)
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
            yield "spacy", _doc_bin(records)

    def _tags(self, records: pa.RecordBatch) -> pa.ListArray:
        tags = records["ner_tags"]
        return pa.ListArray.from_arrays(tags.offsets, pa.array(tag_names(self.labels)).take(tags.flatten()))

    def _conll(self, records: pa.RecordBatch) -> pa.Buffer:
        columns, separator, start = [records["tokens"].flatten()], "\t", f"{DOCUMENT_START}\tO"
        if self.settings.pipeline:
            columns += _grammar_columns(load_pipeline(self.settings.pipeline), records, self.settings.scheme)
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


def _docs(vocabulary: Any, records: pa.RecordBatch) -> Iterator[Any]:
    """spaCy's documents, with the corpus's tokens and the sentence's own spacing."""
    tokens = import_extra("spacy.tokens", "spacy")
    for text, words in zip(records["text"], records["tokens"], strict=True):
        sentence, end, spaces = text.as_py(), 0, []
        for word in (spelt := words.as_py()):
            end = sentence.index(word, end) + len(word)
            spaces.append(sentence[end : end + 1].isspace())
        yield tokens.Doc(vocabulary, spelt, spaces)


def _doc_bin(records: pa.RecordBatch) -> bytes:
    tokens = import_extra("spacy.tokens", "spacy")
    docs = tokens.DocBin(["ENT_IOB", "ENT_TYPE", "ENT_KB_ID"], store_user_data=True)
    vocabulary = import_extra("spacy.vocab", "spacy").Vocab()
    for doc, tags, mentions, url in zip(
        _docs(vocabulary, records), records["ner_tags"], records["mentions"], records["url"], strict=True
    ):
        spans, end, numbers = [], 0, tags.as_py()
        for mention in mentions.as_py():
            first = end = next(index for index in range(end, len(doc)) if numbers[index])
            letters = len("".join(mention["text"].split()))
            while letters > 0 and end < len(doc) and numbers[end]:
                letters -= len(doc[end])
                end += 1
            spans.append(tokens.Span(doc, first, end, mention["type"], kb_id=mention["id"] or ""))
        doc.set_ents(spans, default="outside")
        doc.user_data["url"] = url.as_py()
        docs.add(doc)
    return docs.to_bytes()


def _grammar_columns(pipeline: Any, records: pa.RecordBatch, scheme: str) -> list[pa.Array]:
    """Part-of-speech tags, and chunk tags: spaCy's noun chunks, and runs of one other word class."""
    parts_of_speech, chunks = [], []
    for doc in pipeline.pipe(_docs(pipeline.vocab, records)):
        phrases: list[tuple[str | None, int]] = [(_PHRASES.get(token.pos_), -1) for token in doc]
        if doc.has_annotation("DEP") and doc.noun_chunks_iterator:
            for chunk in doc.noun_chunks:
                phrases[chunk.start : chunk.end] = [("NP", chunk.start)] * len(chunk)
        for token, phrase, previous in zip(doc, phrases, [(None, -1), *phrases], strict=False):
            parts_of_speech.append("_".join((token.tag_ or token.pos_ or "-X-").split()))
            begins = phrase != previous and (scheme == "iob2" or phrase[0] == previous[0])
            chunks.append(f"{'B' if begins else 'I'}-{phrase[0]}" if phrase[0] else "O")
    return [pa.array(parts_of_speech), pa.array(chunks)]
