"""A corpus's folder: how its files come together, and what tells it from other folders."""

import hashlib
import shutil
from pathlib import Path

import duckdb
import msgspec

from wikinym.corpus.card import CARD_FILE, REPORT_FILE
from wikinym.corpus.settings import SPLITS, CorpusSettings
from wikinym.corpus.spacy_docs import load_pipeline
from wikinym.corpus.writing import JOINED_SUFFIXES, part_path
from wikinym.files.guard import FolderKind
from wikinym.kb.articles import ArticleStore
from wikinym.kb.store import KnowledgeBase


class _Listing(msgspec.Struct):
    """What tells a corpus's report, of any version, from another file of that name."""

    fingerprint: str
    files: list[str]


def recipe_of(kb: KnowledgeBase, settings: CorpusSettings) -> str:
    """Changes with anything that a finished shard depends on."""
    articles = ArticleStore(kb)
    tables = [(path.stat().st_size, path.stat().st_mtime_ns) for path in map(articles.path, articles.shards)]
    code = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    parts = [kb.manifest.fingerprint, tables, settings, code, duckdb.__version__]
    if settings.pipeline:
        parts.append(hashlib.sha256(load_pipeline(settings.pipeline).to_bytes(exclude=["vocab"])).hexdigest())
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]


def gather_parts(settings: CorpusSettings, work: Path, shards: range, folder: Path) -> None:
    """Copied and not moved, so that the parts are still there if this is stopped."""
    for split in SPLITS:
        for format in settings.formats:
            for suffix in JOINED_SUFFIXES.get(format, [format]):
                parts = [path for shard in shards if (path := part_path(work, split, shard, suffix)).exists()]
                if format in JOINED_SUFFIXES:
                    with (folder / f"{split}.{suffix}").open("wb") as joined:
                        joined.writelines(part.read_bytes() for part in parts)
                    continue
                for part in parts:
                    (folder / format / split).mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(part, folder / format / split / part.name)


def _own_files(folder: Path) -> set[str] | None:
    try:
        report = msgspec.json.decode((folder / REPORT_FILE).read_bytes(), type=_Listing)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return {*report.files, REPORT_FILE, CARD_FILE}


CORPUS = FolderKind("a corpus", _own_files)
