"""From the words of a page and their places to its text: columns in reading order, lines, cells and paragraphs.

Most programs draw a page in reading order, and that order is right for more layouts than any rule. So it is kept,
unless columns of prose were drawn across each other or the wrong way round. Distances are in heights of a line.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

# A gap between words that may part cells or columns, and one that does so even in a line that is spread out.
_WIDE_GAP, _SURE_GAP = 0.8, 3
# The narrowest column of prose, and its fewest lines.
_COLUMN_WIDTH, _COLUMN_LINES = 7, 3
_MOST_COLUMNS = 6
# A step down that is this many times the usual one starts a paragraph, and so does such a change of size.
_NEW_PARAGRAPH = 1.3
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    # Grows towards the top of the page.
    bottom: float
    height: float
    # The number of its line, as the library sees lines.
    line: int
    font: bytes


class _Run:
    """Words that follow each other in a line without a wide gap."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.text = " ".join(word.text for word in words)
        self.left, self.right = min(word.left for word in words), max(word.right for word in words)
        # The longest word is no footnote mark or symbol.
        longest = max(words, key=lambda word: len(word.text))
        self.bottom, self.height, self.line = longest.bottom, longest.height, longest.line


def page_text(words: Iterable[Word]) -> tuple[str, list[Word]]:
    """The text, and the words in its order."""
    runs = list(_runs(words))
    if not runs:
        return "", []
    text = "".join(run.text for run in runs)
    right_to_left = 2 * len(_RIGHT_TO_LEFT.findall(text)) > len(text)
    starts = Counter(round(run.left) for run in runs if _is_long(run)).most_common(_MOST_COLUMNS)
    for edge in sorted(edge for edge, lines in starts if lines >= _COLUMN_LINES):
        for region in _regions(runs, edge - 1):
            _order_columns(runs, region, edge - 1, right_to_left)
    return "".join(_with_breaks(_lines(runs))), [word for run in runs for word in run.words]


def _gap(first: Word | _Run, second: Word | _Run) -> float:
    return max(second.left - first.right, first.left - second.right) / max(first.height, second.height, 1e-3)


def _is_long(run: _Run) -> bool:
    return run.right - run.left >= _COLUMN_WIDTH * run.height


def _runs(words: Iterable[Word]) -> Iterator[_Run]:
    run: list[Word] = []
    for word in words:
        if run and (word.line != run[-1].line or _gap(run[-1], word) > _WIDE_GAP):
            yield _Run(run)
            run = []
        run.append(word)
    if run:
        yield _Run(run)


def _regions(runs: list[_Run], gutter: float) -> Iterator[list[int]]:
    """The stretches of the page, from the top, in which no run crosses the gutter. Each is a list of indexes."""
    region: list[int] = []
    for index in sorted(range(len(runs)), key=lambda index: -runs[index].bottom):
        if runs[index].left < gutter < runs[index].right:
            yield _without_margins(runs, region)
            region = []
        else:
            region.append(index)
    yield _without_margins(runs, region)


def _without_margins(runs: list[_Run], region: list[int]) -> list[int]:
    """A first or last row that stands apart is a heading or a page number, and belongs to no column."""
    for _ in ("top", "bottom"):
        if region:
            edge = runs[region[0]]
            rest = [index for index in region if abs(runs[index].bottom - edge.bottom) > edge.height / 2]
            if rest and abs(runs[rest[0]].bottom - edge.bottom) > _SURE_GAP * runs[rest[0]].height:
                region = rest
        region = region[::-1]
    return region


def _order_columns(runs: list[_Run], region: list[int], gutter: float, right_to_left: bool) -> None:
    places = sorted(region)
    first = [index for index in places if (runs[index].left < gutter) != right_to_left]
    second = [index for index in places if (runs[index].left < gutter) == right_to_left]
    if not (_is_prose([runs[index] for index in first]) and _is_prose([runs[index] for index in second])):
        return
    # A running head or a caption is often drawn before both columns, so a few early runs mean nothing.
    if second[len(second) // 4] < first[len(first) * 3 // 4]:
        for place, run in zip(places, [runs[index] for index in first + second], strict=True):
            runs[place] = run


def _is_prose(runs: list[_Run]) -> bool:
    """Most of a table's text is in short cells."""
    long = [len(run.text) for run in runs if _is_long(run)]
    return len(long) >= _COLUMN_LINES and sum(long) > 0.7 * sum(len(run.text) for run in runs)


def _lines(runs: list[_Run]) -> list[list[_Run]]:
    lines = [[runs[0]]]
    for before, run in pairwise(runs):
        is_level = abs(run.bottom - before.bottom) < max(run.height, before.height) / 2 and run.left > before.left
        if run.line == before.line or is_level:
            lines[-1].append(run)
        else:
            lines.append([run])
    return lines


def _with_breaks(lines: list[list[_Run]]) -> Iterator[str]:
    """A step up is to the next column, where the sentence may go on."""
    main = [max(line, key=lambda run: len(run.text)) for line in lines]
    steps = [above.bottom - below.bottom for above, below in pairwise(main)]
    usual = median([step for step in steps if step > 0] or [0])
    yield _line_text(lines[0])
    for line, step, (above, below) in zip(lines[1:], steps, pairwise(main), strict=True):
        small, large = sorted((above.height, below.height))
        is_apart = step > min(_NEW_PARAGRAPH * usual, _SURE_GAP * large) or large > _NEW_PARAGRAPH * small
        yield ("\n\n" if is_apart else "\n") + _line_text(line)


def _line_text(line: list[_Run]) -> str:
    """A justified line has wide gaps too, but all of them alike."""
    if len(line) == 1:
        return line[0].text
    narrowest = min(_gap(*pair) for pair in pairwise(word for run in line for word in run.words))
    limit = max(_WIDE_GAP, min(2.5 * narrowest, _SURE_GAP))
    return line[0].text + "".join(("\t" if _gap(a, b) > limit else " ") + b.text for a, b in pairwise(line))
