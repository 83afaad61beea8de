import functools
import tomllib
from pathlib import Path

import pytest

from wikinym.languages import load_language
from wikinym.wikitext.parser import Parser

CASES = {
    f"{path.stem}.{name}": case
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for name, case in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


@functools.cache
def parser_for(code):
    return Parser(load_language(code), {})


def annotated(page):
    chars = list(page.text)
    for start, end, target in zip(page.link_starts, page.link_ends, page.link_targets, strict=True):
        chars[start] = "⟦" + chars[start]
        chars[end - 1] += f"→{target}⟧"
    for sign, positions in ("◆", page.gaps), ("§", page.heading_starts), ("•", page.item_starts):
        for position in positions:
            chars[position] = sign + chars[position]
    return "".join(chars)


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    expected = dict(CASES[name])
    page = parser_for(expected.pop("language", "en")).parse(expected.pop("title", "Page"), expected.pop("wikitext"))
    expected |= dict.fromkeys(expected.pop("absent", []))

    assert expected
    assert {key: annotated(page) if key == "prose" else getattr(page, key) for key in expected} == expected
