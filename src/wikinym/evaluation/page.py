"""Results as one HTML page that needs no other file and runs no script."""

from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from itertools import pairwise

from wikinym.evaluation import tables
from wikinym.evaluation.charts import Point, chart
from wikinym.evaluation.results import Bin, Cause, CurvePoint, Mistake, Result
from wikinym.evaluation.tables import percent, title_of
from wikinym.formats.html import PAGE_END, PAGE_START

_MEANINGS: dict[Cause, str] = {
    "missed": "No prediction touches the gold mention.",
    "wrong boundary": "A prediction overlaps the gold mention, with another span.",
    "wrong type": "The span is right and the type is not.",
    "no candidate": "The span is right, and the gold entity was not a candidate.",
    "wrong candidate": "The gold entity was a candidate, and another or none was chosen.",
    "spurious": "A prediction with no gold mention.",
}
# Its last two cells are also the legend of the spans.
_ERRORS_HEAD = (
    '<thead><tr><th>Document</th><th>Context</th><th><mark class="gold">Gold</mark></th>'
    '<th><mark class="predicted">Predicted</mark></th></tr></thead>'
)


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
            yield f"<details><summary><strong>{cause.capitalize()} ({len(mistakes):,})</strong>"
            yield f'<span class="note">{_MEANINGS[cause]}</span></summary>'
            yield f'<table class="errors">{_ERRORS_HEAD}<tbody>'
            yield from (_mistake(mistake, has_gold=cause != "spurious") for mistake in mistakes)
            yield "</tbody></table></details>"


def _mistake(mistake: Mistake, has_gold: bool) -> str:
    gold = predicted = ""
    if has_gold:
        gold = escape(mistake.gold or "none") + (" <small>not in the KB</small>" if mistake.gold_in_kb is False else "")
    if mistake.predicted_text is not None:
        span = "" if mistake.predicted_text == mistake.text else f"“{escape(mistake.predicted_text)}” "
        predicted = f"{escape(mistake.predicted or 'none')} <small>{span}{mistake.score:.2f}</small>"
    return (
        f"<tr><td><small>{escape(str(mistake.document)[-40:])}</small></td>"
        f'<td dir="auto">{"".join(_context(mistake, has_gold))}</td>'
        f'<td dir="auto">{gold}</td><td dir="auto">{predicted}</td></tr>'
    )


def _context(mistake: Mistake, has_gold: bool) -> Iterator[str]:
    """The two spans may cross, so the text is cut wherever either starts or ends."""
    text, offset = mistake.before + mistake.text + mistake.after, mistake.start - len(mistake.before)
    spans = {"gold": range(mistake.start - offset, mistake.end - offset)} if has_gold else {}
    if mistake.predicted_start is not None:
        start = mistake.predicted_start - offset
        spans["predicted"] = range(max(start, 0), start + len(mistake.predicted_text or ""))
    cuts = {0, len(text), *(cut for span in spans.values() for cut in (span.start, min(span.stop, len(text))))}
    for start, end in pairwise(sorted(cuts)):
        classes = " ".join(name for name, span in spans.items() if start in span)
        yield f'<mark class="{classes}">{escape(text[start:end])}</mark>' if classes else escape(text[start:end])
