# cython: language_level=3
"""The address of an article. Compiled, since `urllib.parse.quote` would take longer than linking the name."""

import cython

_UNESCAPED = cython.declare(bytes, bytes(chr(code).isalnum() or chr(code) in "-_.~/:@!$'()*,;" for code in range(128)))
_DIGITS = cython.declare(bytes, b"0123456789ABCDEF")


def article_url(base: str, title: str) -> str:
    """Escaped as MediaWiki does it."""
    encoded: bytes = title.encode("utf-8", "replace")
    escaped: bytearray = bytearray(3 * len(encoded))
    size: cython.Py_ssize_t = 0
    code: cython.uchar
    for code in encoded:
        if code == ord(" ") or (code < 128 and _UNESCAPED[code]):
            escaped[size] = ord("_") if code == ord(" ") else code
            size += 1
        else:
            escaped[size], escaped[size + 1], escaped[size + 2] = ord("%"), _DIGITS[code >> 4], _DIGITS[code & 15]
            size += 3
    return base + escaped[:size].decode("ascii")
