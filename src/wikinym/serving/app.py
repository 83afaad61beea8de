"""The web application: the endpoints and the page, behind the guards."""

from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

import msgspec
from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route

from wikinym.formats import html
from wikinym.serving import browsing, gerbil, linking, openapi, spotlight, uploads
from wikinym.serving.endpoints import JSON, Refusal
from wikinym.serving.exchanges import REPLY_HEADERS, Handler, refusal
from wikinym.serving.guards import check_host
from wikinym.serving.scheduling import Scheduler
from wikinym.serving.service import Service

_ENDPOINTS = [*linking.ENDPOINTS, *uploads.ENDPOINTS, *browsing.ENDPOINTS, *gerbil.ENDPOINTS, *spotlight.ENDPOINTS]

_PAGE_FOLDER = Path(__file__).with_name("page")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_PAGE_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types rendering"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}


def create_app(service: Service) -> FastAPI:
    # FastAPI's own schemas need pydantic models, and its documentation pages load scripts from a CDN.
    app = FastAPI(openapi_url=None, redirect_slashes=False, exception_handlers={HTTPException: _no_such_endpoint})
    scheduler = Scheduler(service.limits)
    for endpoint in _ENDPOINTS:
        app.routes.append(Route(endpoint.path, Handler(endpoint, service, scheduler), methods=[endpoint.method]))
    files = {f"/{path.name}": (path.read_bytes(), _MEDIA_TYPES[path.suffix]) for path in _page_files()}
    files["/"] = files.pop("/index.html")[0].replace(b"<!-- legend -->", html.LEGEND.encode()), "text/html"
    files["/mentions.css"] = html.STYLE.encode(), "text/css"
    files["/openapi.json"] = msgspec.json.encode(openapi.describe(_ENDPOINTS)), JSON
    for path, (data, media_type) in files.items():
        app.add_route(path, _file_handler(data, media_type, service), ["GET"])
    if service.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=service.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            allow_private_network=True,
            expose_headers=["Content-Disposition", "Retry-After"],
        )
    return app


def _page_files() -> list[Path]:
    return [path for path in _PAGE_FOLDER.iterdir() if path.suffix in _MEDIA_TYPES]


def _file_handler(data: bytes, media_type: str, service: Service) -> Callable[[Request], Awaitable[Response]]:
    async def handle(request: Request) -> Response:
        try:
            check_host(request, service.host_names)
        except Refusal as error:
            return _refuse(error, {})
        return Response(data, headers=_PAGE_HEADERS, media_type=media_type)

    return handle


async def _no_such_endpoint(request: Request, error: HTTPException) -> Response:
    headers = error.headers or {}
    advice = f"Use {headers['Allow']}." if "Allow" in headers else "The endpoints are listed in /openapi.json."
    message = f"There is no {request.method} {request.scope['path']}. {advice}"
    return _refuse(Refusal(error.status_code, message), headers)


def _refuse(error: Refusal, headers: Mapping[str, str]) -> Response:
    content = refusal(error)
    return Response(content.data, content.status, {**REPLY_HEADERS, **headers}, content.media_type)
