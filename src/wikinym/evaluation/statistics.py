"""Figures from the counts of each document."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from wikinym.evaluation.matching import Counts, Judgement
from wikinym.evaluation.results import Bin, CurvePoint, Reliability, Score, Share

_RESAMPLES = 1000
_CURVE_STEPS = 50
_BINS = 10

Floats = NDArray[np.float64]


def score(counts: Sequence[Counts]) -> Score:
    table = np.array(counts, dtype=np.float64).reshape(-1, 3)
    total = table.sum(axis=0)
    precision, recall, f1 = _figures(total).tolist()
    macro_precision, macro_recall, macro_f1 = _figures(table).mean(axis=1).tolist()
    right, wrong, missed = map(int, total)
    interval = _interval(_figures(_resampled_totals(table))[2])
    return Score(precision, recall, f1, interval, macro_precision, macro_recall, macro_f1, right, wrong, missed)


def share(counts: Sequence[tuple[int, int]]) -> Share:
    """From each document's successes and attempts."""
    table = np.array(counts, dtype=np.float64).reshape(-1, 2)
    count, total = map(int, table.sum(axis=0))
    resampled = _resampled_totals(table)
    return Share(count / max(total, 1), count, total, _interval(resampled[:, 0] / np.maximum(resampled[:, 1], 1)))


def _figures(counts: Floats) -> Floats:
    """Precision, recall and F1. As in GERBIL, all are 1 if there was nothing to find and nothing was predicted."""
    right, wrong, missed = np.moveaxis(counts, -1, 0)
    attempts = np.stack([right + wrong, right + missed, right + (wrong + missed) / 2])
    return np.where(right + wrong + missed == 0, 1.0, right / np.maximum(attempts, 1))


def _resampled_totals(table: Floats) -> Floats:
    """A bootstrap over documents. Those with equal counts are drawn as one kind, which makes large sets quick."""
    kinds, sizes = np.unique(table, axis=0, return_counts=True)
    return np.random.default_rng(0).multinomial(len(table), sizes / len(table), _RESAMPLES) @ kinds


def _interval(samples: Floats) -> tuple[float, float]:
    low, high = np.quantile(samples, [0.025, 0.975]).tolist()
    return low, high


def _scores(judgements: Sequence[Judgement], of_links: bool) -> tuple[Floats, Floats]:
    """How sure the right predictions are, and the wrong ones: of their links, or else of being names."""
    right = [prediction.mention for judgement in judgements for _, prediction in judgement.right]
    wrong = [prediction.mention for judgement in judgements for prediction in judgement.wrong]
    # Another system's file may give scores alone.
    has_confidence = any(mention.confidence < 1 for mention in right + wrong)
    measure = attrgetter("confidence" if has_confidence and not of_links else "score")
    return np.array(list(map(measure, right))), np.array(list(map(measure, wrong)))


def curve(judgements: Sequence[Judgement], of_links: bool) -> list[CurvePoint]:
    """The figures that remain when predictions below each threshold are left out."""
    right, wrong = _scores(judgements, of_links)
    expected = len(right) + sum(len(judgement.missed) for judgement in judgements)
    points = []
    for step in range(_CURVE_STEPS + 1):
        threshold = step / _CURVE_STEPS
        found, spurious = np.sum(right >= threshold), np.sum(wrong >= threshold)
        if found + spurious:
            points.append(CurvePoint(threshold, *_figures(np.array([found, spurious, expected - found])).tolist()))
    return points


def reliability(judgements: Sequence[Judgement], of_links: bool) -> Reliability:
    right, wrong = _scores(judgements, of_links)
    scores = np.concatenate([right, wrong])
    is_right = np.arange(len(scores)) < len(right)
    positions = np.clip((scores * _BINS).astype(int), 0, _BINS - 1)
    bins = []
    for position in np.unique(positions).tolist():
        inside = positions == position
        means = float(scores[inside].mean()), float(is_right[inside].mean())
        bins.append(Bin(position / _BINS, (position + 1) / _BINS, int(inside.sum()), *means))
    gap = sum(each.count * abs(each.mean_score - each.accuracy) for each in bins)
    return Reliability(gap / max(len(scores), 1), bins)
