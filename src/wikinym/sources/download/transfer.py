"""Fetching one file: resumed where it stopped, and given its name only once it is verified."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path

import httpx

from wikinym.errors import WikinymError
from wikinym.sources.download.runs import RemoteFile
from wikinym.sources.download.server import Server


def is_intact(path: Path, remote: RemoteFile) -> bool:
    if remote.size not in (None, path.stat().st_size):
        return False
    if not remote.algorithm:
        return True
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.new(remote.algorithm, usedforsecurity=False))
    return digest.hexdigest() == remote.checksum


def transfer(server: Server, remote: RemoteFile, partial: Path, advance: Callable[[int], None]) -> None:
    """Complete the file `partial`. `advance` is told of every change in its size."""

    def held() -> int:
        return partial.stat().st_size

    def discard() -> None:
        advance(-held())
        partial.write_bytes(b"")

    def receive(response: httpx.Response) -> None:
        if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        resumes_at = re.match(r"bytes (\d+)-(\d+)/(\d+)?", response.raise_for_status().headers.get("Content-Range", ""))
        start = int(resumes_at[1]) if resumes_at else 0
        if start != held():
            discard()
            if start:
                raise httpx.RemoteProtocolError("the server sent another part of the file than was asked for")
        size = remote.size or (int(resumes_at[3]) if resumes_at and resumes_at[3] else None)
        with partial.open("ab") as file:
            # Raw, since some servers label a .gz file as an encoding to undo.
            for chunk in response.iter_raw():
                if server.stopping.is_set():
                    raise InterruptedError
                advance(file.write(chunk))
                if size is not None and file.tell() > size:
                    return
        if size is not None and held() < size:
            raise httpx.RemoteProtocolError(f"the file stops at byte {held():,} of {size:,}")

    # What an earlier run left may be the damaged part, so a mismatch earns one fresh start.
    for _ in range(2):
        server.get(remote.folder + remote.name, receive, held)
        if is_intact(partial, remote):
            return
        discard()
    raise WikinymError(
        f"{server.url}{remote.folder}{remote.name} does not match its published checksum or size, "
        "though it was downloaded twice. Try another mirror or date."
    )
