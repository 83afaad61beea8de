"""gzip, bzip2, xz and Zstandard. In reading, a file's first bytes tell which; in writing, its name does."""

import importlib
import re
import sys
from pathlib import Path
from typing import BinaryIO

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
# The module for each suffix.
SUFFIXES = {".gz": "gzip", ".bz2": "bz2", ".bzip2": "bz2", ".xz": "lzma", ".zst": _ZSTD, ".zstd": _ZSTD}
SUFFIX_PATTERN = f"(?:{'|'.join(map(re.escape, SUFFIXES))})?"
SIGNATURE_BYTES = 10
# A text may start with "BZh" too, so the marker of the first block or of the end must follow, as far as the file goes.
_SIGNATURES = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P\x90|(?s:.{0,5})\Z))|(?P<xz>\xfd7zXZ)"
    rb"|(?P<zst>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
)


def compression_of_start(start: bytes) -> str:
    """A suffix such as `.gz`, or nothing for content that is not compressed."""
    match = _SIGNATURES.match(start)
    return f".{match.lastgroup}" if match else ""


def compression_of(path: Path) -> str:
    with path.open("rb") as file:
        return compression_of_start(file.read(SIGNATURE_BYTES))


def decompressing(file: BinaryIO, compression: str) -> BinaryIO:
    return importlib.import_module(SUFFIXES[compression]).open(file, "rb")


def compress(data: bytes, compression: str) -> bytes:
    """One complete stream for a suffix such as `.gz`. Such streams, joined, are a valid file."""
    if not compression:
        return data
    # Without a time stamp, equal data gives equal files.
    options = {"mtime": 0, "compresslevel": 4} if compression == ".gz" else {}
    return importlib.import_module(SUFFIXES[compression]).compress(data, **options)
