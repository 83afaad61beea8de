"""Results as tables of text, which the terminal and the page both show."""

from collections.abc import Iterable
from typing import NamedTuple

from wikinym.evaluation.results import Result

_TITLES = {
    "detection": "Detection",
    "detection_weak": "Detection, weak match",
    "typing": "Typing",
    "typing_weak": "Typing, weak match",
    "linking": "Linking",
    "linking_weak": "Linking, weak match",
    "linking_with_unknown": "Linking, with unknown entities",
    "unknown": "Unknown entities",
    "given_linking": "Given spans: linking",
    "given_linking_with_unknown": "Given spans: with unknown",
    "token_detection": "Per token: detection",
    "token_typing": "Per token: typing",
    "token_linking": "Per token: linking",
    "token_typing_winerli": "Per token: typing, as WiNERLi",
    "token_linking_winerli": "Per token: linking, as WiNERLi",
    "pronouns": "Pronouns",
    "given_accuracy": "Given spans: right entity",
    "given_type_accuracy": "Given spans: right type",
    "candidate_recall": "Gold among the candidates",
    "mentions_in_kb": "Gold mentions in the KB",
    "entities_in_kb": "Gold entities in the KB",
}


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]


def title_of(name: str) -> str:
    """`typing/PER` is the part of `typing` that concerns one type."""
    task, _, part = name.partition("/")
    return f"{_TITLES[task]}: {part}" if part else _TITLES[task]


def percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def by_gold_set(results: Iterable[Result]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.gold, []).append(result)
    return groups


def size(result: Result) -> str:
    return f"{result.documents:,} documents, {result.mentions:,} mentions"


def notes(results: Iterable[Result]) -> list[str]:
    return list(dict.fromkeys(note for result in results for note in result.notes))


def of_one_system(result: Result) -> list[Table]:
    scores = [
        [
            title_of(name),
            *map(percent, (score.precision, score.recall, score.f1)),
            percent_range(score.interval),
            percent(score.macro_f1),
        ]
        for name, score in result.scores.items()
    ]
    shares = [
        [title_of(name), percent(share.value), percent_range(share.interval), f"{share.count:,} of {share.total:,}"]
        for name, share in result.shares.items()
    ]
    tables = [
        Table(["Task", "P", "R", "F1", "95% interval", "Macro F1"], scores),
        Table(["Share", "%", "95% interval", "Count"], shares),
    ]
    return [table for table in tables if table.rows]


def side_by_side(results: list[Result]) -> Table:
    columns = [
        {name: f"{percent(score.f1)} ({percent_range(score.interval)})" for name, score in result.scores.items()}
        | {name: f"{percent(share.value)}%" for name, share in result.shares.items()}
        for result in results
    ]
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [[title_of(name), *(column.get(name, "") for column in columns)] for name in names]
    return Table(["F1 (95% interval), or share", *(result.system for result in results)], rows)


def percent_range(interval: tuple[float, float] | None) -> str:
    return "-".join(map(percent, interval)) if interval else ""
