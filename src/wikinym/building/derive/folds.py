"""Which articles are withheld from the statistics, so that models learn and are scored on text that is new to them."""

import numpy as np
import pyarrow as pa

from wikinym.building.build import Build
from wikinym.building.extract.shard_reader import NO_DRAW
from wikinym.errors import WikinymError
from wikinym.kb.articles import ArticleStore
from wikinym.kb.store import CALIBRATION, HOLD_OUT, ORDINARY, TRAINING, KnowledgeBase
from wikinym.kb.writing import Array, write_array

# The training sample: this share of the text, but no more than this, so that training takes as long for any wiki.
_SAMPLE_SHARE = 0.15
_SAMPLE_CHARACTERS = 24_000_000
_CALIBRATION_SHARE = 0.15
_DEFAULT_HOLD_OUT_SHARE = 0.02
_DEFAULT_HOLD_OUT_ARTICLES = 200


def assign_folds(build: Build) -> None:
    draws, characters = _columns(build.kb(), "draw", "characters")
    order = np.argsort(draws, kind="stable")[: np.count_nonzero(draws != NO_DRAW)]

    hold_out = build.settings.hold_out
    if hold_out is None:
        hold_out = min(_DEFAULT_HOLD_OUT_ARTICLES, int(len(order) * _DEFAULT_HOLD_OUT_SHARE))
    elif hold_out > len(order) // 2:
        raise WikinymError(
            f"Cannot hold out {hold_out:,} articles: only {len(order):,} have links, and half must stay."
        )
    wanted = min(_SAMPLE_CHARACTERS, _SAMPLE_SHARE * characters.sum())
    sample = int(np.searchsorted(np.cumsum(characters[order[hold_out:]]), wanted))

    folds = np.zeros(len(draws), np.uint8)
    folds[order[: hold_out + sample]] = TRAINING
    folds[order[: hold_out + int(sample * _CALIBRATION_SHARE)]] = CALIBRATION
    folds[order[:hold_out]] = HOLD_OUT
    write_array(build.folder, "article_fold", folds)
    build.manifest.counts |= {"hold_out_articles": hold_out, "characters": int(characters.sum())}


def last_withheld_draw(kb: KnowledgeBase) -> int:
    """An article is withheld if its draw is at most this."""
    [draws] = _columns(kb, "draw")
    return int(draws.astype(np.int64).max(where=np.asarray(kb.array("article_fold")) != ORDINARY, initial=-1))


def _columns(kb: KnowledgeBase, *names: str) -> list[Array]:
    table = pa.Table.from_batches(ArticleStore(kb).batches(names))
    return [table[name].to_numpy() for name in names]
