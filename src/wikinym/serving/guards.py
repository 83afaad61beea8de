"""What is refused before any work: oversized bodies, and what another site's page can send to a local server."""

import ipaddress
import re
from functools import lru_cache

from fastapi import Request
from starlette.requests import ClientDisconnect

from wikinym.errors import WikinymError
from wikinym.serving.endpoints import Refusal
from wikinym.serving.scheduling import Share

_HOST = re.compile(r"\[(.*)\](?::\d*)?|([^:]*)(?::\d*)?")
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d+)?", re.ASCII)
_DEFAULT_PORT = re.compile(r"(http://.*):80|(https://.*):443")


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


def parse_origin(given: str) -> str:
    """As a browser writes it in the Origin header."""
    origin = given.lower().removesuffix("/")
    if origin != "*" and not _ORIGIN.fullmatch(origin):
        raise WikinymError(f"{given!r} is not an origin. Write it like https://example.org or http://localhost:3000.")
    return match[1] or match[2] if (match := _DEFAULT_PORT.fullmatch(origin)) else origin


def check_site(request: Request, allowed: frozenset[str]) -> None:
    """Any page may post a form here without asking first. The browser says where it came from."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site is not None:
        is_own = site in ("same-origin", "none")
    else:
        # Browsers send that header only over HTTPS and to loopback.
        is_own = origin is None or origin.partition("://")[2] == request.headers.get("host", "").lower()
    if not (is_own or origin in allowed or "*" in allowed):
        page = f"A page on {origin}" if origin and origin != "null" else "A page on another site"
        raise Refusal(403, f"{page} may not call this server. Start it with --allow-origin to name the site.")


class Upload:
    """The body of a request, as it comes."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.has_ended = False

    async def read(self, limit: int, share: Share) -> bytes:
        """A body that declares its length is refused unread, and a chunked one as soon as it passes the limit.

        Only bytes that have come take room in the queue, so a client cannot fill it with promises.
        """
        declared = int(self._request.headers.get("content-length", 0))
        if declared > limit:
            raise _too_large(limit)
        share.check(declared)
        body = bytearray()
        while not self.has_ended:
            body += await self._next_chunk()
            if len(body) > limit:
                raise _too_large(limit)
            share.grow_to(len(body))
        return bytes(body)

    async def skip_rest(self) -> None:
        while not self.has_ended:
            await self._next_chunk()

    async def _next_chunk(self) -> bytes:
        message = await self._request.receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        self.has_ended = not message.get("more_body")
        return message.get("body", b"")


def _too_large(limit: int) -> Refusal:
    return Refusal(413, f"The body is over the limit of {limit:,} bytes. Send less at a time, or raise --max-body.")
