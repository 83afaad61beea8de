"""How well scores match the share of right links. Draws docs/calibration.svg. Arguments: KB_PARENT DATA."""

import re
import sys
from pathlib import Path

from wikinym.evaluation import Settings, evaluate_knowledge_base, read_gold
from wikinym.evaluation.charts import Point, chart

PLOT = Path(__file__).parents[1] / "docs" / "calibration.svg"
STYLE = "svg{background:#fff;font:12px sans-serif}.grid{stroke:#ddd}.ideal{stroke:#888;stroke-dasharray:4 4}"
RUNS = [("en", "enwiki-links-dev"), ("fr", "frwiki-links-dev"), ("en", "msnbc"), ("en", "tweeki")]


def main(kbs: Path, data: Path) -> None:
    lines = {}
    for language, name in RUNS:
        gold = read_gold(data / "gold" / f"{name}.jsonl")
        [result] = evaluate_knowledge_base(kbs / language, [gold], Settings(given_spans_only=True, details=True))
        [reliability] = result.reliability.values()
        print(f"{name}: scores are off by {100 * reliability.calibration_error:.1f} points on average")
        lines[name] = [Point(each.mean_score, each.accuracy, f"{each.count} links") for each in reliability.bins]
    figure = chart("Reliability", "Mean score, %", "Right, %", lines, diagonal=True)
    keys = re.findall(r'border-color: (#\w+)">(.*?)<', figure)
    legend = "".join(
        f'<text x="56" y="{26 + 15 * row}" fill="{colour}">{name}</text>' for row, (colour, name) in enumerate(keys)
    )
    drawing = figure[figure.index("<svg") + 4 : figure.index("</svg>")]
    PLOT.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="500"{drawing}{legend}<style>{STYLE}</style></svg>\n'
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
