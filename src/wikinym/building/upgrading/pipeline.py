"""`wikinym.upgrade`: the stages of a build that need no dump, run on the source tables of a knowledge base."""

import hashlib
import logging
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from wikinym.building.build import Build
from wikinym.building.given_tables import stored_language_rules
from wikinym.building.inputs import PathLike
from wikinym.building.requirements import check_requirements
from wikinym.building.running import run_to_the_end
from wikinym.building.schedule import Stage, named, needs_dump, tables
from wikinym.building.settings import BUILT_BY, BuildSettings
from wikinym.building.stages import GIVEN_TABLES, STAGES
from wikinym.building.upgrading import format_1
from wikinym.building.workspace import Workspace
from wikinym.errors import WikinymError
from wikinym.kb.language import known_rules, read_language, stored_rules
from wikinym.kb.manifest import FORMAT, Manifest, read_manifest
from wikinym.kb.store import checked_table_file
from wikinym.runner import Runner

_LOG = logging.getLogger("wikinym")
# What a build has on disk at its peak besides the source tables, for each character of prose.
_DISK_PER_CHARACTER = 1.1


def upgrade(
    kb: PathLike,
    output: PathLike | None = None,
    *,
    workers: int | None = None,
    memory: int | str | None = None,
    cluster: str | None = None,
    progress: bool = False,
    notify: Callable[[str], None] = _LOG.warning,
) -> Path:
    """Give a knowledge base this version's types, index and models, in place or as `output`, and return its folder.

    Does nothing if that is up to date and undamaged, and resumes an upgrade of it that was interrupted.
    """
    source, result = Path(kb), Path(kb if output is None else output)
    in_place = result.resolve() == source.resolve()
    workspace = Workspace(result, [] if in_place else [source])
    if not (in_place and workspace.root.exists()):  # else a killed run may have moved it, and claiming puts it back
        _read_full(source)
    with workspace.claimed():
        old = _read_full(source)
        if workspace.holds(old.recipe):
            return result
        with Runner(workers, memory, cluster, progress) as runner:
            _run_stages(workspace, source.resolve(), old, runner, notify)
        workspace.publish()
    return result


def _read_full(folder: Path) -> Manifest:
    manifest = read_manifest(folder)
    if manifest.slim:
        raise WikinymError(
            f"{folder} is a slim export, which has no tables to upgrade from. It goes on linking as it is. "
            "Upgrade the full knowledge base, and export that again."
        )
    return manifest


def _run_stages(
    workspace: Workspace, source: Path, old: Manifest, runner: Runner, notify: Callable[[str], None]
) -> None:
    kept = {table for stage in STAGES if needs_dump(stage, STAGES) for table in named("tables", stage.writes)}
    files = {name: checked_table_file(source, old, name) for name in old.tables if _table_of(name) in kept}
    in_place = source == workspace.output
    stored = tables(" ".join({_table_of(name) for name in files}))
    stages = [Stage("copy", partial(_copy, files, in_place), (), stored), *STAGES]
    if old.wikinym_format == 1:
        own_rules, extraction = format_1.own_rules(stored_rules(source, old)), format_1.extraction(old)
        stages.insert(1, Stage("recover", partial(format_1.recover_given, source, old, own_rules), (), GIVEN_TABLES))
    else:
        own_rules, extraction = stored_language_rules(source), old.extraction

    settings = msgspec.convert(old.settings, BuildSettings, dec_hook=_path)
    language = settings.language(old.language, known_rules(own_rules))
    # The stored articles were read by these rules, and titles must go on being spelt by them.
    language.wikitext = read_language(source, old).wikitext
    manifest = msgspec.structs.replace(
        old,
        wikinym_format=FORMAT,
        built_by=BUILT_BY,
        # As in a build, there is none until the end. Workers would else reuse what they learnt in an earlier step.
        fingerprint="",
        extraction=extraction,
        notices=extraction.notices.copy(),
        reports=extraction.reports.copy(),
        **{field: {} for field in ("seconds", "arrays", "samples", "tables")},
    )
    key = hashlib.sha256(msgspec.json.encode([BUILT_BY, FORMAT, old.fingerprint, language])).hexdigest()
    progress = workspace.progress(manifest, key)
    table_bytes = sum(old.tables[name] for name in files)
    # In place the tables are only linked, but the work folder's size counts them once they are.
    is_linked = in_place and "copy" not in progress.finished_stages
    needed = _DISK_PER_CHARACTER * old.counts["characters"] + (0 if is_linked else table_bytes) - workspace.size()
    check_requirements(runner, workspace.output, needed)
    run_to_the_end(stages, workspace, progress, runner, notify, settings, language)


def _table_of(file: str) -> str:
    return file.partition("/")[0].removesuffix(".parquet")


def _path(_: type, name: Any) -> Path:
    return Path(name)


def _copy(files: dict[str, Path], in_place: bool, build: Build) -> None:
    """A file that is about to lose its old name needs only a new one, where the file system allows two."""
    for name, path in files.items():
        target = build.folder / "tables" / name
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        if in_place:
            with suppress(OSError):
                target.hardlink_to(path)
        if not target.exists():
            shutil.copyfile(path, target)
