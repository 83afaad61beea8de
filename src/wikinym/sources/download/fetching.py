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
from wikinym.files.atomic import atomic
from wikinym.files.cache import cache_folder
from wikinym.files.locks import locked
from wikinym.runner.progress import Progress
from wikinym.sources.download.runs import RemoteFile, Run, find_run
from wikinym.sources.download.server import CONNECTIONS, Server
from wikinym.sources.download.transfer import is_intact, transfer
from wikinym.sources.dumps.names import PARTIAL_SUFFIX, is_xml_dump, run_of
from wikinym.sources.dumps.parts import DOWNLOAD_LIST, downloaded_files

DEFAULT_MIRROR = "https://dumps.wikimedia.org"
_MEGABYTE = 1_000_000
_WITHOUT_TABLES = "This dump has no SQL tables, which would add Wikidata ids, language links and more categories."


def is_wiki_name(text: str) -> bool:
    return bool(re.fullmatch(r"[a-z][a-z0-9_-]*wiki", text))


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

    Without `folder`, each run gets its own in the cache. A folder keeps the run that it has begun.
    With `or_cached`, a finished download in the cache will do if the server cannot be reached or has no such run.
    """
    if not is_wiki_name(wiki):
        raise WikinymError(f"{wiki!r} is not the name of a Wikipedia, such as enwiki, simplewiki or zh_yuewiki.")
    wiki = wiki.replace("-", "_")
    try:
        day = datetime.date.fromisoformat(date) if date and date != "latest" else None
    except ValueError as error:
        raise WikinymError(f"{date!r} is not a date, such as 2026-11-01 or 20261101.") from error
    earlier_day = _downloaded_day(Path(folder), wiki) if folder and not day else None
    with Server(mirror or os.environ.get("WIKINYM_MIRROR") or DEFAULT_MIRROR, backoff_seconds, say) as server:
        try:
            run = find_run(server, wiki, day, tables, say)
        except WikinymError as error:
            if not (or_cached and (cached := _newest_cached(wiki, day))):
                raise
            has_ids = any("-page_props." in name for name in downloaded_files(cached))
            say(f"{error} Using the dump in {cached}{'' if has_ids else ', which has no Wikidata ids'}.")
            return cached
        if folder and earlier_day and earlier_day != run.day:
            say(f"{folder} holds the dump of {earlier_day}, which stays. For that of {run.day}, name another folder.")
            if _is_whole(Path(folder), downloaded_files(Path(folder))):
                return Path(folder).absolute()
            run = find_run(server, wiki, earlier_day, tables, say)
        target = Path(folder or cache_folder() / f"{wiki}-{run.day}").absolute()
        _make_folder(target, is_in_cache=not folder)
        with locked(target / ".download.lock", f"Another download is writing to {target}."):
            pages, files = _choose_pages(target, wiki, run)
            files = [*files, *run.siteinfo, *(run.table_files(pages) if tables else ())]
            names = list(dict.fromkeys([*pages, *(file.name for file in files)]))
            say(f"{wiki} of {run.day}: {len(names)} {'file' if len(names) == 1 else 'files'}, kept in {target}")
            if tables and (lacking := run.lacks(pages)):
                say(_about_tables(lacking) if run.table_files(pages) else _WITHOUT_TABLES)
            if unchecked := [file.name for file in files if not file.algorithm]:
                say(f"The server publishes no checksum for {', '.join(unchecked)}.")
            _record(target, names, (wiki, str(run.day)))
            _fetch_all(server, _prepare(target, files), progress)
    return target


def _make_folder(folder: Path, is_in_cache: bool) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        advice = " Name another place for the cache in WIKINYM_CACHE." * is_in_cache
        raise WikinymError(f"Cannot make the folder {folder}: {error.strerror}.{advice}") from error


def _about_tables(lacking: list[str]) -> str:
    loss = ", so a build gets Wikidata ids only from --wikidata" if "page_props" in lacking else ""
    return f"This dump has no finished {', '.join(lacking)}{loss}. The same command fetches what is done by then."


def _downloaded_pages(folder: Path) -> list[str]:
    return list(filter(is_xml_dump, downloaded_files(folder)))


def _downloaded_day(folder: Path, wiki: str) -> datetime.date | None:
    """The date of this wiki's dump, if an earlier download has begun to put one into the folder."""
    held_wiki, day = next((run_of(Path(name)) for name in _downloaded_pages(folder)), ("", ""))
    return datetime.date.fromisoformat(day) if day and held_wiki == wiki else None


def _is_whole(folder: Path, names: list[str]) -> bool:
    """A file gets its name only once it is verified, so a folder with all its names is whole."""
    return bool(names) and all((folder / name).is_file() for name in names)


def _choose_pages(folder: Path, wiki: str, run: Run) -> tuple[list[str], list[RemoteFile]]:
    """The names of the XML files, and those of them that the server has.

    A run's sets of files are finished days apart. The one that the folder has begun stays, so nothing is fetched twice.
    """
    listed = _downloaded_pages(folder)
    held = set(listed) or {path.name.removesuffix(PARTIAL_SUFFIX) for path in folder.iterdir()}
    begun = [files for files in run.page_sets if any(file.name in held for file in files)]
    if not begun and _downloaded_day(folder, wiki) == run.day and _is_whole(folder, listed):
        return listed, []
    files = (begun or run.page_sets)[0]
    return [file.name for file in files], files


def _newest_cached(wiki: str, day: datetime.date | None) -> Path | None:
    folders = sorted(cache_folder().absolute().glob(f"{wiki}-{day or '*'}"), reverse=True)
    return next((folder for folder in folders if _is_whole(folder, downloaded_files(folder))), None)


def _record(folder: Path, names: list[str], run: tuple[str, str]) -> None:
    """Write the list of the download, unless the folder holds another dump."""
    for path in sorted(folder.iterdir()):
        if is_xml_dump(path.name.removesuffix(PARTIAL_SUFFIX)) and run_of(path) != run:
            raise WikinymError(f"{folder} holds another dump ({path.name}). Choose another folder, or remove that one.")
    # What an earlier download began and this one does not want would keep builds away for ever.
    for name in set(downloaded_files(folder)).difference(names):
        (folder / Path(name + PARTIAL_SUFFIX).name).unlink(missing_ok=True)
    with atomic(folder / DOWNLOAD_LIST) as path:
        path.write_text("".join(f"{name}\n" for name in names), "utf-8")


def _prepare(folder: Path, files: list[RemoteFile]) -> dict[Path, RemoteFile]:
    """Make a partial file for each one that is still needed. While there is any, a build refuses the folder."""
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
