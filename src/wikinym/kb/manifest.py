"""`manifest.json`: what a knowledge base is, and how it was made."""

from pathlib import Path
from typing import Any

import msgspec

from wikinym.errors import WikinymError

FORMAT = 2
MANIFEST_FILE = "manifest.json"
LANGUAGE_FILE = "language.json"
TEXT_LICENCE = "CC BY-SA 4.0"


class Extraction(msgspec.Struct):
    """How the source tables were made from the dump. An upgrade leaves them, and this, as they are."""

    by: str = ""
    wikinym_format: int = 1
    notices: list[str] = []
    reports: dict[str, Any] = {}


class Manifest(msgspec.Struct, kw_only=True):
    wikinym_format: int = FORMAT
    # The version that made the derived tables, the index and the models.
    built_by: str = ""
    extraction: Extraction = msgspec.field(default_factory=Extraction)
    wiki: str = ""
    language: str = ""
    # An article's address is this and its title.
    article_url: str = ""
    # What other wikis put before a title to link to this one, and what this one puts before a category's name.
    link_prefix: str = ""
    category_prefix: str = ""
    dump_date: str = ""
    licence: str = TEXT_LICENCE
    # The name and size of each input file.
    sources: dict[str, int] = {}
    settings: dict[str, Any] = {}
    # A hash of the inputs and settings. A build that finds its own recipe here has nothing to do.
    recipe: str = ""
    # A hash of the content, which is equal for knowledge bases that link alike.
    fingerprint: str = ""
    # Made by `export KB linker`, and so without tables.
    slim: bool = False
    # In a pruned linker, so many of the last entities are found by the order of their titles, and not by a hash table.
    sorted_titles: int = 0
    counts: dict[str, int] = {}
    seconds: dict[str, float] = {}
    notices: list[str] = []
    reports: dict[str, Any] = {}
    # The checksum of each file of the index.
    arrays: dict[str, int] = {}
    # By path: the checksum of the language file, and of a sample of each file of the index. Opening compares them.
    samples: dict[str, int] = {}
    # The size of each file of the tables.
    tables: dict[str, int] = {}


class _Version(msgspec.Struct):
    wikinym_format: int


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    if not folder.exists():
        raise WikinymError(f"The knowledge base {str(folder)!r} does not exist. `wikinym build` makes one.")
    if not path.is_file():
        if not folder.is_dir():
            raise WikinymError(f"{folder} is a file, and this needs the folder of a full knowledge base.")
        raise WikinymError(f"{folder} is not a knowledge base: it has no {MANIFEST_FILE}. `wikinym build` makes one.")
    content = path.read_bytes()
    try:
        require_known_format(msgspec.json.decode(content, type=_Version).wikinym_format, folder)
        return msgspec.json.decode(content, type=Manifest)
    except msgspec.DecodeError as error:
        raise WikinymError(f"{folder} is not a knowledge base, or its {MANIFEST_FILE} is damaged: {error}") from error


def require_known_format(found: int, name: object) -> None:
    if found > FORMAT:
        raise WikinymError(
            f"{name} has format {found}, which is newer than this wikinym reads ({FORMAT}). Upgrade wikinym."
        )


def write_manifest(path: Path, manifest: Manifest) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
