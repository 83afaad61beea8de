"""What a corpus needs spaCy for: the format `spacy`, and CoNLL's columns for grammar."""

import threading
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from wikinym.corpus.settings import TagScheme
from wikinym.errors import WikinymError, import_extra
from wikinym.formats.doc_bin import pack

_PHRASES = {"VERB": "VP", "AUX": "VP", "ADP": "PP", "ADV": "ADVP", "ADJ": "ADJP", "SCONJ": "SBAR"}

_worker = threading.local()


def load_pipeline(name: str) -> Any:
    if getattr(_worker, "name", None) != name:
        try:
            _worker.pipeline, _worker.name = import_extra("spacy", "spacy").load(name, exclude=["ner"]), name
        except OSError as error:
            raise WikinymError(f"The spaCy pipeline {name} cannot be loaded: {error}") from error
    return _worker.pipeline


def doc_bin(sentences: pa.RecordBatch, records: pa.RecordBatch) -> bytes:
    token_starts, mentions = _places(sentences["token_starts"]), records["mentions"].flatten()
    firsts, ends = (token_starts.searchsorted(_places(sentences[name])) for name in ("mention_start", "mention_end"))
    spans = pa.record_batch({"first": firsts, "end": ends, "type": mentions.field("type"), "id": mentions.field("id")})
    return pack(records["tokens"], _spaces(sentences), spans, [{"url": url} for url in records["url"].to_pylist()])


def grammar_columns(name: str, sentences: pa.RecordBatch, records: pa.RecordBatch, scheme: TagScheme) -> list[pa.Array]:
    """Part-of-speech tags, and chunk tags: spaCy's noun chunks, and runs of one other word class."""
    pipeline = load_pipeline(name)
    parts_of_speech, chunks = [], []
    for doc in pipeline.pipe(_docs(pipeline.vocab, sentences, records)):
        phrases: list[tuple[str | None, int]] = [(_PHRASES.get(token.pos_), -1) for token in doc]
        if doc.has_annotation("DEP") and doc.noun_chunks_iterator:
            for chunk in doc.noun_chunks:
                phrases[chunk.start : chunk.end] = [("NP", chunk.start)] * len(chunk)
        for token, phrase, previous in zip(doc, phrases, [(None, -1), *phrases], strict=False):
            parts_of_speech.append("_".join((token.tag_ or token.pos_ or "-X-").split()))
            begins = phrase != previous and (scheme == "iob2" or phrase[0] == previous[0])
            chunks.append(f"{'B' if begins else 'I'}-{phrase[0]}" if phrase[0] else "O")
    return [pa.array(parts_of_speech), pa.array(chunks)]


def _docs(vocabulary: Any, sentences: pa.RecordBatch, records: pa.RecordBatch) -> Iterator[Any]:
    """With the corpus's tokens and the sentence's own spacing."""
    make_doc, spaces = import_extra("spacy.tokens", "spacy").Doc, _spaces(sentences)
    for words, (first, end) in zip(records["tokens"], pairwise(records["tokens"].offsets.to_pylist()), strict=True):
        yield make_doc(vocabulary, words.as_py(), spaces[first:end].tolist())


def _spaces(sentences: pa.RecordBatch) -> npt.NDArray[np.bool_]:
    """Whether each token has a gap after it. The first of a sentence starts at 0, so the last has none."""
    starts, ends = (sentences[name].flatten().to_numpy() for name in ("token_starts", "token_ends"))
    return np.append(starts[1:], [0]) > ends


def _places(offsets: pa.ListArray) -> npt.NDArray[np.int64]:
    """Offsets into sentences, made to rise through all of them."""
    return pc.list_parent_indices(offsets).to_numpy() << 32 | offsets.flatten().to_numpy()
