"""The scripts in which a wiki writes its names."""

import unicodedata
from collections import Counter
from functools import cached_property

from wikinym.kb.store import KnowledgeBase
from wikinym.text.folding import folding_of

# The sample of titles is a few runs, from the most linked to the least, so that few pages are read from disk.
_RUNS, _TITLES_IN_RUN = 16, 64
_LEAST_SHARE_OF_TITLES = 0.01
# The first words of the Unicode names of letters that belong to another script, or to none.
_SAME_SCRIPT = {"IDEOGRAPHIC": "CJK", "HIRAGANA": "KATAKANA", "KATAKANA-HIRAGANA": "KATAKANA", "MODIFIER": None}


class Scripts:
    def __init__(self, kb: KnowledgeBase) -> None:
        self._titles, self._folding = kb.titles, folding_of(kb.language)

    def uses(self, character: str) -> bool | None:
        """Whether more than a few titles have letters of this one's script. None for what is no letter."""
        script = self._script(character)
        return None if script is None else script in self._used

    def _script(self, character: str) -> str | None:
        letter = self._folding.usual(character)[:1]
        script = unicodedata.name(letter, "").removeprefix("HALFWIDTH ").partition(" ")[0] if letter.isalpha() else None
        return _SAME_SCRIPT.get(script, script) if script else None

    @cached_property
    def _used(self) -> set[str | None]:
        count = len(self._titles)
        starts = range(0, count, max(count // _RUNS, _TITLES_IN_RUN))
        titles = [self._titles[row] for start in starts for row in range(start, min(start + _TITLES_IN_RUN, count))]
        scripts = {character: self._script(character) for character in set("".join(titles))}
        uses = Counter(script for title in titles for script in set(map(scripts.get, title)))
        return {script for script in uses if uses[script] >= _LEAST_SHARE_OF_TITLES * len(titles)}
