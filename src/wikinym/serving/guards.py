"""What a page on another site can have a browser send to this server, and is refused before any work."""

import ipaddress
import re
from functools import lru_cache

from wikinym.errors import WikinymError
from wikinym.serving.endpoints import Refusal
from wikinym.serving.messages import Request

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
    host = request.header(b"host") or "localhost"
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
    site, origin = request.header(b"sec-fetch-site"), request.header(b"origin")
    if site:
        is_own = site in ("same-origin", "none")
    else:
        # Browsers send that header only over HTTPS and to loopback.
        is_own = not origin or origin.partition("://")[2] == request.header(b"host").lower()
    if not (is_own or origin in allowed or "*" in allowed):
        page = f"A page on {origin}" if origin and origin != "null" else "A page on another site"
        raise Refusal(403, f"{page} may not call this server. Start it with --allow-origin to name the site.")
