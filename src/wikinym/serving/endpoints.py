"""An endpoint is a plain function. Its annotations decode the request and also make its OpenAPI schema."""

import codecs
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple, get_type_hints
from urllib.parse import parse_qsl

import msgspec
from msgspec import Meta

from wikinym.errors import WikinymError
from wikinym.serving.calls import Call
from wikinym.serving.service import AUTO, Service
from wikinym.text.allowance import Allowance

JSON, FILE = "application/json", "application/octet-stream"
RETRY_SECONDS = 2
# A path that starts so has the name of a knowledge base as its first part.
KB_PREFIX = "/{kb}"
_MAX_MESSAGE = 600
_MAX_PARAMETERS = 100
# The memory for each byte of a request: its text at up to four bytes a character, and the copies in the reply.
_GROWTH = 12

KnowledgeBaseName = Annotated[
    str, Meta(description="The name of a knowledge base, or `auto` to choose one for each text. Default: the first.")
]


class Query(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    kb: KnowledgeBaseName | None = None


class Content(NamedTuple):
    """A reply that is already encoded. With a `file_name`, a browser saves it."""

    data: bytes
    media_type: str
    file_name: str | None = None
    status: int = 200


class Failure(msgspec.Struct):
    error: str


class Refusal(WikinymError):
    """Bad input that calls for another status than 400."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def refusal(error: WikinymError, *, as_text: bool = False) -> Content:
    status, message = error.status if isinstance(error, Refusal) else 400, str(error)[:_MAX_MESSAGE]
    if as_text:
        return Content(message.encode(), "text/plain", status=status)
    return Content(msgspec.json.encode(Failure(message)), JSON, status=status)


class Endpoint:
    """`answer` takes a `Call`, a struct named `query` and, if it needs one, a struct, a str or bytes named `body`.

    It returns a struct, to be sent as JSON, or `Content` of one of `media_types`.
    """

    def __init__(
        self,
        method: str,
        path: str,
        answer: Callable[..., Any],
        *,
        media_types: Sequence[str] = (),
        is_spotlight: bool = False,
    ) -> None:
        """Spotlight's protocol takes the query as a form too, and has errors in plain text."""
        self.method, self.path, self.answer = method, path, answer
        self.media_types, self.is_spotlight = media_types, is_spotlight
        hints = get_type_hints(answer)
        self.query_type, self.body_type, self.reply_type = hints["query"], hints.get("body"), hints["return"]

    def respond(
        self, service: Service, kb: str | None, query: bytes, body: bytes, accept: str, allowance: Allowance
    ) -> Content:
        allowance.claim(_GROWTH * (len(query) + len(body)))
        parameters = self._parameters(query + b"&" + body if self.is_spotlight else query)
        name = kb or parameters.kb
        call = Call(service, service.choose(name), accept, allowance, chooses=name == AUTO)
        reply = self.answer(call, parameters, self._body(body)) if self.body_type else self.answer(call, parameters)
        content = reply if isinstance(reply, Content) else Content(msgspec.json.encode(reply), JSON)
        if len(content.data) > service.limits.max_reply:
            raise Refusal(
                413,
                f"The reply would have {len(content.data):,} bytes, and the limit is {service.limits.max_reply:,}. "
                "Send less text at a time, ask for fewer candidates, or raise --memory.",
            )
        return content

    def _parameters(self, encoded: bytes) -> Any:
        try:
            pairs = parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MAX_PARAMETERS)
            return msgspec.convert(dict(pairs), self.query_type, strict=False)
        except UnicodeDecodeError as error:
            raise WikinymError("The parameters are not UTF-8.") from error
        except (msgspec.ValidationError, ValueError) as error:
            raise WikinymError(f"Bad parameters: {error}. The query takes {_fields(self.query_type)}.") from error

    def _body(self, body: bytes) -> Any:
        if self.body_type is bytes:
            return body
        body = body.removeprefix(codecs.BOM_UTF8)
        try:
            return body.decode() if self.body_type is str else msgspec.json.decode(body, type=self.body_type)
        except UnicodeDecodeError as error:
            raise WikinymError("The body is not UTF-8.") from error
        except msgspec.ValidationError as error:
            raise WikinymError(f"Bad request: {error}. The body takes {_fields(self.body_type)}.") from error
        except msgspec.DecodeError as error:
            raise WikinymError(
                f"The body must be JSON in UTF-8, with no lone surrogate. {error}. It takes {_fields(self.body_type)}."
            ) from error


def _fields(struct: Any) -> str:
    """The required ones first."""
    fields = sorted(msgspec.structs.fields(struct), key=lambda field: not field.required)
    return ", ".join(f"`{field.name}`" for field in fields)
