"""A worker's first task: every usable sentence of one shard of articles, with its tokens and mentions."""

import hashlib
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wikinym.corpus.articles import Numbers, read_articles
from wikinym.corpus.labeller import Labeller
from wikinym.corpus.morphemes import cut_into_morphemes
from wikinym.corpus.sentences import MENTION_FIELDS, SENTENCE_FIELDS, TOKEN_FIELDS, Collector
from wikinym.corpus.settings import CorpusSettings
from wikinym.files.atomic import atomic
from wikinym.kb.articles import ArticleStore, shard_file
from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.entity_columns import entity_columns
from wikinym.kb.store import KnowledgeBase


class Read(msgspec.Struct):
    """What the articles held, before any sentence was dropped."""

    articles: int
    sentences: int
    links: int
    linked_names: int
    names: int


def label_shard(kb: KnowledgeBase, settings: CorpusSettings, work: Path, shard: int) -> Read:
    receipt = work / "read" / f"{shard}.json"
    if not receipt.exists():
        table, read = _label(kb, settings, shard)
        with atomic(work / "sentences" / shard_file(shard)) as path:
            pq.write_table(table, path, compression="lz4", use_dictionary=False, write_statistics=False)
        with atomic(receipt) as path:
            path.write_bytes(msgspec.json.encode(read))
    return msgspec.json.decode(receipt.read_bytes(), type=Read)


def _label(kb: KnowledgeBase, settings: CorpusSettings, shard: int) -> tuple[pa.Table, Read]:
    labeller = Labeller(
        kb, settings.min_confidence, links_only=settings.recipe == "paper", fine_types=settings.labels == "fine"
    )
    collector = Collector(labeller, settings)
    rows, titles, links = [], [], 0
    for article in read_articles(kb, ArticleStore(kb).rows(shard)):
        collector.add(article)
        rows.append(article.row)
        titles.append(article.title)
        links += len(article.link_starts)
    sentences = _matrix(collector.sentences, SENTENCE_FIELDS)
    tokens, mentions = _matrix(collector.tokens, TOKEN_FIELDS), _matrix(collector.mentions, MENTION_FIELDS)
    if kb.language.corpus.morphemes:
        targets = [kb.titles[entity] if entity >= 0 else "" for entity in mentions[:, 2].tolist()]
        tokens = cut_into_morphemes(collector.texts, sentences, tokens, mentions, targets)

    articles, token_counts, mention_counts = sentences.T
    places = np.searchsorted(np.array(rows, np.int32), articles)
    keys = np.asarray(collector.keys).reshape(-1, 2)
    columns = {
        "shard": np.full(len(articles), shard, np.int32),
        "row": np.arange(len(articles), dtype=np.int32),
        "article": pa.array(titles, pa.string()).take(places),
        "split": np.array([_split(title, settings) for title in titles], np.int8)[places],
        "text": pa.array(collector.texts, pa.string()),
        "key": keys[:, 0],
        "pattern": keys[:, 1],
        "tokens": token_counts,
        "token_starts": _lists(token_counts, tokens[:, 0]),
        "token_ends": _lists(token_counts, tokens[:, 1]),
        "labels": _lists(mention_counts, _labels(kb, settings, mentions)),
    }
    for name, values in zip(MENTION_FIELDS, mentions.T, strict=True):
        columns[f"mention_{name}"] = _lists(mention_counts, values)
    read = Read(len(rows), collector.read_sentences, links, collector.linked_mentions, collector.all_mentions)
    return pa.table(columns), read


def _matrix(values: memoryview, fields: tuple[str, ...]) -> Numbers:
    return np.asarray(values).reshape(-1, len(fields))


def _lists(lengths: Numbers, values: Numbers | pa.Array) -> pa.ListArray:
    return pa.ListArray.from_arrays(np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32), values)


def _labels(kb: KnowledgeBase, settings: CorpusSettings, mentions: Numbers) -> pa.Array:
    entities, types = mentions[:, 2], mentions[:, 3]
    coarse = pa.array(TYPE_NAMES).take(types)
    if settings.labels != "fine":
        return coarse
    # "Spanish" is linked to a country and is none.
    own_types = np.asarray(kb.array("entity_type"))[entities]
    fine = entity_columns(kb, np.where((own_types == types) | (own_types == 0), entities, -1))["fine_type"]
    return pc.coalesce(pc.replace_substring_regex(fine, r"[\s\pZ]+", "_"), coarse)


def _split(title: str, settings: CorpusSettings) -> int:
    """An article's place among SPLITS. It depends on nothing else, so it holds for any size and any later dump."""
    digest = hashlib.blake2b(f"{settings.seed} {title}".encode(), digest_size=6).digest()
    draw = int.from_bytes(digest) / 2**48
    return 1 if draw < settings.dev_share else 2 if draw >= 1 - settings.test_share else 0
