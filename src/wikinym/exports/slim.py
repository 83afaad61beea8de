"""`export KB linker`: a knowledge base with only what linking reads."""

import zlib
from pathlib import Path

import msgspec

from wikinym.files.work_folder import replaced_folder
from wikinym.kb.arrays import HEADER, MAGIC, array_path, damaged
from wikinym.kb.folder import SLIM_KNOWLEDGE_BASE
from wikinym.kb.layout import serves_linking
from wikinym.kb.manifest import LANGUAGE_FILE, MANIFEST_FILE, write_manifest
from wikinym.kb.store import KnowledgeBase, sample_checksums


def export_slim(kb: KnowledgeBase, output: Path) -> int:
    """Return the number of files in its index."""
    kept = {name: checksum for name, checksum in kb.manifest.arrays.items() if serves_linking(name)}
    with replaced_folder(output, SLIM_KNOWLEDGE_BASE) as folder:
        (folder / "index").mkdir()
        for name, checksum in kept.items():
            # From the map and not from the file, which a rebuild may have replaced by now.
            values = kb.array(name)
            if zlib.crc32(values) != checksum:
                raise damaged(array_path(kb.folder, name), "does not match its checksum")
            with array_path(folder, name).open("wb") as file:
                file.writelines([HEADER.pack(MAGIC, values.format.encode(), checksum, values.nbytes), values])
        (folder / LANGUAGE_FILE).write_bytes(msgspec.json.encode(kb.language))
        # Without a recipe, a build into this folder does not take it for done.
        manifest = msgspec.structs.replace(kb.manifest, slim=True, recipe="", arrays=kept, tables={})
        manifest.samples = sample_checksums(folder)
        write_manifest(folder / MANIFEST_FILE, manifest)
    return len(kept)
