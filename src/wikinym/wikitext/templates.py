# cython: language_level=3
"""What each template is for, by the rules of the language, and the wikitext that it stands for."""

import re

import cython
from cython.cimports.wikinym.wikitext.arguments import split_arguments
from cython.cimports.wikinym.wikitext.codes import (
    ARTICLE,
    DISAMBIGUATION,
    FIRST_NODE,
    HATNOTE,
    INFOBOX,
    SILENT,
    TABLE_END,
    TEMPLATE_NAMESPACE,
    UNKNOWN_ROLE,
    WORDS,
)
from cython.cimports.wikinym.wikitext.patterns import Pattern
from cython.cimports.wikinym.wikitext.structure import Structure
from cython.cimports.wikinym.wikitext.titles import Target, Titles

from wikinym.errors import WikinymError
from wikinym.languages.wikitext import WikitextRules

# How many characters templates may expand to, for each one in the page, and on top of that.
_EXPANSION_FACTOR = 4
_EXPANSION_BASE = 20_000
_MAX_REMEMBERED_NAMES = 100_000
_LONGEST_NAME = cython.declare(cython.Py_ssize_t, 300)


@cython.final
@cython.cclass
class Template:
    """`title` is empty for a parser function. `stem` is what the `*` of its rule stands for, or else the title."""

    def __init__(self) -> None:
        self.title = self.stem = ""
        self.role = UNKNOWN_ROLE
        self.is_function = False
        self.pattern: Pattern = None


@cython.final
@cython.cclass
class Templates:
    def __init__(self, rules: WikitextRules, titles: Titles, structure: Structure) -> None:
        self.source = structure.source
        self.structure = structure
        self.titles = titles
        self.seen: dict[str, Template] = {}
        self.rules = _rules_by_name(rules)
        # The rule that says most about a name is tried first.
        names = sorted([name for name in self.rules if "*" in name], key=len, reverse=True)
        self.wildcard_rules = [self.rules[name] for name in names]
        choices = ["(.*)".join(map(re.escape, name.split("*", 1))) for name in names]
        self.wildcards = re.compile("|".join(choices) or "(?!)", re.IGNORECASE)

    def start_page(self, title: str) -> cython.int:
        """Call this when the source holds the page and nothing else."""
        self.allowance = _EXPANSION_FACTOR * self.source.length + _EXPANSION_BASE
        self.title_span = (self.source.length, self.source.length + len(title))
        return self.source.add_text(title)

    def identify(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> Template:
        """The template that the construct from `start` to `end` calls."""
        start = self.source.skip_blanks(start + 2, end - 2)
        position: cython.Py_ssize_t = start
        while position < end - 2 and self.source.chars[position] not in "|:":
            if self.source.chars[position] >= FIRST_NODE:
                break
            position += 1
        if self.source.chars[position] == ":":
            function: Template = self._named(self.source.text(start, position + 1))
            if function.is_function:
                return function
        return self._named(self.source.plain_text(start, self.source.find("|", position, end - 2)) or "")

    def arguments(
        self, template: Template, start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> dict[object, tuple[int, int]]:
        separator: cython.Py_UCS4 = ":" if template.is_function else "|"
        return split_arguments(self.source, self.source.find(separator, start + 2, end - 2), end - 2)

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
        arguments["#title"] = self.title_span
        used: set[object] = set()
        fits: cython.bint = template.pattern.write(self.source, template.stem, arguments, used)
        self.allowance -= max(end - start, self.source.length - expansion)
        if not fits or self.allowance < 0:
            self.source.length = expansion
            return None
        self.structure.mark(expansion, self.source.length)
        return [span for key, span in arguments.items() if key not in used]

    def _named(self, written: str) -> Template:
        if len(written) > _LONGEST_NAME:
            written = written.strip()[:_LONGEST_NAME]
        template = self.seen.get(written)
        if template is None:
            if len(self.seen) >= _MAX_REMEMBERED_NAMES:
                self.seen.clear()
            template = self.seen[written] = self._classified(written)
        return template

    def _classified(self, written: str) -> Template:
        template: Template = Template()
        name = written.strip()
        if name.endswith(":"):
            target: Target = self.titles.resolve(f"{name}x")
            # Settings such as DEFAULTSORT are written in capitals, in every language.
            is_setting = name.isupper() and target is not None and target.namespace == ARTICLE
            template.is_function = is_setting or name.startswith("#") or name.lower() in self.rules
            template.role = SILENT if is_setting else UNKNOWN_ROLE
        else:
            target = self.titles.resolve(name.removeprefix("subst:").removeprefix("safesubst:"))
            if target is not None and target.namespace in (ARTICLE, TEMPLATE_NAMESPACE) and not target.is_escaped:
                name = template.title = template.stem = target.title

        rule = self.rules.get(name.lower())
        if rule is None and template.title and (match := self.wildcards.fullmatch(name)):
            group = match.lastindex or 0
            rule = self.wildcard_rules[group - 1]
            template.stem = match[group].strip(" -/:") or name
        if rule is not None:
            template.role, template.pattern = rule
        return template


def _rules_by_name(rules: WikitextRules) -> dict[str, tuple[int, Pattern | None]]:
    by_name: dict[str, tuple[int, Pattern | None]] = {}
    for role, names in (
        (SILENT, rules.silent_templates),
        (HATNOTE, rules.hatnote_templates),
        (INFOBOX, rules.infobox_templates),
        (DISAMBIGUATION, rules.disambiguation_templates),
        (TABLE_END, rules.table_end_templates),
    ):
        by_name |= {name.lower(): (role, None) for name in names}
    tables = {name: dict([entry.partition("=")[::2] for entry in entries]) for name, entries in rules.words.items()}
    for key, text in rules.templates.items():
        try:
            pattern = Pattern(text, tables)
        except ValueError as error:
            raise WikinymError(f"The language file's pattern for the template {key!r} is wrong: {error}") from error
        by_name |= {name.strip().lower(): (WORDS, pattern) for name in key.split("|")}
    return by_name
