"""A build's work folder, and its record of the stages that are finished."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from wikinym.building.upgrading.advice import is_outdated
from wikinym.errors import WikinymError
from wikinym.files.atomic import atomic
from wikinym.files.locations import Location
from wikinym.files.work_folder import WorkFolder
from wikinym.kb.folder import KNOWLEDGE_BASE
from wikinym.kb.manifest import MANIFEST_FILE, Manifest, read_manifest
from wikinym.kb.store import KnowledgeBase


class Progress(msgspec.Struct):
    manifest: Manifest
    finished_stages: list[str]


class Workspace(WorkFolder):
    def __init__(self, output: Path, inputs: Iterable[Location | None] = ()) -> None:
        super().__init__(output, KNOWLEDGE_BASE, inputs)
        self.progress_file = self.scratch / "progress.json"

    def holds(self, recipe: str) -> bool:
        """Whether the output is a knowledge base of this recipe, up to date and with no byte damaged."""
        if not (self.output / MANIFEST_FILE).exists():
            return False
        manifest = read_manifest(self.output)
        if manifest.recipe != recipe or is_outdated(manifest):
            return False
        try:
            KnowledgeBase(self.output).verify()
        except WikinymError:
            return False
        return True

    def progress(self, fresh: Manifest, key: str = "") -> Progress:
        """How far an earlier run came that had the same recipe, and the same `key` of whatever else it depends on."""
        if self.resume(fresh.recipe + key) and self.progress_file.exists():
            return msgspec.json.decode(self.progress_file.read_bytes(), type=Progress)
        progress = Progress(fresh, [])
        self.save(progress)
        return progress

    def save(self, progress: Progress) -> None:
        with atomic(self.progress_file) as path:
            path.write_bytes(msgspec.json.encode(progress))
