"""A linker file at a URL, which is fetched once into the cache."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from wikinym.errors import WikinymError, import_extra
from wikinym.files.atomic import atomic
from wikinym.files.cache import cached_path
from wikinym.files.locations import file_system, split_name
from wikinym.kb.linker_file import HEADER, SUFFIX, open_linker_file, read_header

_PIECE = 1_000_000
_SILENT_SECONDS = 60


def fetched(url: str, fingerprint: str | None = None) -> Path:
    """The checked copy in the cache. It is fetched again only if it is damaged or lacks the `fingerprint`."""
    name = re.sub(r"[^\w.-]", "_", split_name(url)[0], flags=re.ASCII)[:50].lstrip(".")
    path = cached_path(f"linkers/{name}-{hashlib.sha256(url.encode(errors='replace')).hexdigest()[:24]}{SUFFIX}")
    if _is_good(path, fingerprint):
        return path
    import filelock

    # Workers that start together wait for the first.
    with filelock.FileLock(path.with_suffix(".lock")):
        if not _is_good(path, fingerprint):
            with atomic(path) as temporary:
                with temporary.open("wb") as file:
                    _download(url, file)
                try:
                    open_linker_file(temporary)
                except WikinymError as error:
                    raise WikinymError(str(error).replace(str(temporary), _shown(url))) from None
    return path


def _is_good(path: Path, fingerprint: str | None) -> bool:
    with suppress(WikinymError, FileNotFoundError):
        return fingerprint in (None, open_linker_file(path).manifest.fingerprint)
    return False


def _download(url: str, file: BinaryIO) -> None:
    """The header comes first, so that a page of HTML or an endless stream is not fetched whole."""
    from wikinym.runner.progress import Progress

    with ExitStack() as stack:
        with _failures_named(url):
            remote = stack.enter_context(_open_stream(url))
            piece = b""
            while len(piece) < HEADER.size and (more := remote.read(HEADER.size - len(piece))):
                piece += more
        size = read_header(piece, _shown(url)).size
        if size > (free := shutil.disk_usage(Path(file.name).parent).free):
            raise WikinymError(
                f"{_shown(url)} has {size / 1e6:,.0f} MB, and the disk of {Path(file.name).parent} has room for "
                f"{free / 1e6:,.0f}. Name another folder in WIKINYM_CACHE."
            )
        progress = stack.enter_context(Progress(f"Fetching {_shown(url)}", size // _PIECE, unit="MB"))
        while piece and file.tell() <= size:
            progress.advance((file.tell() % _PIECE + len(piece)) // _PIECE)
            file.write(piece)
            with _failures_named(url):
                piece = remote.read(_PIECE)


def _open_stream(url: str) -> Any:
    """A block size of 0 reads in one request. Other sizes need a server that can send parts of a file."""
    protocol = url.partition(":")[0].lower()
    options, opening = {}, {}
    if protocol in ("http", "https"):
        # Any size spares a request for the real one, which the file's header gives.
        opening = {"block_size": 0, "size": 1}
        # By default aiohttp ignores proxies, and gives up on any download after five minutes.
        timeout = import_extra("aiohttp", "remote").ClientTimeout(
            sock_connect=_SILENT_SECONDS, sock_read=_SILENT_SECONDS
        )
        options["client_kwargs"] = {"timeout": timeout, "trust_env": True}
    elif protocol == "hf":
        import_extra("huggingface_hub", "remote")
        opening = {"block_size": 0}
    system, path = file_system(url, **options)
    system.invalidate_cache()
    return system.open(path, "rb", **opening)


@contextmanager
def _failures_named(url: str) -> Iterator[None]:
    try:
        yield
    except WikinymError:
        raise
    except Exception as error:  # Each file system has errors of its own.
        from http.client import responses

        # fsspec calls a file that it cannot reach "not found", whatever the cause.
        cause = error.__cause__ or error
        status = getattr(cause, "status", None) or getattr(getattr(cause, "response", None), "status_code", None)
        if isinstance(status, int):
            reason = f"the server answers {status} {responses.get(status, '')}".rstrip()
        else:
            reason = "it was not found" if isinstance(cause, FileNotFoundError) else str(cause) or type(cause).__name__
        raise WikinymError(f"Cannot fetch {_shown(url)}: {reason.replace(url, _shown(url)).rstrip('.')}.") from error


def _shown(url: str) -> str:
    """Without a password or a signed query, since messages end up in logs."""
    return re.sub(r"(?<=://)[^/@]*:[^/@]*@", "", url).partition("?")[0]
