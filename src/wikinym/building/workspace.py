"""The hidden folder beside the output in which a build works, so that the output changes only by a rename."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec

from wikinym.errors import WikinymError
from wikinym.files.atomic import atomic, temporary_stem
from wikinym.files.folders import DESKTOP_LITTER, locked
from wikinym.kb.manifest import LANGUAGE_FILE, MANIFEST_FILE, Manifest, read_manifest

_OWN_ENTRIES = {MANIFEST_FILE, LANGUAGE_FILE, "index", "tables"}
_WORTH_RESUMING_BYTES = 20_000_000


class Progress(msgspec.Struct):
    manifest: Manifest
    finished_stages: list[str]


class Workspace:
    def __init__(self, output: Path) -> None:
        self.output = output.resolve()
        self.root = self.output.with_name(f"{temporary_stem(self.output.name)}.building")
        self.folder = self.root / "kb"
        self.scratch = self.root / "scratch"
        self.progress_file = self.scratch / "progress.json"
        self._replaced = self.root / "replaced"

    def current(self) -> Manifest | None:
        """The manifest of the knowledge base that would be replaced. Anything else in its place is an error."""
        if not self.output.exists():
            return None
        if os.path.ismount(self.output) or Path.cwd().is_relative_to(self.output):
            raise WikinymError(f"A build replaces its whole folder, and {self.output} is in use. Name one inside it.")
        entries = {path.name for path in self.output.iterdir()} - DESKTOP_LITTER if self.output.is_dir() else None
        if entries == set():
            return None
        if entries is None or MANIFEST_FILE not in entries:
            raise WikinymError(f"{self.output} exists and is not a knowledge base, so it is not overwritten.")
        manifest = read_manifest(self.output)
        if others := entries - _OWN_ENTRIES:
            raise WikinymError(f"{self.output} holds {min(others)}, which a new build would delete. Move it out first.")
        return manifest

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other builds out. What a failed build did stays for the next one, unless it is next to nothing."""
        self.root.mkdir(parents=True, exist_ok=True)
        with ExitStack() as after_unlocking, locked(self.root / "lock", f"Another build is writing to {self.output}."):
            finished = False
            try:
                if self._replaced.exists() and not self.output.exists():
                    self._replaced.rename(self.output)  # the last build died between the two renames of `publish`
                yield
                finished = True
            finally:
                if finished or (self.size() < _WORTH_RESUMING_BYTES and not self._replaced.exists()):
                    self._clear()
                    after_unlocking.callback(shutil.rmtree, self.root, ignore_errors=True)

    def size(self) -> int:
        return sum(path.stat().st_size for path in self.root.rglob("*") if path.is_file())

    def resume(self, fresh: Manifest) -> Progress:
        """How far an earlier build of the same recipe came. The work of any other is thrown away."""
        if self.progress_file.exists() and self.folder.exists():
            progress = msgspec.json.decode(self.progress_file.read_bytes(), type=Progress)
            if progress.manifest.recipe == fresh.recipe:
                return progress
        self._clear()
        self.folder.mkdir()
        progress = Progress(fresh, [])
        self.save(progress)
        return progress

    def save(self, progress: Progress) -> None:
        with atomic(self.progress_file) as path:
            path.write_bytes(msgspec.json.encode(progress))

    def publish(self) -> None:
        self.current()  # again, since a build can take an hour
        if self.output.exists():
            self.output.rename(self._replaced)
        self.folder.rename(self.output)

    def _clear(self) -> None:
        self.progress_file.unlink(missing_ok=True)
        for folder in (self.folder, self.scratch, self._replaced):
            if folder.exists():
                shutil.rmtree(folder)
