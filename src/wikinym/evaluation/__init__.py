"""Scores and reports."""

from wikinym.evaluation.gold import GoldSet, hold_out, read_gold
from wikinym.evaluation.results import Result
from wikinym.evaluation.runs import Settings, evaluate_knowledge_base, evaluate_linker, evaluate_predictions

__all__ = [
    "GoldSet",
    "Result",
    "Settings",
    "evaluate_knowledge_base",
    "evaluate_linker",
    "evaluate_predictions",
    "hold_out",
    "read_gold",
]
