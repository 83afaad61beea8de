# cython: language_level=3
"""The patterns that stand for templates in a language file. docs/wikitext.md describes their syntax."""

import re

import cython
from cython.cimports.wikinym.wikitext.buffer import Buffer

_OPTIONAL_PART = re.compile(r"<(?!/?su[pb]>)([^<>]*)>")
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_CHOICE = re.compile(r"(?P<keys>[^:=?]+)(?P<mode>[:=?]?)(?P<rest>.*)", re.DOTALL)


@cython.final
@cython.cclass
class _Placeholder:
    keys: list[object]
    # Set for `{*, }`, which stands for all unnamed arguments.
    separator: str | None
    table: dict[str, str] | None
    must_be_in_table: cython.bint
    is_silent: cython.bint

    def __init__(self, text: str, tables: dict[str, dict[str, str]]) -> None:
        if text.startswith("*"):
            self.separator = text[1:]
            return
        choice = _CHOICE.fullmatch(text)
        if choice is None:
            raise ValueError(f"{{{text}}} names no argument")
        self.keys = [
            int(key) if key.removeprefix("-").isdecimal() else key for key in choice["keys"].lower().split("|")
        ]
        mode, rest = choice["mode"], choice["rest"]
        if mode == "?":
            self.is_silent = not rest
            self.table = dict.fromkeys(rest.split(","), "")
        elif mode:
            if rest not in tables:
                raise ValueError(f"[wikitext.words] has no table {rest!r}")
            self.table = tables[rest]
        self.must_be_in_table = mode in ("=", "?")

    @cython.cfunc
    def write(self, source: Buffer, name: str, arguments: dict[object, object], used: set[object]) -> cython.bint:
        """False if there is nothing to write."""
        if self.separator is not None:
            numbers = _numbers(arguments)
            for number in numbers:
                if number != numbers[0]:
                    source.add_text(self.separator)
                self._write_value(source, arguments[number])
            used.update(numbers)
            return bool(numbers)
        for key in self.keys:
            if key == 0:
                return self._write_word(source, name)
            if key == -1:
                key = max(_numbers(arguments), default=1)
            if key in arguments:
                used.add(key)
                return self.is_silent or self._write_value(source, arguments[key])
        return False

    @cython.cfunc
    def _write_value(self, source: Buffer, span: tuple[int, int]) -> cython.bint:
        if self.table is not None:
            word = source.plain_text(span[0], span[1])
            if word is not None:
                return self._write_word(source, word)
        source.add_copy(span[0], span[1])
        return not self.must_be_in_table

    @cython.cfunc
    def _write_word(self, source: Buffer, word: str) -> cython.bint:
        if self.table is not None and word in self.table:
            source.add_text(self.table[word])
            return True
        source.add_text(word)
        return not self.must_be_in_table


@cython.final
@cython.cclass
class Pattern:
    def __init__(self, text: str, tables: dict[str, dict[str, str]]) -> None:
        # Splitting leaves required parts and literal text at even places, optional parts and placeholders at odd ones.
        self.alternatives = [
            [
                [
                    _Placeholder(piece, tables) if place % 2 else piece
                    for place, piece in enumerate(_PLACEHOLDER.split(part))
                ]
                for part in _OPTIONAL_PART.split(alternative)
            ]
            for alternative in text.split(" || ")
        ]
        self.makes_links = "[[" in text

    def write(self, source: Buffer, name: str, arguments: dict[object, object], used: set[object]) -> cython.bint:
        """Add the first alternative that has all its arguments to `source`, and note which it `used`."""
        start: cython.Py_ssize_t = source.length
        parts: list[list[object]]
        for parts in self.alternatives:
            place: cython.Py_ssize_t
            for place in range(len(parts)):
                before: cython.Py_ssize_t = source.length
                if not _write_part(parts[place], source, name, arguments, used):
                    source.length = before
                    if place % 2 == 0:
                        break
            else:
                return True
            source.length = start
            used.clear()
        return False


@cython.cfunc
def _write_part(
    pieces: list[object], source: Buffer, name: str, arguments: dict[object, object], used: set[object]
) -> cython.bint:
    for piece in pieces:
        if isinstance(piece, str):
            source.add_text(piece)
        elif not cython.cast(_Placeholder, piece).write(source, name, arguments, used):
            return False
    return True


@cython.cfunc
def _numbers(arguments: dict[object, object]) -> list[int]:
    return sorted([key for key in arguments if isinstance(key, int)])
