# cython: language_level=3
"""The templates that a page calls, and the wikitext that they stand for."""

import cython
from cython.cimports.wikinym.wikitext.arguments import split_arguments
from cython.cimports.wikinym.wikitext.calls import wikitext_of
from cython.cimports.wikinym.wikitext.codes import FIRST_NODE
from cython.cimports.wikinym.wikitext.rulebook import Rulebook, Template
from cython.cimports.wikinym.wikitext.structure import Structure
from cython.cimports.wikinym.wikitext.transclusion import Transcluder

# How many characters templates may expand to, for each one in the page, and on top of that.
_EXPANSION_FACTOR = 4
_EXPANSION_BASE = 20_000
# The same for the work of expanding Template pages, most of which leaves no characters.
_WORK_FACTOR = 50
_WORK_BASE = 2_000_000
# A longer call is that of a box or a table.
_LONGEST_CALL = cython.declare(cython.Py_ssize_t, 2_000)


@cython.final
@cython.cclass
class Templates:
    def __init__(self, rulebook: Rulebook, structure: Structure) -> None:
        self.source = structure.source
        self.structure = structure
        self.titles = rulebook.titles
        self.rulebook = rulebook
        self.transcluder = Transcluder(rulebook)

    def start_page(self, title: str) -> cython.int:
        """Call this when the source holds the page and nothing else."""
        length: cython.Py_ssize_t = self.source.length
        self.allowance = _EXPANSION_FACTOR * length + _EXPANSION_BASE
        self.work_allowance = _WORK_FACTOR * length + _WORK_BASE
        self.title = title
        self.title_span = (length, length + len(title))
        self.base_title_span = (length, length + len(title.partition(" (")[0] if title.endswith(")") else title))
        return self.source.add_text(title)

    def identify(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> Template:
        """The template that the construct from `start` to `end` calls."""
        start = self.source.skip_blanks(start + 2, end - 2)
        position: cython.Py_ssize_t = start
        while position < end - 2 and self.source.chars[position] not in "|:":
            if self.source.chars[position] >= FIRST_NODE:
                break
            position += 1
        pipe: cython.Py_ssize_t = self.source.find("|", position, end - 2)
        if self.source.chars[position] == ":":
            function: Template = self.rulebook.named(self.source.text(start, position + 1))
            if function.magic_word == "#invoke:" and pipe < end - 2:
                written = self.source.plain_text(start, self.source.find("|", pipe + 1, end - 2))
                return self.rulebook.named(written) if written else function
            if function.is_function:
                return function
        return self.rulebook.named(self.source.plain_text(start, pipe) or "")

    def arguments(
        self, template: Template, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> dict[object, tuple[int, int]]:
        separator: cython.Py_UCS4 = ":" if template.is_function and not template.is_module else "|"
        first: cython.Py_ssize_t = self.source.find(separator, start + 2, end - 2)
        if template.is_module:
            first = self.source.find("|", first + 1, end - 2)
        return split_arguments(self.source, first, end - 2)

    def expand(
        self, template: Template, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> list[tuple[int, int]] | None:
        """Add what a template stands for to the end of the source, and return the arguments that it left out.

        None if its pattern does not fit, or if the page has used up its `allowance`. A pattern may repeat an
        argument, so without one a few nested templates could fill the memory.
        """
        if self.allowance <= 0:
            return None
        expansion: cython.Py_ssize_t = self.source.length
        arguments = self.arguments(template, start, end)
        arguments["#title"], arguments["#base"] = self.title_span, self.base_title_span
        used: set[object] = set()
        fits: cython.bint = template.pattern.write(self.source, template.stem, arguments, used)
        self.allowance -= max(end - start, self.source.length - expansion)
        if not fits or self.allowance < 0:
            self.source.length = expansion
            return None
        self.structure.mark(expansion, self.source.length)
        return [span for key, span in arguments.items() if key not in used]

    def transclude(self, template: Template, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
        """Add the words that a template's own page gives to the end of the source. False if it gives none."""
        if self.allowance <= 0 or self.work_allowance <= 0 or end - start > _LONGEST_CALL:
            return False
        words = self.transcluder.expand(template, wikitext_of(self.source, start, end), self.title)
        self.work_allowance -= self.transcluder.work
        if words is None or len(words) > self.allowance:
            return False
        self.allowance -= len(words)
        expansion: cython.Py_ssize_t = self.source.length
        self.source.add_text(words)
        self.structure.mark(expansion, self.source.length)
        return True
