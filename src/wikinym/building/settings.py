"""What a user chooses about a build. Workers, memory and cluster are not here: they never change the result."""

from pathlib import Path

import msgspec


class BuildSettings(msgspec.Struct, kw_only=True, frozen=True):
    partial: bool = False
    dbpedia: tuple[Path, ...] = ()
    wikidata: Path | None = None
    types_from: Path | None = None
    seeds: Path | None = None
    # None takes a small share of the articles.
    hold_out: int | None = None
    keep_wikitext: bool = False
    # The settings that baselines are made with.
    ignore_case: bool = False
    generic: bool = False
    commonness_floor: float | None = None

    def side_files(self) -> list[Path]:
        return [path for path in (*self.dbpedia, self.wikidata, self.seeds) if path]
