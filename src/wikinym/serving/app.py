"""The web application: it leads each request to an endpoint or to a file of the page.

It is bare ASGI, since a framework's layers would take longer than linking a sentence does.
"""

import re
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from wikinym.formats import html
from wikinym.serving import browsing, gerbil, linking, openapi, spotlight, uploads
from wikinym.serving.endpoints import JSON, KB_PREFIX, Content, Refusal, refusal
from wikinym.serving.exchanges import Exchanges
from wikinym.serving.guards import check_host
from wikinym.serving.messages import REPLY_HEADERS, HungUp, Request
from wikinym.serving.service import Service

Handler = Callable[[Request], Awaitable[None]]

_ENDPOINTS = [*linking.ENDPOINTS, *uploads.ENDPOINTS, *browsing.ENDPOINTS, *gerbil.ENDPOINTS, *spotlight.ENDPOINTS]
_FIRST_PART = re.compile("^/[^/]+")

_PAGE_FOLDER = Path(__file__).with_name("page")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_PAGE_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
        b"trusted-types rendering",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
]


def create_app(service: Service) -> ASGIApp:
    routes: defaultdict[str, dict[str, Handler]] = defaultdict(dict)
    exchanges = Exchanges(service)
    for endpoint in _ENDPOINTS:
        routes[endpoint.path][endpoint.method] = partial(exchanges.answer, endpoint)
    for path, content in _files().items():
        routes[path]["GET"] = partial(_send_file, content, service)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive, send)
        methods = routes.get(request.path) or routes.get(_FIRST_PART.sub(KB_PREFIX, request.path), {})
        handler = methods.get("GET" if request.method == "HEAD" else request.method)
        with suppress(HungUp):
            await (handler(request) if handler else _no_such_endpoint(request, ", ".join(methods)))

    if not service.origins:
        return app
    return CORSMiddleware(
        app,
        allow_origins=service.origins,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        allow_private_network=True,
        expose_headers=["Content-Disposition", "Retry-After"],
    )


def _files() -> dict[str, Content]:
    paths = [path for path in _PAGE_FOLDER.iterdir() if path.suffix in _MEDIA_TYPES]
    files = {f"/{path.name}": Content(path.read_bytes(), _MEDIA_TYPES[path.suffix]) for path in paths}
    files["/"] = Content(files.pop("/index.html").data.replace(b"<!-- legend -->", html.LEGEND.encode()), "text/html")
    files["/mentions.css"] = Content(html.STYLE.encode(), "text/css")
    files["/openapi.json"] = Content(msgspec.json.encode(openapi.describe(_ENDPOINTS)), JSON)
    return files


async def _send_file(content: Content, service: Service, request: Request) -> None:
    try:
        check_host(request, service.host_names)
    except Refusal as error:
        content = refusal(error)
    await request.reply(content, _PAGE_HEADERS)


async def _no_such_endpoint(request: Request, allowed: str) -> None:
    advice = f"Use {allowed}." if allowed else "The endpoints are listed in /openapi.json."
    error = Refusal(405 if allowed else 404, f"There is no {request.method} {request.path}. {advice}")
    await request.reply(refusal(error), REPLY_HEADERS + ([(b"allow", allowed.encode())] if allowed else []))
