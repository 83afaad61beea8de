"""One request to an endpoint, from its guards to the last byte of its reply."""

import asyncio
from functools import partial

from wikinym.errors import WikinymError
from wikinym.serving.endpoints import KB_PREFIX, Content, Endpoint, refusal
from wikinym.serving.guards import check_host, check_site
from wikinym.serving.messages import HungUp, Request
from wikinym.serving.scheduling import Scheduler, Share, Work
from wikinym.serving.service import Service
from wikinym.text.allowance import Allowance


class Exchanges:
    def __init__(self, service: Service) -> None:
        self._service, self._scheduler = service, Scheduler(service.limits)

    async def answer(self, endpoint: Endpoint, request: Request) -> None:
        with Share(self._scheduler.unsent) as unsent:
            try:
                content = await self._content(endpoint, request)
                unsent.grow_to(len(content.data))
            except WikinymError as error:
                content = refusal(error, as_text=endpoint.is_spotlight)
            await request.reply(content)

    async def _content(self, endpoint: Endpoint, request: Request) -> Content:
        check_host(request, self._service.host_names)
        check_site(request, self._service.origins)
        if endpoint.body_type is bytes and request.header(b"content-type").lower().startswith("multipart/form-data"):
            # The form's own lines would be taken for a part of the file.
            raise WikinymError("Send the file itself as the body, and not in a form. With curl: --data-binary @FILE")
        with Share(self._scheduler.queue) as queued:
            body = await request.read_body(self._service.limits.max_body, queued)
            work, size = partial(self._work, endpoint, request, body), len(request.query) + len(body)
            return self._scheduler.run_at_once(work, size) or await self._run_while_awaited(work, size, request)

    async def _run_while_awaited(self, work: Work, size: int, request: Request) -> Content:
        job, hang_up = asyncio.create_task(self._scheduler.run(work, size)), asyncio.create_task(request.hang_up())
        try:
            await asyncio.wait([job, hang_up], return_when=asyncio.FIRST_COMPLETED)
            # Work that is under way holds its memory until it has noticed.
            if job.cancel():
                await asyncio.wait([job])
                raise HungUp
            return job.result()
        finally:
            hang_up.cancel()
            # A failed task and this frame would refer to each other, and keep the body until the collector runs.
            del job

    def _work(self, endpoint: Endpoint, request: Request, body: bytes, allowance: Allowance) -> Content:
        kb = request.path.split("/")[1] if endpoint.path.startswith(KB_PREFIX) else None
        try:
            return endpoint.respond(self._service, kb, request.query, body, request.header(b"accept"), allowance)
        except WikinymError as error:
            return refusal(error, as_text=endpoint.is_spotlight)
