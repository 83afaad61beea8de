"""What a build and an upgrade do alike: check the rules, run the stages, and write the manifest."""

import hashlib
from collections.abc import Callable, Sequence

import msgspec

from wikinym.building.build import Build, start_engine
from wikinym.building.derive.names import check_name_rules
from wikinym.building.extract.given import check_given
from wikinym.building.extract.outside_data import check_outside_data
from wikinym.building.inputs import Inputs
from wikinym.building.schedule import Stage, run_stages
from wikinym.building.settings import BuildSettings
from wikinym.building.workspace import Progress, Workspace
from wikinym.classification.rules import Rules
from wikinym.files.atomic import atomic
from wikinym.kb.manifest import LANGUAGE_FILE, MANIFEST_FILE, write_manifest
from wikinym.kb.store import KnowledgeBase, sample_checksums
from wikinym.languages import Language
from wikinym.runner import Runner
from wikinym.runner.failures import explained


def run_to_the_end(
    stages: Sequence[Stage],
    workspace: Workspace,
    progress: Progress,
    runner: Runner,
    notify: Callable[[str], None],
    settings: BuildSettings,
    language: Language,
    dump: Inputs | None = None,
) -> None:
    """Leave a finished knowledge base in the workspace's folder."""
    folder, manifest = workspace.folder, progress.manifest
    with explained(workspace.output), start_engine(runner, workspace.scratch) as engine:
        # A bad file or pattern is refused now, and not after the hours that come before its stage.
        if dump:
            check_outside_data(settings)
            check_given(settings)
        check_name_rules(engine, language.names)
        Rules(language.types).check()
        for notice in manifest.notices:
            notify(notice)
        (folder / LANGUAGE_FILE).write_bytes(msgspec.json.encode(language))
        build = Build(folder, manifest, runner, notify, workspace.scratch, settings, language, engine, dump)
        run_stages(build, stages, progress.finished_stages, lambda: workspace.save(progress))
    built = build.kb()
    manifest.arrays, manifest.tables = built.checksums(), built.table_sizes()
    manifest.samples = sample_checksums(folder)
    manifest.fingerprint = hashlib.sha256(msgspec.json.encode([manifest.arrays, language])).hexdigest()[:32]
    with atomic(folder / MANIFEST_FILE) as path:
        write_manifest(path, manifest)
    KnowledgeBase(folder)  # what would not open must not replace what does
