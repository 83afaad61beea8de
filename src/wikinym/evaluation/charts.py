"""Line charts of one fraction against another, as inline SVG."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

_LEFT, _TOP, _WIDTH, _HEIGHT = 48, 10, 340, 260
_COLOURS = ("#3388ee", "#e68c00", "#00a878", "#c466c8", "#e0524d", "#888888")


class Point(NamedTuple):
    x: float
    y: float
    hint: str


def chart(title: str, x_label: str, y_label: str, lines: dict[str, list[Point]], *, diagonal: bool = False) -> str:
    shapes = [_grid_lines(step / 5) for step in range(6)]
    if diagonal:
        shapes.append(f'<path class="ideal" d="M{_x(0)} {_y(0)}L{_x(1)} {_y(1)}"/>')
    legend = []
    for number, (name, points) in enumerate(lines.items()):
        colour = _COLOURS[number % len(_COLOURS)]
        shapes.append(_line(points, colour))
        legend.append(f'<span class="key" style="border-color: {colour}">{escape(name)}</span>')
    return (
        f"<figure><figcaption>{escape(title)}</figcaption>"
        f'<svg viewBox="0 0 400 312" role="img" aria-label="{escape(title)}">{"".join(shapes)}'
        f'<text x="{_x(0.5)}" y="306" text-anchor="middle">{x_label}</text>'
        f'<text transform="translate(12 {_y(0.5)}) rotate(-90)" text-anchor="middle">{y_label}</text>'
        f"</svg><div>{' '.join(legend)}</div></figure>"
    )


def _x(fraction: float) -> float:
    return round(_LEFT + _WIDTH * fraction, 1)


def _y(fraction: float) -> float:
    return round(_TOP + _HEIGHT * (1 - fraction), 1)


def _grid_lines(fraction: float) -> str:
    x, y, label = _x(fraction), _y(fraction), round(100 * fraction)
    return (
        f'<path class="grid" d="M{x} {_y(0)}V{_y(1)}M{_x(0)} {y}H{_x(1)}"/>'
        f'<text x="{x}" y="{_y(0) + 16}" text-anchor="middle">{label}</text>'
        f'<text x="{_x(0) - 6}" y="{y + 4}" text-anchor="end">{label}</text>'
    )


def _line(points: Sequence[Point], colour: str) -> str:
    corners = " ".join(f"{_x(point.x)},{_y(point.y)}" for point in points)
    dots = "".join(
        f'<circle cx="{_x(point.x)}" cy="{_y(point.y)}" r="2.6"><title>{escape(point.hint)}</title></circle>'
        for point in points
    )
    return f'<g fill="{colour}"><polyline points="{corners}" fill="none" stroke="{colour}" stroke-width="2"/>{dots}</g>'
