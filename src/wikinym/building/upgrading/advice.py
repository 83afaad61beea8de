"""What an upgrade would give a knowledge base, and what only a new build can."""

import re

from wikinym.building.settings import BUILT_BY
from wikinym.kb.manifest import FORMAT, Extraction, Manifest

_SINCE_FORMAT_1 = (
    ", which take words and disambiguation pages from the wiki's own templates, and whole first sentences."
)


def is_outdated(manifest: Manifest) -> bool:
    return _is_older(manifest.built_by, manifest.wikinym_format)


def extraction_of(manifest: Manifest) -> Extraction:
    """Format 1 has no record of it, since the version that built it also read the dump."""
    return manifest.extraction if manifest.wikinym_format > 1 else Extraction(manifest.built_by)


def what_an_upgrade_gives(manifest: Manifest) -> str | None:
    if not is_outdated(manifest):
        return None
    gain = "this version's types, index and models"
    if manifest.slim:
        return f"A slim export has no tables. For {gain}, upgrade the full knowledge base and export it again."
    return f"`wikinym upgrade` would give it {gain}, without the dump."


def what_needs_a_build(manifest: Manifest) -> list[str]:
    extraction = extraction_of(manifest)
    gains = []
    if _is_older(extraction.by, extraction.wikinym_format):
        gains.append(
            f"Its text, links, redirects, categories and ids are as {extraction.by} read them into format "
            f"{extraction.wikinym_format}. Only a new build reads the dump by this version's rules"
            + (_SINCE_FORMAT_1 if extraction.wikinym_format == 1 else ".")
        )
    for setting, option in (("seeds", "--seeds"), ("types_from", "--types-from")):
        if extraction.wikinym_format == 1 and manifest.settings.get(setting):
            gains.append(f"Of {option}, format 1 stored only the types that it gave. Only a new build applies it anew.")
    return gains


def _is_older(built_by: str, wikinym_format: int) -> bool:
    return (wikinym_format, _version(built_by)) < (FORMAT, _version(BUILT_BY))


def _version(built_by: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", built_by)[:3]]
