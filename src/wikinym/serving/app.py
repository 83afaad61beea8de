"""The web application: the endpoints and the page, behind the guards."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

import msgspec
from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from wikinym.errors import WikinymError
from wikinym.formats import html
from wikinym.serving import browsing, gerbil, linking, openapi, spotlight
from wikinym.serving.endpoints import JSON, Endpoint, Failure, Refusal
from wikinym.serving.guards import check_host, check_site, read_body
from wikinym.serving.service import Service

Handler = Callable[[Request], Awaitable[Response]]

_ENDPOINTS = [*linking.ENDPOINTS, *browsing.ENDPOINTS, *gerbil.ENDPOINTS, *spotlight.ENDPOINTS]
# A request up to this size is answered on the event loop, in about the time that handing it to a thread would add.
_SHORT_BYTES = 4096
# More than a worker can keep busy, so that a text of middling length need not wait for a few very long ones.
_THREADS = 8
_MAX_MESSAGE = 600

_PAGE_FOLDER = Path(__file__).with_name("page")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_PAGE_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types rendering"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
}
# A reply repeats the caller's text, and a browser may be led to open it.
_REPLY_HEADERS = {
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
    "x-content-type-options": "nosniff",
}


def create_app(service: Service) -> FastAPI:
    # FastAPI's own schemas need pydantic models, and its documentation pages load scripts from a CDN.
    app = FastAPI(openapi_url=None, redirect_slashes=False, exception_handlers={HTTPException: _no_such_endpoint})
    threads = ThreadPoolExecutor(_THREADS, "wikinym")
    for endpoint in _ENDPOINTS:
        app.add_route(endpoint.path, _endpoint_handler(endpoint, service, threads), [endpoint.method])
    files = {f"/{path.name}": (path.read_bytes(), _MEDIA_TYPES[path.suffix]) for path in _page_files()}
    files["/"] = files.pop("/index.html")
    files["/mentions.css"] = html.STYLE.encode(), "text/css"
    files["/openapi.json"] = msgspec.json.encode(openapi.describe(_ENDPOINTS)), JSON
    for path, (data, media_type) in files.items():
        app.add_route(path, _file_handler(data, media_type, service), ["GET"])
    return app


def _page_files() -> list[Path]:
    return [path for path in _PAGE_FOLDER.iterdir() if path.suffix in _MEDIA_TYPES]


def _endpoint_handler(endpoint: Endpoint, service: Service, threads: Executor) -> Handler:
    # Spotlight's replies are open to every site. A user's own entities are not for every site to read.
    is_open = endpoint.is_spotlight and not service.has_own_entities
    headers = _REPLY_HEADERS | ({"access-control-allow-origin": "*"} if is_open else {})

    async def handle(request: Request) -> Response:
        try:
            check_host(request, service.host_names)
            if not is_open:
                check_site(request)
            query = request.scope["query_string"]
            body = await read_body(request, service.max_body) if endpoint.method == "POST" else b""
            arguments = service, request.path_params.get("kb"), query, body, request.headers.get("accept", "")
            if len(query) + len(body) <= _SHORT_BYTES:
                content = endpoint.respond(*arguments)
            else:
                content = await asyncio.get_running_loop().run_in_executor(threads, endpoint.respond, *arguments)
        except WikinymError as error:
            return _refuse(error, headers, as_text=endpoint.is_spotlight)
        except ClientDisconnect:
            return Response(status_code=400)
        response = Response(content.data, headers=headers, media_type=content.media_type)
        if content.file_name:
            response.headers["content-disposition"] = f'attachment; filename="{content.file_name}"'
        return response

    return handle


def _file_handler(data: bytes, media_type: str, service: Service) -> Handler:
    async def handle(request: Request) -> Response:
        try:
            check_host(request, service.host_names)
        except Refusal as error:
            return _refuse(error, _REPLY_HEADERS)
        return Response(data, headers=_PAGE_HEADERS, media_type=media_type)

    return handle


async def _no_such_endpoint(request: Request, error: HTTPException) -> Response:
    headers = error.headers or {}
    advice = f"Use {headers['Allow']}." if "Allow" in headers else "The endpoints are listed in /openapi.json."
    message = f"There is no {request.method} {request.scope['path']}. {advice}"
    return _refuse(Refusal(error.status_code, message), {**_REPLY_HEADERS, **headers})


def _refuse(error: WikinymError, headers: dict[str, str], *, as_text: bool = False) -> Response:
    status, message = error.status if isinstance(error, Refusal) else 400, str(error)[:_MAX_MESSAGE]
    if as_text:
        return Response(message, status, headers, "text/plain")
    return Response(msgspec.json.encode(Failure(message)), status, headers, JSON)
