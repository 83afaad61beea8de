"""One request to an endpoint, from its guards to the last byte of its reply. It speaks ASGI."""

import asyncio
from contextlib import suppress
from functools import partial

import msgspec
from fastapi import Request
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from wikinym.errors import WikinymError
from wikinym.serving.endpoints import JSON, RETRY_SECONDS, Content, Endpoint, Failure, Refusal
from wikinym.serving.guards import Upload, check_host, check_site
from wikinym.serving.scheduling import Scheduler, Share
from wikinym.serving.service import Service
from wikinym.text.allowance import Allowance

# A reply repeats the caller's text, and a browser may be led to open it.
REPLY_HEADERS = {
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
    "x-content-type-options": "nosniff",
}
_RAW_HEADERS = [(name.encode(), value.encode()) for name, value in REPLY_HEADERS.items()]
_MAX_MESSAGE = 600
# A reply is sent in pieces, so that it counts as unsent until the client has read it.
_PIECE = 2**18


class Handler:
    def __init__(self, endpoint: Endpoint, service: Service, scheduler: Scheduler) -> None:
        self._endpoint, self._service, self._scheduler = endpoint, service, scheduler

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        upload = Upload(request)
        with suppress(ClientDisconnect), Share(self._scheduler.unsent) as unsent:
            try:
                content = await self._answer(request, upload)
                unsent.grow_to(len(content.data))
            except WikinymError as error:
                content = self._refusal(error)
            await _send(content, upload, send)

    async def _answer(self, request: Request, upload: Upload) -> Content:
        service, scheduler = self._service, self._scheduler
        check_host(request, service.host_names)
        check_site(request, service.origins)
        with Share(scheduler.queue) as queued:
            body = await upload.read(service.limits.max_body, queued)
            size = len(request.scope["query_string"]) + len(body)
            queued.grow_to(size)
            work = partial(self._work, request, body)
            if content := scheduler.run_at_once(work, size):
                return content
            job = asyncio.create_task(scheduler.run(work, size))
            watch = asyncio.create_task(_cancel_on_hang_up(job, request))
            try:
                return await job
            except asyncio.CancelledError:
                if watch.done():
                    raise ClientDisconnect from None
                raise
            finally:
                watch.cancel()
                # A failed task and this frame would refer to each other, and keep the body until the collector runs.
                del job, watch

    def _work(self, request: Request, body: bytes, allowance: Allowance) -> Content:
        kb, query, accept = request.path_params.get("kb"), request.scope["query_string"], request.headers.get("accept")
        try:
            return self._endpoint.respond(self._service, kb, query, body, accept or "", allowance)
        except WikinymError as error:
            return self._refusal(error)

    def _refusal(self, error: WikinymError) -> Content:
        return refusal(error, as_text=self._endpoint.is_spotlight)


def refusal(error: WikinymError, *, as_text: bool = False) -> Content:
    status, message = error.status if isinstance(error, Refusal) else 400, str(error)[:_MAX_MESSAGE]
    if as_text:
        return Content(message.encode(), "text/plain", status=status)
    return Content(msgspec.json.encode(Failure(message)), JSON, status=status)


async def _cancel_on_hang_up(job: asyncio.Task[Content], request: Request) -> None:
    await request.receive()
    job.cancel()


async def _send(content: Content, upload: Upload, send: Send) -> None:
    data, media_type = content.data, content.media_type
    if media_type.startswith("text/"):
        media_type += "; charset=utf-8"
    headers = [(b"content-length", b"%d" % len(data)), (b"content-type", media_type.encode()), *_RAW_HEADERS]
    if content.file_name:
        headers.append((b"content-disposition", f'attachment; filename="{content.file_name}"'.encode()))
    if content.status == 503:
        headers.append((b"retry-after", b"%d" % RETRY_SECONDS))
    await send({"type": "http.response.start", "status": content.status, "headers": headers})
    if len(data) <= _PIECE and upload.has_ended:
        await send({"type": "http.response.body", "body": data})
        return
    for start in range(0, len(data), _PIECE):
        await send({"type": "http.response.body", "body": data[start : start + _PIECE], "more_body": True})
    # Closing on a client that is still sending would reset the connection, and it would never see the refusal.
    await upload.skip_rest()
    await send({"type": "http.response.body"})
