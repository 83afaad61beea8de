"""The hidden folder beside an output folder in which a job works, so that the output changes only by a rename."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from wikinym.errors import WikinymError
from wikinym.files.atomic import copy_access, keep_private, no_room, temporary_stem
from wikinym.files.guard import FolderKind, check_replaceable, check_whole_folder
from wikinym.files.locations import Location
from wikinym.files.locks import locked

_WORTH_RESUMING_BYTES = 20_000_000


class WorkFolder:
    """Use it in this order: `claimed`, `resume`, work in `folder` and `scratch`, `publish`.

    `inputs` are the files and folders that the output must neither be nor hold.
    """

    def __init__(self, output: Path, kind: FolderKind, inputs: Iterable[Location | None] = ()) -> None:
        self.output = output.resolve()
        self.root = self.output.parent / f"{temporary_stem(self.output.name)}.building"
        # Becomes the output.
        self.folder = self.root / "output"
        self.scratch = self.root / "scratch"
        self._kind, self._inputs = kind, list(inputs)
        self._recipe = self.root / "recipe"
        self._replaced = self.root / "replaced"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Guard the output, and keep other runs out. What a stopped run did stays, unless it is next to nothing."""
        check_whole_folder(self.output, self._inputs)
        self.root.mkdir(parents=True, exist_ok=True)
        with ExitStack() as after_unlocking, locked(self.root / "lock", f"Another run is writing to {self.output}."):
            finished = False
            try:
                self._put_back()  # the last run may have died between the two renames of `publish`
                check_replaceable(self.output, self._kind)
                keep_private(self.root, self.output)
                with no_room(self.output):
                    yield
                finished = True
            finally:
                is_worth_keeping = not finished and self._recipe.exists() and self.size() >= _WORTH_RESUMING_BYTES
                holds_the_only_copy = self._replaced.exists() and not self.output.exists()
                if not (is_worth_keeping or holds_the_only_copy):
                    with suppress(OSError):
                        self._clear()
                    # Windows cannot remove the lock's file while it is open.
                    after_unlocking.callback(shutil.rmtree, self.root, ignore_errors=True)

    def resume(self, recipe: str | None) -> bool:
        """Whether the work of an earlier run is there. That of another `recipe` is thrown away.

        The recipe must change with anything that the work depends on. Without one, no work is kept.
        """
        if recipe and self.folder.exists() and self._recipe.exists() and self._recipe.read_bytes() == recipe.encode():
            return True
        self._clear()
        self.folder.mkdir()
        self.scratch.mkdir()
        if recipe:
            self._recipe.write_bytes(recipe.encode())
        return False

    def size(self) -> int:
        size = 0
        for path in self.root.rglob("*"):
            with suppress(FileNotFoundError):  # a worker may still be renaming its files
                size += path.stat().st_size if path.is_file() else 0
        return size

    def publish(self) -> None:
        """Put `folder` in the output's place, with the modes of what was there."""
        check_replaceable(self.output, self._kind)  # again, since the work can take an hour
        try:
            if self.output.exists():
                for path in [*self.folder.rglob("*"), self.folder]:
                    copy_access(self.output / path.relative_to(self.folder), path)
                shutil.rmtree(self._replaced, ignore_errors=True)
                self.output.rename(self._replaced)
            self.folder.rename(self.output)
        except PermissionError as error:
            # Windows renames no folder in which a file is open.
            raise WikinymError(
                f"{self.output} cannot be replaced: {error.strerror}. Close any program that uses it, and run again."
            ) from error
        finally:
            self._put_back()

    def _put_back(self) -> None:
        if self._replaced.exists() and not self.output.exists():
            self._replaced.rename(self.output)

    def _clear(self) -> None:
        self._recipe.unlink(missing_ok=True)
        for folder in (self.folder, self.scratch):
            if folder.exists():
                shutil.rmtree(folder)


@contextmanager
def replaced_folder(output: Path, kind: FolderKind, inputs: Iterable[Location | None] = ()) -> Iterator[Path]:
    """For work that is not resumed: a new folder that takes the place of `output` on success."""
    work = WorkFolder(output, kind, inputs)
    with work.claimed():
        work.resume(None)
        yield work.folder
        work.publish()
