"""Smaller forms of the models' hashed tables, of the entities' vectors, and of the table of words."""

import math

import numpy as np

from wikinym.kb.layout import MODEL_ARRAYS
from wikinym.kb.models import open_model
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.words import WordIndex, find_words, insert_words
from wikinym.kb.writing import Array, mapped_rows, read_batches, string_table
from wikinym.text.tokens import Tokens

# The most that a table may take of the file, and how often it may be halved for that. The tagger's suffers most.
_TAGGER_LIMITS, _OTHER_LIMITS = (1 / 9, 2), (1 / 24, 3)
_SHARE_OF_WORDS = 1 / 12
_SHARED_VECTORS, _SAMPLED_VECTORS, _ROUNDS = 256, 20_000, 6
# A slot in all the arrays that have one for each word.
_BYTES_OF_WORD_SLOT = 30


def tight_slots(count: int) -> int:
    """The size of a hash table that is fuller than those of a knowledge base."""
    return count * 5 // 4 + 8


def folded_tables(kb: KnowledgeBase, size: int) -> dict[str, Array]:
    """Those tables of hashed features that are too large for a file of this size, with fewer rows."""
    tables = {}
    for name, shape in MODEL_ARRAYS.items():
        owner, _, part = name.partition("_")
        if shape.rows == "hashed features" and (model := open_model(kb, owner)) and model.has(part):
            table = np.asarray(kb.array(name)).reshape(model.shape(part))
            share, most_halvings = _TAGGER_LIMITS if owner == "tagger" else _OTHER_LIMITS
            if table.nbytes > share * size:
                halvings = min(math.ceil(math.log2(table.nbytes / (share * size))), most_halvings)
                tables[name] = _folded(table, max(len(table) >> halvings, 2))
    return tables


def _folded(table: Array, rows: int) -> Array:
    """A feature's row is its hash, scaled to the table. So a new row is a mean of those that its hashes had.

    A common feature has learnt larger weights than a rare one, so each row counts by its squared length.
    """
    former = np.arange(len(table))
    first, last = former * rows // len(table), ((former + 1) * rows - 1) // len(table)
    places, values = np.append(first, last[last > first]), np.concatenate([table, table[last > first]])
    weights = np.square(values, dtype=np.float64).sum(axis=1)
    sums = np.stack([np.bincount(places, weights * column, rows) for column in values.T], axis=1)
    return np.asarray(np.rint(sums / np.bincount(places, weights, rows).clip(1)[:, None]), table.dtype)


def shared_vectors(vectors: Array) -> tuple[Array, Array]:
    """The centres of these vectors by k-means, and the nearest centre of each."""
    sample = vectors[:: len(vectors) // _SAMPLED_VECTORS + 1]
    centres = sample[np.arange(_SHARED_VECTORS) * len(sample) // _SHARED_VECTORS]
    for _ in range(_ROUNDS):
        nearest = _nearest(sample, centres)
        sizes = np.bincount(nearest, minlength=_SHARED_VECTORS)[:, None]
        sums = np.stack([np.bincount(nearest, column, _SHARED_VECTORS) for column in sample.T], axis=1)
        centres = np.where(sizes > 0, np.rint(sums / sizes.clip(1)), centres).astype(vectors.dtype)
    return centres, _nearest(vectors, centres)


def _nearest(vectors: Array, centres: Array) -> Array:
    """These sums of products of bytes are exact as floats, so any machine gives the same result."""
    columns = centres.T.astype(np.float32)
    halves = np.square(columns).sum(axis=0) / 2
    blocks = np.array_split(vectors, len(vectors) // 2048 + 1)
    return np.concatenate([(block @ columns - halves).argmax(axis=1).astype(np.uint8) for block in blocks])


def kept_word_slots(kb: KnowledgeBase, size: int) -> Array:
    """For each slot of a new table of the words that are in most articles, its former slot."""
    words, index, tokens = mapped_rows(kb, "word_rows"), WordIndex(kb), Tokens(kb.language)
    documents = np.sort(words[:, 3])[::-1]
    room = int(size * _SHARE_OF_WORDS / _BYTES_OF_WORD_SLOT) * 4 // 5
    too_few = documents[room] if room < len(documents) else 0
    new = np.zeros((tight_slots(int(np.count_nonzero(documents > too_few))), words.shape[1]), np.uint32)
    # A free slot takes the values of one that was free.
    kept = np.full(len(new), np.argmin(words[:, 0]))
    # A slot holds only half of its word's key, and the other half says where the word belongs.
    for batch in read_batches(kb.table("words"), "word"):
        slots, keys = map(np.asarray, find_words(index, tokens, string_table(batch["word"])))
        stays = (slots >= 0) & (words[slots, 3] > too_few)
        kept[insert_words(new, keys[stays])] = slots[stays]
    return kept
