"""`wikinym.build`: from the user's arguments to a finished folder."""

import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec

from wikinym.building.inputs import Inputs, PathLike, gather_inputs, is_named_wiki
from wikinym.building.requirements import check_requirements
from wikinym.building.settings import BuildSettings
from wikinym.building.teacher import NO_TEACHER, cached_teacher, default_teacher, teacher_folder
from wikinym.building.workspace import Workspace
from wikinym.errors import WikinymError
from wikinym.kb.manifest import Manifest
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
        types_from=teacher_folder(types_from),
        seeds=_resolved(seeds),
        hold_out=hold_out,
        keep_wikitext=keep_wikitext,
        ignore_case=ignore_case,
        generic=generic,
        commonness_floor=commonness_floor,
    )
    sources = _listed(source)

    def build_teacher(name: str, folder: Path) -> None:
        build(
            name,
            folder,
            types_from=NO_TEACHER,
            workers=workers,
            memory=memory,
            cluster=cluster,
            mirror=mirror,
            progress=progress,
            notify=lambda message: notify(f"{name}: {message}"),
        )

    workspace = Workspace(Path(output), [*settings.dbpedia, settings.wikidata, settings.types_from, settings.seeds])
    with workspace.claimed():
        with Runner(workers, memory, cluster, progress) as runner:
            inputs = gather_inputs(
                sources, settings, language, date=date, mirror=mirror, progress=progress, notify=notify
            )
            teacher = settings.types_from
            if types_from is None and inputs.is_whole:
                teacher = default_teacher(inputs.language, settings, build_teacher, notify)
            elif types_from is not None and is_named_wiki(types_from):
                teacher = cached_teacher(str(types_from), build_teacher, notify)
            settings = msgspec.structs.replace(settings, types_from=teacher)
            manifest = inputs.manifest(settings)
            if workspace.holds(manifest.recipe):
                return Path(output)
            _run_stages(workspace, inputs, settings, manifest, runner, notify)
        # Only now, since Windows renames no folder in which a worker has a file open.
        workspace.publish()
    return Path(output)


def _listed(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _resolved(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path).resolve()


def _run_stages(
    workspace: Workspace,
    inputs: Inputs,
    settings: BuildSettings,
    manifest: Manifest,
    runner: Runner,
    notify: Callable[[str], None],
) -> None:
    progress = workspace.progress(manifest)
    per_byte = _DISK_PER_XML_BYTE + _WIKITEXT_PER_XML_BYTE * settings.keep_wikitext
    check_requirements(runner, workspace.output, inputs.xml_bytes() * per_byte - workspace.size())
    if inputs.xml_bytes() > 20_000_000:
        # The workers load their libraries while we load ours.
        runner.start("wikinym.building.extract.shard_reader")

    from wikinym.building.running import run_to_the_end
    from wikinym.building.stages import STAGES

    run_to_the_end(STAGES, workspace, progress, runner, notify, settings, inputs.language, inputs)
