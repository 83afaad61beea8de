# cython: language_level=3
"""The tokeniser for the rows of an INSERT statement."""

import cython

_INCOMPLETE = cython.declare(cython.Py_ssize_t, -1)
_QUOTE = cython.declare(cython.uchar, ord("'"))
_BACKSLASH = cython.declare(cython.uchar, ord("\\"))
_COMMA = cython.declare(cython.uchar, ord(","))
_SEMICOLON = cython.declare(cython.uchar, ord(";"))
_OPEN = cython.declare(cython.uchar, ord("("))
_CLOSE = cython.declare(cython.uchar, ord(")"))
_SPACE = cython.declare(cython.uchar, ord(" "))
_UNESCAPED = cython.declare(bytes, bytes.maketrans(b"0bnrtZ", b"\0\b\n\r\t\x1a"))
# For each byte, its value as a hexadecimal digit, or 255.
_HEX = cython.declare(bytes, bytes(int(chr(c), 16) if c in b"0123456789abcdefABCDEF" else 255 for c in range(256)))


@cython.final
@cython.cclass
class RowScanner:
    """Collects the wanted values of the rows in one piece of text, row after row, in the layout of an Arrow array.

    Strings lose their quotes and escapes, numbers stay as they are written, and NULL is an empty value.
    """

    values = cython.declare(bytearray, visibility="readonly")
    offsets = cython.declare(bytearray, visibility="readonly")
    count = cython.declare(cython.Py_ssize_t, visibility="readonly")
    _text = cython.declare(cython.const[cython.uchar][::1])
    _size: cython.Py_ssize_t
    _wanted = cython.declare(cython.const[cython.uchar][::1])
    _values: cython.uchar[::1]
    _offsets: cython.int[::1]
    _length: cython.Py_ssize_t

    def __init__(self, text: bytes, wanted: bytes) -> None:
        """`wanted` has a byte for each column of the table, which is 0 if the column is not kept."""
        self._text = text
        self._size = len(text)
        self._wanted = wanted
        self.values = bytearray(len(text) + 1)
        # A value takes up at least two bytes of text, with its comma.
        self.offsets = bytearray(4 * (len(text) // 2 + 2))
        self._values = self.values
        self._offsets = memoryview(self.offsets).cast("i")

    def scan(self, position: cython.Py_ssize_t) -> tuple[int, bool]:
        """Read whole rows. Gives where to go on, and whether the statement has ended. Raises ValueError."""
        end: cython.Py_ssize_t
        count: cython.Py_ssize_t
        while True:
            count = self.count
            end = self._row(position)
            if end == _INCOMPLETE:
                self.count = count
                self._length = self._offsets[count]
                return position, False
            if self._text[end] == _SEMICOLON:
                return end + 1, True
            if self._text[end] != _COMMA:
                raise self._error("a row is followed by neither a comma nor a semicolon", position)
            position = end + 1

    @cython.cfunc
    @cython.exceptval(-2)
    def _row(self, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Gives the position of the character that follows the row."""
        column: cython.Py_ssize_t
        before: cython.Py_ssize_t
        position: cython.Py_ssize_t = self._skip_space(start)
        if position == _INCOMPLETE:
            return _INCOMPLETE
        for column in range(self._wanted.shape[0]):
            if self._text[position] != (_COMMA if column else _OPEN):
                raise self._error(f"a row does not have {self._wanted.shape[0]} values", start)
            before = self._length
            position = self._value(position + 1)
            if position == _INCOMPLETE:
                return _INCOMPLETE
            if self._wanted[column]:
                self.count += 1
                self._offsets[self.count] = self._length
            else:
                self._length = before
        if self._text[position] != _CLOSE:
            raise self._error(f"a row does not have {self._wanted.shape[0]} values", start)
        return self._skip_space(position + 1)

    @cython.cfunc
    @cython.exceptval(-2)
    def _value(self, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Gives the position of the character that follows the value."""
        character: cython.uchar
        start = self._skip_space(start)
        if start == _INCOMPLETE:
            return _INCOMPLETE
        position: cython.Py_ssize_t
        for position in range(start, self._size):
            character = self._text[position]
            # What stands before a quote is a character set, such as _binary.
            if character == _QUOTE:
                return self._string(position + 1)
            if character in (_COMMA, _CLOSE):
                if position == start:
                    raise self._error("a value is missing", start)
                self._bare_value(start, position)
                return position
        return _INCOMPLETE

    @cython.cfunc
    def _bare_value(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.void:
        position: cython.Py_ssize_t
        while self._text[end - 1] <= _SPACE:
            end -= 1
        if end - start == 4 and self._text[start] | 32 == ord("n") and self._text[end - 1] | 32 == ord("l"):
            return
        if end - start > 2 and self._text[start] == ord("0") and self._text[start + 1] == ord("x"):
            for position in range(start + 2, end - 1, 2):
                self._append(_HEX[self._text[position]] << 4 | _HEX[self._text[position + 1]])
            return
        for position in range(start, end):
            self._append(self._text[position])

    @cython.cfunc
    def _string(self, position: cython.Py_ssize_t) -> cython.Py_ssize_t:
        character: cython.uchar
        while position + 1 < self._size:
            character = self._text[position]
            position += 1
            if character == _BACKSLASH:
                character = _UNESCAPED[self._text[position]]
                position += 1
            elif character == _QUOTE:
                if self._text[position] != _QUOTE:
                    return self._skip_space(position)
                position += 1
            self._append(character)
        return _INCOMPLETE

    @cython.cfunc
    @cython.inline
    def _append(self, character: cython.uchar) -> cython.void:
        self._values[self._length] = character
        self._length += 1

    @cython.cfunc
    @cython.inline
    def _skip_space(self, position: cython.Py_ssize_t) -> cython.Py_ssize_t:
        while position < self._size:
            if self._text[position] > _SPACE:
                return position
            position += 1
        return _INCOMPLETE

    def _error(self, problem: str, position: int) -> ValueError:
        excerpt = bytes(self._text)[position : position + 60].strip()
        return ValueError(f"{problem}, at {excerpt.decode(errors='replace')!r}")
