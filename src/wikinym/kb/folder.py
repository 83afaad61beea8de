"""Which files of a knowledge base's folder are its own, and so may be replaced."""

from pathlib import Path

from wikinym.files.guard import FolderKind
from wikinym.kb.arrays import array_path
from wikinym.kb.manifest import LANGUAGE_FILE, MANIFEST_FILE, read_manifest


def _own_files(folder: Path) -> set[str] | None:
    if not (folder / MANIFEST_FILE).is_file():
        return None
    manifest = read_manifest(folder)
    arrays = (array_path(Path(), name).as_posix() for name in manifest.arrays)
    return {MANIFEST_FILE, LANGUAGE_FILE, *arrays, *(f"tables/{name}" for name in manifest.tables)}


def _own_files_if_slim(folder: Path) -> set[str] | None:
    own = _own_files(folder)
    return own if own and read_manifest(folder).slim else None


KNOWLEDGE_BASE = FolderKind("a knowledge base", _own_files)
SLIM_KNOWLEDGE_BASE = FolderKind("a slim knowledge base", _own_files_if_slim)
