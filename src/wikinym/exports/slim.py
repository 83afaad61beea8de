"""`export KB linker`: a knowledge base with only what linking reads, as a folder or as one file."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from wikinym.files.work_folder import replaced_folder
from wikinym.files.writing import create_stored
from wikinym.kb.arrays import HEADER, MAGIC, array_path, damaged
from wikinym.kb.checks import check_values
from wikinym.kb.folder import SLIM_KNOWLEDGE_BASE
from wikinym.kb.layout import serves_linking
from wikinym.kb.manifest import LANGUAGE_FILE, MANIFEST_FILE, Manifest, write_manifest
from wikinym.kb.store import KnowledgeBase, sample_checksums
from wikinym.runner.progress import Progress


def export_slim(kb: KnowledgeBase, output: Path) -> int:
    """Return the number of files in its index."""
    with replaced_folder(output, SLIM_KNOWLEDGE_BASE) as folder:
        manifest, arrays = slim_parts(kb)
        (folder / "index").mkdir()
        for name, values in arrays.items():
            with array_path(folder, name).open("wb") as file:
                header = HEADER.pack(MAGIC, values.format.encode(), manifest.arrays[name], values.nbytes)
                file.writelines([header, values])
        (folder / LANGUAGE_FILE).write_bytes(msgspec.json.encode(kb.language))
        manifest.samples = sample_checksums(folder)
        write_manifest(folder / MANIFEST_FILE, manifest)
    return len(arrays)


def export_file(
    kb: KnowledgeBase, output: str, max_size: int | None = None, notify: Callable[[str], None] | None = None
) -> int:
    """Return its size. `notify` is told what was left out to keep to `max_size`."""
    from wikinym.exports.linker_file import Packing

    with create_stored(output) as file:
        manifest, arrays = slim_parts(kb)
        # What would not open must not replace what does.
        check_values(kb.folder, manifest, kb.language, arrays)
        packing = Packing(manifest, kb.language, arrays)
        if max_size is not None and packing.size > max_size:
            from wikinym.exports.pruning.fitting import prune

            kb.require_full("tables and held-out articles, which --max-size needs")
            with Progress("Choosing what to keep", shown=notify is not None):
                manifest, arrays = prune(kb, manifest, packing.size, max_size)
            check_values(kb.folder, manifest, kb.language, arrays)
            packing = Packing(manifest, kb.language, arrays)
            if notify:
                notify(manifest.notices[-1])
        packing.write(file)
    return packing.size


def slim_parts(kb: KnowledgeBase) -> "tuple[Manifest, dict[str, memoryview[Any]]]":
    """The arrays come from the maps and not from the files, which a rebuild may have replaced by now."""
    kept = {name: checksum for name, checksum in kb.manifest.arrays.items() if serves_linking(name)}
    for name, checksum in kept.items():
        if zlib.crc32(kb.array(name)) != checksum:
            raise damaged(array_path(kb.folder, name), "does not match its checksum")
    # Without a recipe, a build into the folder does not take it for done.
    manifest = msgspec.structs.replace(kb.manifest, slim=True, recipe="", arrays=kept, samples={}, tables={})
    return manifest, {name: kb.array(name) for name in kept}
