"""Labelled sentences as the records that every format is written from. All of it works on whole columns."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wikinym.corpus.articles import Numbers
from wikinym.corpus.labeller import ORIGINS
from wikinym.corpus.settings import TagScheme
from wikinym.formats.urls import article_url
from wikinym.kb.entity_columns import entity_columns
from wikinym.kb.store import KnowledgeBase


def tag_names(labels: list[str]) -> list[str]:
    """The tags, in the order of their numbers."""
    return ["O", *(f"{prefix}-{label}" for label in labels for prefix in "BI")]


def make_records(kb: KnowledgeBase, sentences: pa.RecordBatch, labels: list[str], scheme: TagScheme) -> pa.RecordBatch:
    text = _Characters(sentences["text"])
    token_starts, token_ends = text.places(sentences["token_starts"]), text.places(sentences["token_ends"])
    starts, ends = text.places(sentences["mention_start"]), text.places(sentences["mention_end"])
    first_tokens, end_tokens = token_starts.searchsorted(starts), token_starts.searchsorted(ends)
    token_offsets, mention_offsets = sentences["token_starts"].offsets, sentences["labels"].offsets

    types = sentences["labels"].flatten()
    inside = 2 + 2 * pc.index_in(types, pa.array(labels, pa.string())).to_numpy()
    steps = np.zeros(len(token_starts) + 1, np.int32)
    steps[first_tokens] += inside
    steps[end_tokens] -= inside
    tags = np.cumsum(steps[:-1], dtype=np.int32)
    if scheme == "iob1":
        follows_alike = (tags[first_tokens - 1] == inside) & ~np.isin(first_tokens, token_offsets)
        first_tokens = first_tokens[follows_alike]
    tags[first_tokens] -= 1

    entities = entity_columns(kb, sentences["mention_entity"].flatten().to_numpy())
    mentions = {
        "start": sentences["mention_start"].flatten(),
        "end": sentences["mention_end"].flatten(),
        "text": text.slices(starts, ends),
        "type": types,
        "id": entities["id"],
        "title": entities["title"],
        "origin": pa.array(ORIGINS).take(sentences["mention_origin"].flatten()),
    }
    articles = sentences["article"].dictionary_encode()
    urls = [article_url(kb.manifest.article_url, title) for title in articles.dictionary.to_pylist()]
    numbers = (sentences[name].cast(pa.string()) for name in ("shard", "row"))
    return pa.record_batch(
        {
            "id": pc.binary_join_element_wise(*numbers, "-"),
            "text": sentences["text"],
            "tokens": pa.ListArray.from_arrays(token_offsets, text.slices(token_starts, token_ends)),
            "ner_tags": pa.ListArray.from_arrays(token_offsets, tags.astype(np.int64)),
            "mentions": pa.ListArray.from_arrays(
                mention_offsets, pa.StructArray.from_arrays(list(mentions.values()), list(mentions))
            ),
            "article": sentences["article"],
            "url": pa.array(urls, pa.string()).take(articles.indices),
        }
    )


class _Characters:
    """Finds characters in the UTF-8 bytes of a column of strings."""

    def __init__(self, strings: pa.StringArray) -> None:
        _, offsets, self._bytes = strings.buffers()
        byte_starts = np.frombuffer(offsets, np.int32, len(strings) + 1)
        content = np.frombuffer(self._bytes, np.uint8, byte_starts[-1])
        self._places = np.append(np.flatnonzero(content & 0xC0 != 0x80), len(content)).astype(np.int32)
        self._firsts = self._places.searchsorted(byte_starts[:-1])

    def places(self, offsets: pa.ListArray) -> Numbers:
        """The byte at which each of these characters starts. Each string has a list of them."""
        return self._places[np.repeat(self._firsts, offsets.value_lengths()) + offsets.flatten().to_numpy()]

    def slices(self, starts: Numbers, ends: Numbers) -> pa.StringArray:
        """The slices must be in order and not overlap. They are every second string of one with all their bounds."""
        bounds = np.concatenate([[0], np.column_stack([starts, ends]).ravel()]).astype(np.int32)
        pieces = pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), self._bytes)
        return pieces.take(np.arange(1, len(pieces), 2))
