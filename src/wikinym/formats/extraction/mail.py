"""A mail's text: its people and subject, its body, and any mail that it forwards. Other attachments are not read."""

import email.errors
import email.headerregistry
import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage
from typing import Any, cast

from wikinym.errors import WikinymError
from wikinym.formats.extraction.charsets import decode_as
from wikinym.formats.extraction.limits import limited
from wikinym.text.allowance import claim

MAX_DEPTH = 20
MAX_PARTS = 1000
# The library's time grows with the square of a header's length.
MAX_HEADER_CHARACTERS = 50_000
_SHOWN_HEADERS = ("From", "To", "Cc", "Subject")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_CUT_SHORT = (
    email.errors.StartBoundaryNotFoundDefect,
    email.errors.CloseBoundaryNotFoundDefect,
    email.errors.NoBoundaryInMultipartDefect,
    email.errors.InvalidBase64LengthDefect,
)
_MEMORY_PER_BYTE = 8


class _Headers(email.headerregistry.HeaderRegistry):
    def __call__(self, name: str, value: str) -> Any:
        if len(value) > MAX_HEADER_CHARACTERS:
            raise WikinymError(f"its header {name} is over the limit of {MAX_HEADER_CHARACTERS:,} characters.")
        # Addresses are only shown, so they are decoded as any text is, however badly they are formed.
        return super().__call__("Subject" if name.title() in _SHOWN_HEADERS else name, value)


class _Part(EmailMessage):
    """Stops the parser at the limits, before it has spent its time."""

    depth = 0
    whole: "_Part | None" = None
    count = 0

    def attach(self, part: Any) -> None:
        part.depth, part.whole = self.depth + 1, self if self.whole is None else self.whole
        part.whole.count += 1
        if part.depth > MAX_DEPTH or part.whole.count > MAX_PARTS:
            raise WikinymError(f"it is over the limit of {MAX_PARTS:,} parts, nested {MAX_DEPTH} deep.")
        super().attach(part)


_POLICY = email.policy.default.clone(header_factory=_Headers(), message_factory=_Part)


def read(data: bytes) -> str:
    claim(len(data) * _MEMORY_PER_BYTE)
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):  # an editor has saved it
        data = decode_as(data, "utf-16").encode()
    try:
        mail = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_POLICY)
        if not mail.keys():
            raise WikinymError("it is not a mail: it does not start with a header, such as From or Subject.")
        blocks = [block.replace("\r\n", "\n").strip("\n") for block in limited(_mail(mail))]
    except (RecursionError, ValueError, IndexError) as error:
        raise WikinymError(f"it is a mail with a damaged header ({error}).") from error
    return "\n\n".join(filter(str.strip, blocks))


def _mail(mail: EmailMessage) -> Iterator[str]:
    yield from (f"{name}: {value}" for name in _SHOWN_HEADERS for value in mail.get_all(name, []) if value.strip())
    yield from _body(mail)


def _body(part: EmailMessage) -> Iterator[str]:
    type = part.get_content_type()
    if type == "message/rfc822":
        yield from (block for inner in part.iter_parts() for block in _mail(cast(EmailMessage, inner)))
    elif type in _ENCRYPTED:
        raise WikinymError("it is a mail that is encrypted, or wrapped by S/MIME. Save its text from a mail program.")
    elif type in ("text/plain", "text/html") and not part.is_attachment():
        yield _text(part)
    elif part.get_content_maintype() == "multipart":
        _require_whole(part)
        parts = cast(list[EmailMessage], list(part.iter_parts()))
        if type == "multipart/alternative":
            yield _best_alternative(parts)
        else:
            yield from (block for inner in parts for block in _body(inner))


def _best_alternative(parts: list[EmailMessage]) -> str:
    """The plain text, which comes first, unless it only says that there is a richer one."""
    texts = ["\n\n".join(_body(part)) for part in parts]
    longest = max((len(text.split()) for text in texts), default=0)
    return next((text for text in texts if 2 * len(text.split()) >= longest), "")


def _text(part: EmailMessage) -> str:
    data = cast(bytes, part.get_payload(decode=True))
    _require_whole(part)
    try:
        # Mail that says ASCII or nothing is mostly UTF-8 today. Text in another encoding is hardly ever valid as that.
        text = data.decode() if not data.isascii() else decode_as(data, part.get_content_charset("ascii"))
    except UnicodeDecodeError:
        text = decode_as(data, part.get_content_charset("ascii"))
    except WikinymError:  # an unknown encoding does not matter for ASCII
        text = data.decode()
    if text.lstrip().startswith("-----BEGIN PGP MESSAGE-----"):
        raise WikinymError("it is a mail that is encrypted. Save its text from a mail program.")
    if part.get_content_subtype() == "html":
        return _visible(text)
    # Such a line was broken anywhere, even within a word, and a space marks the break.
    return re.sub(r" \r?\n(?:>+ ?)?", "", text) if str(part.get_param("delsp")).lower() == "yes" else text


def _require_whole(part: EmailMessage) -> None:
    if any(isinstance(defect, _CUT_SHORT) for defect in part.defects):
        raise WikinymError("it is a mail that is cut short or damaged.")


def _visible(page: str) -> str:
    from wikinym.formats import html

    # With single line breaks between its blocks, a name could run from one into the next.
    return "\n".join(document.text for document in html.read([page], "its HTML")).replace("\n", "\n\n")
