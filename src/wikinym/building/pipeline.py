"""`wikinym.build`: from the user's arguments to a finished folder."""

import hashlib
import logging
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec

from wikinym.building.inputs import Inputs, PathLike, gather_inputs
from wikinym.building.settings import BuildSettings
from wikinym.building.workspace import Workspace
from wikinym.errors import WikinymError
from wikinym.files.atomic import atomic
from wikinym.kb.manifest import LANGUAGE_FILE, MANIFEST_FILE, Manifest, write_manifest
from wikinym.kb.store import KnowledgeBase, sample_checksums
from wikinym.runner import Runner

_LOG = logging.getLogger("wikinym")
# The most that a build has on disk at one time, for each byte of XML: benchmarks/scale.py finds a little less.
_DISK_PER_XML_BYTE = 1.0
_WIKITEXT_PER_XML_BYTE = 0.6


def build(
    source: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    partial: bool = False,
    dbpedia: PathLike | Iterable[PathLike] = (),
    wikidata: PathLike | None = None,
    types_from: PathLike | None = None,
    seeds: PathLike | None = None,
    language: PathLike | None = None,
    hold_out: int | None = None,
    keep_wikitext: bool = False,
    ignore_case: bool = False,
    generic: bool = False,
    commonness_floor: float | None = None,
    workers: int | None = None,
    memory: int | str | None = None,
    cluster: str | None = None,
    date: str | None = None,
    mirror: str | None = None,
    progress: bool = False,
    notify: Callable[[str], None] = _LOG.warning,
) -> Path:
    """Build a knowledge base from dump files, a folder of them or a wiki's name, and return its folder.

    Does nothing if `output` already is that knowledge base, and resumes a build of it that was interrupted.
    """
    if hold_out is not None and hold_out < 0:
        raise WikinymError(f"The number of hold-out articles cannot be {hold_out}.")
    if commonness_floor is not None and not 0 <= commonness_floor <= 1:
        raise WikinymError(f"The commonness floor is a share from 0 to 1, not {commonness_floor}.")
    settings = BuildSettings(
        partial=partial,
        dbpedia=tuple(Path(path).resolve() for path in _listed(dbpedia)),
        wikidata=_resolved(wikidata),
        types_from=_resolved(types_from),
        seeds=_resolved(seeds),
        hold_out=hold_out,
        keep_wikitext=keep_wikitext,
        ignore_case=ignore_case,
        generic=generic,
        commonness_floor=commonness_floor,
    )
    workspace = Workspace(Path(output), [*settings.dbpedia, settings.wikidata, settings.types_from, settings.seeds])
    with workspace.claimed():
        with Runner(workers, memory, cluster, progress) as runner:
            current = workspace.current()
            inputs = gather_inputs(
                _listed(source), settings, language, date=date, mirror=mirror, progress=progress, notify=notify
            )
            manifest = inputs.manifest(settings)
            if current is not None and current.recipe == manifest.recipe and _is_whole(workspace.output):
                return Path(output)
            _run_stages(workspace, inputs, settings, manifest, runner, notify)
        # Only now, since Windows renames no folder in which a worker has a file open.
        workspace.publish()
    return Path(output)


def _listed(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _resolved(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path).resolve()


def _is_whole(folder: Path) -> bool:
    try:
        KnowledgeBase(folder).verify()
    except WikinymError:
        return False
    return True


def _run_stages(
    workspace: Workspace,
    inputs: Inputs,
    settings: BuildSettings,
    manifest: Manifest,
    runner: Runner,
    notify: Callable[[str], None],
) -> None:
    progress = workspace.progress(manifest)
    _require_disk_space(workspace, inputs, settings)
    if inputs.xml_bytes() > 20_000_000:
        runner.start("wikinym.building.extract.shard_reader")  # the workers load their libraries while we load ours

    import duckdb

    from wikinym.building.build import Build, start_engine
    from wikinym.building.derive.names import check_name_rules
    from wikinym.building.derive.types import check_type_sources
    from wikinym.building.extract.outside_data import check_outside_data
    from wikinym.building.stages import run_stages

    manifest = progress.manifest
    try:
        with start_engine(runner, workspace.scratch) as engine:
            check_outside_data(settings)
            check_name_rules(engine, inputs.language.names)
            check_type_sources(settings, inputs.language)
            for notice in manifest.notices:
                notify(notice)
            (workspace.folder / LANGUAGE_FILE).write_bytes(msgspec.json.encode(inputs.language))
            state = Build(
                folder=workspace.folder,
                scratch=workspace.scratch,
                settings=settings,
                files=inputs.files,
                site=inputs.site,
                language=inputs.language,
                runner=runner,
                manifest=manifest,
                notify=notify,
                engine=engine,
            )
            run_stages(state, progress.finished_stages, lambda: workspace.save(progress))
    except duckdb.OutOfMemoryException as error:
        raise WikinymError(f"The build ran out of memory or disk. Give it more with --memory. {error}") from error
    except (duckdb.IOException, OSError) as error:
        raise WikinymError(
            f"The build of {workspace.output} failed to read or write. Is the disk full? {error}"
        ) from error
    built = state.kb()
    manifest.arrays, manifest.tables = built.checksums(), built.table_sizes()
    manifest.samples = sample_checksums(workspace.folder)
    manifest.fingerprint = hashlib.sha256(msgspec.json.encode([manifest.arrays, inputs.language])).hexdigest()[:32]
    with atomic(workspace.folder / MANIFEST_FILE) as path:
        write_manifest(path, manifest)


def _require_disk_space(workspace: Workspace, inputs: Inputs, settings: BuildSettings) -> None:
    per_byte = _DISK_PER_XML_BYTE + _WIKITEXT_PER_XML_BYTE * settings.keep_wikitext
    needed = inputs.xml_bytes() * per_byte - workspace.size()
    free = shutil.disk_usage(workspace.root).free
    if needed > free:
        raise WikinymError(
            f"There is no room on the disk for {workspace.output}: the build needs about {needed / 1e9:.2f} GB, "
            f"and {free / 1e9:.2f} GB are free."
        )
