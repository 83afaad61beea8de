"""What an evaluation finds. `--json` writes exactly these objects, and every figure is a fraction."""

from typing import Literal

import msgspec

Cause = Literal["missed", "wrong boundary", "wrong type", "no candidate", "wrong candidate", "spurious"]


class Score(msgspec.Struct):
    """Micro figures come from the summed counts, and macro figures are means over documents."""

    precision: float
    recall: float
    f1: float
    interval: tuple[float, float]
    macro_precision: float
    macro_recall: float
    macro_f1: float
    true_positives: int
    false_positives: int
    false_negatives: int


class Share(msgspec.Struct):
    value: float
    count: int
    total: int
    interval: tuple[float, float] | None = None


class CurvePoint(msgspec.Struct):
    threshold: float
    precision: float
    recall: float
    f1: float


class Bin(msgspec.Struct):
    low: float
    high: float
    count: int
    mean_score: float
    accuracy: float


class Reliability(msgspec.Struct):
    """How often predictions of each score are right, and the mean gap between the two, weighted by count."""

    calibration_error: float
    bins: list[Bin]


class Mistake(msgspec.Struct):
    """`start`, `end` and `text` are the gold mention's, or else those of a spurious prediction."""

    document: str | int
    start: int
    end: int
    before: str
    text: str
    after: str
    gold: str | None
    predicted: str | None
    predicted_text: str | None
    predicted_start: int | None
    score: float | None
    gold_in_kb: bool | None


class Result(msgspec.Struct):
    """One system on one gold set."""

    gold: str
    system: str
    documents: int
    mentions: int
    scores: dict[str, Score] = {}
    shares: dict[str, Share] = {}
    notes: list[str] = []
    curves: dict[str, list[CurvePoint]] = {}
    reliability: dict[str, Reliability] = {}
    confusion: dict[str, dict[str, int]] = {}
    """Gold type, then predicted type, for mentions with the same span."""
    errors: dict[str, dict[Cause, list[Mistake]]] = {}
    """By task, and then by cause, the commonest first."""


def to_json(results: list[Result]) -> bytes:
    return msgspec.json.format(msgspec.json.encode({"results": results}), indent=1) + b"\n"
