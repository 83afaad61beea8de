"""What a user chooses about a build. Workers, memory and cluster are not here: they never change the result."""

from pathlib import Path
from typing import Any

import msgspec

from wikinym.languages import Language, load_language
from wikinym.version import __version__

BUILT_BY = f"wikinym {__version__}"


class BuildSettings(msgspec.Struct, kw_only=True, frozen=True):
    partial: bool = False
    dbpedia: tuple[Path, ...] = ()
    wikidata: Path | None = None
    types_from: Path | None = None
    seeds: Path | None = None
    # None takes a small share of the articles.
    hold_out: int | None = None
    keep_wikitext: bool = False
    # These three make the baselines that reports compare with.
    ignore_case: bool = False
    generic: bool = False
    commonness_floor: float | None = None

    def side_files(self) -> list[Path]:
        return [path for path in (*self.dbpedia, self.wikidata, self.seeds) if path]

    def language(self, code: str, own_rules: dict[str, Any]) -> Language:
        """The shipped rules and the user's, as the baselines change them."""
        language = load_language(code, own_rules)
        if self.generic:
            # The markup is still read by the language's rules. Only its knowledge of text and names is left out.
            default = load_language("")
            language.text, language.names = default.text, default.names
        if self.ignore_case:
            language.text.case_sensitive = False
        if self.commonness_floor is not None:
            language.names.commonness_floor = self.commonness_floor
        return language
