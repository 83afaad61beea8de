"""Results as one HTML page that needs no other file and runs no script."""

from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files

from wikinym.evaluation import tables
from wikinym.evaluation.charts import Point, chart
from wikinym.evaluation.results import Bin, CurvePoint, Mistake, Result
from wikinym.evaluation.tables import percent, title_of
from wikinym.formats.html import PAGE_END, PAGE_START


def render(results: Iterable[Result]) -> str:
    groups = tables.by_gold_set(results)
    style = files("wikinym.evaluation").joinpath("report.css").read_text(encoding="utf-8")
    parts = [PAGE_START.format(title="wikinym evaluation", style=style), "<h1>Evaluation</h1>"]
    if len(groups) > 1:
        links = (f'<a href="#set-{number}">{escape(gold)}</a>' for number, gold in enumerate(groups))
        parts.append(f"<nav>{' '.join(links)}</nav>")
    for number, (gold, group) in enumerate(groups.items()):
        parts.append(f'<h2 id="set-{number}">{escape(gold)} <small>{tables.size(group[0])}</small></h2>')
        parts += (f'<p class="note">{escape(note)}</p>' for note in tables.notes(group))
        if len(group) > 1:
            parts.append(_row([_table(tables.side_by_side(group))]))
            parts.append(_row(_charts(group)))
        for result in group:
            parts.append(f"<h3>{escape(result.system)}</h3>")
            parts.append(_row([*map(_table, tables.of_one_system(result)), _confusion(result.confusion)]))
            if len(group) == 1:
                parts.append(_row(_charts(group)))
            parts += _errors(result)
    return "\n".join([*parts, PAGE_END])


def _row(parts: Iterable[str]) -> str:
    return '<div class="row">' + "".join(f"<div>{part}</div>" for part in parts if part) + "</div>"


def _head(header: Iterable[str]) -> str:
    return "<thead><tr>" + "".join(f"<th>{escape(cell)}</th>" for cell in header) + "</tr></thead>"


def _table(table: tables.Table) -> str:
    rows = (
        f"<tr><th>{escape(label)}</th>" + "".join(f"<td>{escape(cell)}</td>" for cell in cells) + "</tr>"
        for label, *cells in table.rows
    )
    return f"<table>{_head(table.header)}<tbody>{''.join(rows)}</tbody></table>"


def _confusion(matrix: dict[str, dict[str, int]]) -> str:
    rows = []
    for gold, counts in matrix.items():
        total = max(sum(counts.values()), 1)
        cells = (
            f'<td style="background: rgb({"0 168 120" if gold == predicted else "224 82 77"} / '
            f'{0.6 * count / total:.2f})">{count:,}</td>'
            for predicted, count in counts.items()
        )
        rows.append(f"<tr><th>{escape(gold)}</th>{''.join(cells)}</tr>")
    head = f"<caption>Type confusion matrix</caption>{_head(['Gold ↓ Predicted →', *matrix])}"
    return f"<table>{head}<tbody>{''.join(rows)}</tbody></table>" if rows else ""


def _charts(results: list[Result]) -> Iterator[str]:
    for task in dict.fromkeys(task for result in results for task in result.curves):
        scored = [result for result in results if task in result.curves]
        curves = {result.system: list(map(_curve_point, result.curves[task])) for result in scored}
        yield chart(f"Precision-recall curve. {title_of(task)}", "Recall, %", "Precision, %", curves)
        bins = {
            f"{result.system}, off by {percent(result.reliability[task].calibration_error)} points": [
                _bin_point(each) for each in result.reliability[task].bins
            ]
            for result in scored
            if task in result.reliability
        }
        if bins:
            yield chart(f"Reliability. {title_of(task)}", "Mean score, %", "Right, %", bins, diagonal=True)


def _curve_point(point: CurvePoint) -> Point:
    figures = f"P {percent(point.precision)}, R {percent(point.recall)}, F1 {percent(point.f1)}"
    return Point(point.recall, point.precision, f"Threshold {point.threshold:.2f}: {figures}")


def _bin_point(each: Bin) -> Point:
    hint = f"Scores {each.low:.1f} to {each.high:.1f}: {percent(each.accuracy)}% of {each.count:,} are right"
    return Point(min(max(each.mean_score, 0), 1), each.accuracy, hint)


def _errors(result: Result) -> Iterator[str]:
    for task, causes in result.errors.items():
        yield f"<h4>{title_of(task)}: {sum(map(len, causes.values())):,} errors</h4>"
        for cause, mistakes in causes.items():
            yield f"<details><summary>{cause.capitalize()} ({len(mistakes):,})</summary>"
            yield f'<table class="errors">{_head(["Document", "Context", "Gold", "Predicted"])}<tbody>'
            yield from map(_mistake, mistakes)
            yield "</tbody></table></details>"


def _mistake(mistake: Mistake) -> str:
    gold = escape(mistake.gold or "") + (" <small>not in the KB</small>" if mistake.gold_in_kb is False else "")
    predicted = ""
    if mistake.predicted_text is not None:
        span = "" if mistake.predicted_text == mistake.text else f"“{escape(mistake.predicted_text)}” "
        predicted = f"{escape(mistake.predicted or 'none')} <small>{span}{mistake.score:.2f}</small>"
    return (
        f"<tr><td><small>{escape(str(mistake.document)[-40:])}</small></td>"
        f'<td dir="auto">{escape(mistake.before)}<mark>{escape(mistake.text)}</mark>{escape(mistake.after)}</td>'
        f'<td dir="auto">{gold}</td><td dir="auto">{predicted}</td></tr>'
    )
