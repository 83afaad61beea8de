"""What is refused before any work: oversized bodies, and what another site's page can send to a local server."""

import ipaddress
import re
from functools import lru_cache

from fastapi import Request

from wikinym.serving.endpoints import Refusal

_HOST = re.compile(r"\[(.*)\](?::\d*)?|([^:]*)(?::\d*)?")


@lru_cache(maxsize=64)
def _is_allowed(header: str, names: frozenset[str]) -> bool:
    match = _HOST.fullmatch(header.lower())
    host = (match[1] or match[2] or "") if match else header
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return host in names
    return True


def check_host(request: Request, names: frozenset[str] | None) -> None:
    """A site can point its own name at this machine and then read the replies. It cannot do so with an address."""
    host = request.headers.get("host", "localhost")
    if names is not None and not _is_allowed(host, names):
        raise Refusal(403, f"This server does not answer to {host!r}. Start it with --allow-host to add a name.")


def check_site(request: Request) -> None:
    """Any page may post a form here without asking first. The browser says where it came from."""
    if request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        raise Refusal(403, "A page on another site may not call this endpoint.")


async def read_body(request: Request, limit: int) -> bytes:
    """A body that declares its length is refused unread, and a chunked one as soon as it passes the limit."""
    if int(request.headers.get("content-length", 0)) > limit:
        raise _too_large(limit)
    chunks, size = [], 0
    async for chunk in request.stream():
        size += len(chunk)
        if size > limit:
            raise _too_large(limit)
        chunks.append(chunk)
    return b"".join(chunks)


def _too_large(limit: int) -> Refusal:
    return Refusal(413, f"The body is over the limit of {limit:,} bytes. Send less at a time, or raise --max-body.")
