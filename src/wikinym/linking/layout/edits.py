# cython: language_level=3
"""The replacements that one pass makes in a text. They are also its map of offsets, in both directions."""

import cython
from cython.cimports.wikinym.linking.layout.edits import AFTER, BEFORE, Edit
from cython.cimports.wikinym.text.memory import Buffer

# No name or sentence reaches over a blank line.
BOUND = "\n\n"


class Edits:
    def __init__(self, text: str) -> None:
        self.text, self.memory = text, Buffer()
        self.pieces: list[str] = []
        self.done = self.growth = self.count = 0

    def replace(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, replacement: str) -> cython.int:
        """Replacements are made from left to right, and do not overlap."""
        if not self.done <= start <= end <= len(self.text):
            raise IndexError(f"The edit {start}-{end} is out of order.")
        if start > self.done:
            self.pieces.append(self.text[self.done : start])
        self.pieces.append(replacement)
        self.done = end
        if len(replacement) == end - start:  # no offset moves
            return 0
        self.items = cython.cast(cython.pointer[Edit], self.memory.reserve((self.count + 1) * cython.sizeof(Edit)))
        edit: cython.pointer[Edit] = self.items + self.count
        edit.start[BEFORE], edit.end[BEFORE], edit.start[AFTER] = start, end, start + self.growth
        self.growth += len(replacement) - (end - start)
        edit.end[AFTER] = end + self.growth
        self.count += 1
        return 0

    def apply(self) -> str:
        """The new text. From then on only the map is kept."""
        self.pieces.append(self.text[self.done :])
        text = "".join(self.pieces)
        self.text, self.pieces = "", []
        return text

    def moved(self, offset: cython.Py_ssize_t, is_end: cython.bint, side: cython.int) -> cython.Py_ssize_t:
        """Where the start or end of a span on this side lies on the other. It takes in all of a replacement or none."""
        character: cython.Py_ssize_t = offset - is_end
        low: cython.Py_ssize_t = 0
        high: cython.Py_ssize_t = self.count
        while low < high:
            middle: cython.Py_ssize_t = (low + high) // 2
            if self.items[middle].start[side] <= character:
                low = middle + 1
            else:
                high = middle
        if low == 0:
            return offset
        edit: cython.pointer[Edit] = self.items + low - 1
        if character < edit.end[side]:
            return edit.end[1 - side] if is_end else edit.start[1 - side]
        return offset - edit.end[side] + edit.end[1 - side]
