"""Code in a PDF or a Word file. Nothing marks it but a fixed-pitch font, in a document whose body has another."""

from collections.abc import Iterable

from wikinym.text.code import is_prose

Range = tuple[int, int]

# With more of its text in such fonts, a document is typewritten, and the font says nothing.
_MOST_CODE = 2 / 3


def code_among(fixed_pitch: Iterable[Range], text: str) -> list[Range]:
    """Those of the ordered ranges that are code. A typed letter that a report quotes is not."""
    joined: list[Range] = []
    for start, end in fixed_pitch:
        if joined and not text[joined[-1][1] : start].strip():
            start = joined.pop()[0]
        joined.append((start, end))
    if sum(end - start for start, end in joined) > _MOST_CODE * len(text):
        return []
    return [(start, end) for start, end in joined if not is_prose(text[start:end])]
