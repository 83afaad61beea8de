"""A request as it comes in, and a reply as it goes out, over ASGI."""

from starlette.types import Receive, Scope, Send

from wikinym.serving.endpoints import RETRY_SECONDS, Content, Refusal
from wikinym.serving.scheduling import Share

Headers = list[tuple[bytes, bytes]]

# A reply repeats the caller's text, and a browser may be led to open it.
REPLY_HEADERS = [
    (b"content-security-policy", b"default-src 'none'; style-src 'unsafe-inline'; sandbox"),
    (b"x-content-type-options", b"nosniff"),
]
# A reply is sent in pieces, so that it counts as unsent until the client has read it.
_PIECE = 2**18


class HungUp(Exception):
    """The client has gone."""


class Request:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.method: str = scope["method"]
        self.path: str = scope["path"]
        self.query: bytes = scope["query_string"]
        self._headers: dict[bytes, bytes] = dict(scope["headers"])
        self._receive, self._send = receive, send
        self._has_more_body = True

    def header(self, name: bytes) -> str:
        """Empty if there is none."""
        return self._headers.get(name, b"").decode("latin-1")

    async def read_body(self, limit: int, share: Share) -> bytes:
        """A body that declares its length is refused unread, and a chunked one as soon as it passes the limit.

        Only bytes that have come take room in the queue, so a client cannot fill it with promises.
        """
        declared = int(self.header(b"content-length") or 0)
        if declared > limit:
            raise _too_large(limit)
        share.check(declared)
        body = bytearray()
        while self._has_more_body:
            body += await self._next_chunk()
            if len(body) > limit:
                raise _too_large(limit)
            share.grow_to(len(self.query) + len(body))
        return bytes(body)

    async def hang_up(self) -> None:
        """Returns when the client has gone. The body must have been read."""
        await self._receive()

    async def reply(self, content: Content, headers: Headers = REPLY_HEADERS) -> None:
        data, send = content.data, self._send
        await send({"type": "http.response.start", "status": content.status, "headers": _headers(content) + headers})
        if len(data) <= _PIECE and not self._has_more_body:
            await send({"type": "http.response.body", "body": data})
            return
        for start in range(0, len(data), _PIECE):
            await send({"type": "http.response.body", "body": data[start : start + _PIECE], "more_body": True})
        # Closing on a client that is still sending would reset the connection, and it would never see the refusal.
        while self._has_more_body:
            await self._next_chunk()
        await send({"type": "http.response.body"})

    async def _next_chunk(self) -> bytes:
        message = await self._receive()
        if message["type"] == "http.disconnect":
            raise HungUp
        self._has_more_body = message.get("more_body", False)
        return message.get("body", b"")


def _headers(content: Content) -> Headers:
    media_type = content.media_type + ("; charset=utf-8" if content.media_type.startswith("text/") else "")
    headers = [(b"content-length", b"%d" % len(content.data)), (b"content-type", media_type.encode())]
    if content.file_name:
        headers.append((b"content-disposition", f'attachment; filename="{content.file_name}"'.encode()))
    if content.status == 503:
        headers.append((b"retry-after", b"%d" % RETRY_SECONDS))
    return headers


def _too_large(limit: int) -> Refusal:
    return Refusal(413, f"The body is over the limit of {limit:,} bytes. Send less at a time, or raise --max-body.")
