"""What Word and Excel files share: each is a zip archive of XML."""

import contextlib
import io
import warnings
import zipfile
from collections.abc import Iterator

from wikinym.errors import WikinymError
from wikinym.files.signatures import OFFICE_CONTAINER, binary_kind
from wikinym.text.allowance import Overdrawn, claim

MAX_UNPACKED_BYTES = 200_000_000
MAX_MEMBERS = 10_000
# Real documents shrink 5 to 50 times. Only a large member is held to this.
MAX_RATIO, _LARGE_MEMBER_BYTES = 200, 5_000_000
# What a parsed tree takes for each byte of XML.
_MEMORY_PER_XML_BYTE = 10


@contextlib.contextmanager
def opened_archive(data: bytes, kind: str, most_xml_bytes: int = MAX_UNPACKED_BYTES) -> Iterator[io.BytesIO]:
    """The content as a file, if it is within the limits. A library's failure to read it becomes a message."""
    if data.startswith(OFFICE_CONTAINER) and "EncryptedPackage".encode("utf-16-le") in data:
        raise WikinymError(f"it is {kind} that is encrypted. Save it without a password.")
    if not data.startswith(b"PK"):
        raise WikinymError(f"it is {binary_kind(data) or 'damaged or another kind of file'}, and not {kind}.")
    try:
        _check_sizes(data, most_xml_bytes)
        # The libraries warn of what they could not write back.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield io.BytesIO(data)
    except (WikinymError, Overdrawn, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib, the XML parser and the library each have errors of their own.
        raise WikinymError(f"it is damaged, cut short or not {kind} ({str(error)[:200]}).") from error


def _check_sizes(data: bytes, most_xml_bytes: int) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        if len(members) > MAX_MEMBERS:
            raise WikinymError(f"it holds more than the limit of {MAX_MEMBERS:,} files.")
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise WikinymError(f"it unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")
        if sum(member.file_size for member in members if member.filename.endswith(".xml")) > most_xml_bytes:
            raise WikinymError(f"it unpacks to over the limit of {most_xml_bytes // 10**6} MB of XML.")
        for member in members:
            is_xml = member.filename.endswith(".xml")
            if is_xml and member.file_size > max(_LARGE_MEMBER_BYTES, MAX_RATIO * member.compress_size):
                raise WikinymError(f"its {member.filename} unpacks to over the limit of {MAX_RATIO} times its size.")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("Office does not use its compression")
            claim(member.file_size * (_MEMORY_PER_XML_BYTE if is_xml else 1))
            # A member may be larger than it says. Read in steps, it fails its checksum before it fills the memory.
            with archive.open(member) as file:
                while file.read(2**20):
                    pass
