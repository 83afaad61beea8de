"""Bringing all the files of one run into one folder."""

import datetime
import os
import re
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from wikinym.errors import WikinymError
from wikinym.files.locks import locked
from wikinym.runner.progress import Progress
from wikinym.sources.download.runs import RemoteFile, find_run
from wikinym.sources.download.server import CONNECTIONS, Server
from wikinym.sources.download.transfer import is_intact, transfer
from wikinym.sources.dumps.files import PARTIAL_SUFFIX, is_xml_dump
from wikinym.sources.dumps.parts import DOWNLOAD_LIST, downloaded_files

DEFAULT_MIRROR = "https://dumps.wikimedia.org"
_MEGABYTE = 1_000_000


def is_wiki_name(text: str) -> bool:
    return bool(re.fullmatch(r"[a-z][a-z0-9_-]*wiki", text))


def cache_folder() -> Path:
    """Where dumps are kept unless the user names a folder."""
    if own := os.environ.get("WIKINYM_CACHE"):
        return Path(own).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wikinym"


def download(
    wiki: str,
    folder: str | os.PathLike[str] | None = None,
    *,
    date: str | None = None,
    mirror: str | None = None,
    tables: bool = True,
    or_cached: bool = False,
    progress: bool = False,
    say: Callable[[str], None] = lambda message: None,
    backoff_seconds: float = 1,
) -> Path:
    """Fetch the dump of `date`, or the newest complete one, and return the folder to build from.

    Without `folder`, each run gets its own in the cache. Files that are already there and intact are kept. With
    `or_cached`, a finished download in the cache will do if the server cannot be reached or has no such run.
    """
    if not is_wiki_name(wiki):
        raise WikinymError(f"{wiki!r} is not the name of a Wikipedia, such as enwiki, simplewiki or zh_yuewiki.")
    wiki = wiki.replace("-", "_")
    try:
        day = datetime.date.fromisoformat(date) if date and date != "latest" else None
    except ValueError as error:
        raise WikinymError(f"{date!r} is not a date, such as 2026-11-01 or 20261101.") from error
    with Server(mirror or os.environ.get("WIKINYM_MIRROR") or DEFAULT_MIRROR, backoff_seconds, say) as server:
        try:
            run = find_run(server, wiki, day)
        except WikinymError as error:
            if not (or_cached and (cached := _newest_cached(wiki, day))):
                raise
            say(f"{error} Using the dump in {cached}.")
            return cached
        files = run.pages + [file for file in run.side_files if tables or "siteinfo" in file.name]
        target = Path(folder or cache_folder() / f"{wiki}-{run.day}").absolute()
        say(f"{wiki} of {run.day}: {len(files)} {'file' if len(files) == 1 else 'files'}, kept in {target}")
        if tables and not run.side_files:
            say("This dump has no SQL tables, which would add Wikidata ids, language links and more categories.")
        if unchecked := [file.name for file in files if not file.algorithm]:
            say(f"The server publishes no checksum for {', '.join(unchecked)}.")
        target.mkdir(parents=True, exist_ok=True)
        with locked(target / ".download.lock", f"Another download is writing to {target}."):
            _fetch_all(server, _prepare(target, files), progress)
    return target


def _newest_cached(wiki: str, day: datetime.date | None) -> Path | None:
    """A file gets its name only once it is verified, so a folder with all its names is whole."""
    for folder in sorted(cache_folder().absolute().glob(f"{wiki}-{day or '*'}"), reverse=True):
        if (names := downloaded_files(folder)) and all((folder / name).is_file() for name in names):
            return folder
    return None


def _prepare(folder: Path, files: list[RemoteFile]) -> dict[Path, RemoteFile]:
    """Make a partial file for each one that is still needed. While there is any, a build refuses the folder."""
    names = {file.name for file in files}
    for path in sorted(folder.iterdir()):
        if (name := path.name.removesuffix(PARTIAL_SUFFIX)) not in names and is_xml_dump(name):
            raise WikinymError(f"{folder} holds another dump ({path.name}). Choose another folder, or remove that one.")
    (folder / DOWNLOAD_LIST).write_text("".join(f"{file.name}\n" for file in files), "utf-8")
    needed = {}
    for file in files:
        path, partial = folder / file.name, folder / (file.name + PARTIAL_SUFFIX)
        if path.exists() and is_intact(path, file):
            partial.unlink(missing_ok=True)
            continue
        if path.exists():
            path.replace(partial)
        partial.touch()
        needed[partial] = file
    missing = sum(max(0, (file.size or 0) - partial.stat().st_size) for partial, file in needed.items())
    if missing > (free := shutil.disk_usage(folder).free):
        raise WikinymError(f"The dump needs {missing / 1e9:,.1f} GB more, and {folder} has {free / 1e9:,.1f} GB free.")
    return needed


def _fetch_all(server: Server, needed: dict[Path, RemoteFile], shown: bool) -> None:
    sizes = [file.size or 0 for file in needed.values()]
    progress = Progress("Downloading", sum(sizes) // _MEGABYTE if all(sizes) else None, shown=shown, unit="MB")
    received = 0
    counting = threading.Lock()

    def advance(byte_count: int) -> None:
        nonlocal received
        with counting:
            progress.advance((received + byte_count) // _MEGABYTE - received // _MEGABYTE)
            received += byte_count

    def fetch(partial: Path, file: RemoteFile) -> None:
        try:
            transfer(server, file, partial, advance)
        except OSError as error:
            raise WikinymError(f"{partial} cannot be written: {error.strerror}.") from error
        partial.replace(partial.with_name(file.name))

    advance(sum(partial.stat().st_size for partial in needed))
    with progress, ThreadPoolExecutor(CONNECTIONS) as pool:
        try:
            for finished in as_completed([pool.submit(fetch, *item) for item in needed.items()]):
                finished.result()
        finally:
            server.stopping.set()
            pool.shutdown(cancel_futures=True)
