"""Results as plain tables. No figure is ever cut off or wrapped, so the output is as good in a file."""

from collections.abc import Iterable

from wikinym.evaluation import tables
from wikinym.evaluation.results import Result


def render(results: Iterable[Result]) -> str:
    blocks = []
    for gold, group in tables.by_gold_set(results).items():
        if len(group) == 1:
            blocks.append(f"{group[0].system} on {gold} ({tables.size(group[0])})")
            blocks += map(aligned, tables.of_one_system(group[0]))
        else:
            blocks += [f"{gold} ({tables.size(group[0])})", aligned(tables.side_by_side(group))]
        if notes := tables.notes(group):
            blocks.append("\n".join(f"  {note}" for note in notes))
    return "\n\n".join(blocks) + "\n"


def aligned(table: tables.Table) -> str:
    rows = [table.header, *table.rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join(["", label.ljust(max(first, 30)), *map(str.rjust, cells, widths)]) for label, *cells in rows
    )
