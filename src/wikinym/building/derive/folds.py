"""Which articles are withheld from the statistics, so that models learn and are scored on text that is new to them."""

import numpy as np

from wikinym.building.build import Build
from wikinym.building.extract.shard_reader import NO_DRAW
from wikinym.errors import WikinymError
from wikinym.kb.store import CALIBRATION, HOLD_OUT, TRAINING
from wikinym.kb.writing import write_array

# The training sample: this share of the text, but no more than this, so that training takes as long for any wiki.
_SAMPLE_SHARE = 0.15
_SAMPLE_CHARACTERS = 24_000_000
# A small wiki gives this much, up to half of its text. With more, too little would be left for the statistics.
_SMALL_SAMPLE_CHARACTERS = 350_000
# Even half of a wiki smaller than this is too little for a model, so it would be withheld in vain.
_FEWEST_CHARACTERS = 150_000
_CALIBRATION_SHARE = 0.15
_DEFAULT_HOLD_OUT_SHARE = 0.02
_DEFAULT_HOLD_OUT_ARTICLES = 200


def assign_folds(build: Build) -> None:
    with build.sql() as database:
        draws, characters = database.sql("SELECT draw, characters FROM articles").fetchnumpy().values()
    order = np.argsort(draws, kind="stable")[: np.count_nonzero(draws != NO_DRAW)]

    hold_out = build.settings.hold_out
    if hold_out is None:
        hold_out = min(_DEFAULT_HOLD_OUT_ARTICLES, int(len(order) * _DEFAULT_HOLD_OUT_SHARE))
    elif hold_out > len(order) // 2:
        raise WikinymError(
            f"Cannot hold out {hold_out:,} articles: only {len(order):,} have links, and half must stay."
        )
    total = int(characters.sum())
    least = min(_SMALL_SAMPLE_CHARACTERS, total / 2) if total >= _FEWEST_CHARACTERS else 0
    wanted = np.clip(_SAMPLE_SHARE * total, least, _SAMPLE_CHARACTERS)
    sample = int(np.searchsorted(np.cumsum(characters[order[hold_out:]]), wanted))

    folds = np.zeros(len(draws), np.uint8)
    folds[order[: hold_out + sample]] = TRAINING
    folds[order[: hold_out + int(sample * _CALIBRATION_SHARE)]] = CALIBRATION
    folds[order[:hold_out]] = HOLD_OUT
    write_array(build.folder, "article_fold", folds)
    build.manifest.counts |= {"hold_out_articles": hold_out, "characters": total}
