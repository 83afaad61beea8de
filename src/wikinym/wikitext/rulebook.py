# cython: language_level=3
"""What each template is for: by the rules of the language, by its page in the wiki, or by the English rules."""

import re
from functools import cache

import cython
import msgspec
from cython.cimports.wikinym.wikitext.codes import (
    ARTICLE,
    DISAMBIGUATION,
    HATNOTE,
    INFOBOX,
    SILENT,
    TABLE_END,
    TEMPLATE_NAMESPACE,
    UNKNOWN_ROLE,
    WORDS,
)
from cython.cimports.wikinym.wikitext.patterns import Pattern
from cython.cimports.wikinym.wikitext.titles import Target, Titles

from wikinym.errors import WikinymError
from wikinym.languages import Language, load_language
from wikinym.languages.wikitext import WikitextRules
from wikinym.wikitext.template_pages import TemplatePages, disambiguation_switches

_MAX_REMEMBERED_NAMES = 100_000
_LONGEST_NAME = cython.declare(cython.Py_ssize_t, 300)
# How many redirects, or templates that only wrap another, are followed.
_MOST_HOPS = cython.declare(cython.int, 4)


@cython.final
@cython.cclass
class Template:
    """`title` is empty for a parser function. `stem` is what the `*` of its rule stands for, or else the title.

    One with a `body` is expanded from that, and has its `role` only where this fails.
    """

    def __init__(self) -> None:
        self.title = self.stem = ""
        self.role = UNKNOWN_ROLE
        self.pattern: Pattern = None
        self.body: str | None = None
        # The body, once it has been parsed.
        self.nodes: list[object] | None = None
        # The name as MediaWiki would know it in English, in lower case, if it is one of its own.
        self.magic_word = ""
        # The arguments of a function start after its colon, and those of a Lua module after the function's name.
        self.is_function = self.is_module = False


@cython.final
@cython.cclass
class Rules:
    """The template rules of one language."""

    def __init__(self, rules: WikitextRules) -> None:
        self.by_name = _rules_by_name(rules)
        # The rule that says most about a name is tried first.
        names = sorted([name for name in self.by_name if "*" in name], key=len, reverse=True)
        self.wildcard_rules = [self.by_name[name] for name in names]
        choices = ["(.*)".join(map(re.escape, name.split("*", 1))) for name in names]
        self.wildcards = re.compile("|".join(choices) or "(?!)", re.IGNORECASE)

    def apply(self, template: Template, name: str) -> cython.bint:
        """Give the template the rule for this name, if there is one."""
        rule, stem = self.by_name.get(name.lower()), name
        if rule is None and (match := self.wildcards.fullmatch(name)):
            group = match.lastindex or 0
            rule, stem = self.wildcard_rules[group - 1], match[group].strip(" -/:") or name
        if rule is not None:
            template.role, template.pattern = rule
            template.stem = stem
        return rule is not None


@cython.final
@cython.cclass
class Rulebook:
    def __init__(self, language: Language, titles: Titles, pages: TemplatePages | None) -> None:
        self.titles = titles
        self.pages = pages
        self.own = Rules(language.wikitext)
        self.english: Rules | None = None if language.code == "en" else Rules(borrowed_rules(language.wikitext))
        self.magic_words = {_magic_key(local): name for local, name in language.wikitext.magic_words.items()}
        self.disambiguation_switches = disambiguation_switches(language.wikitext)
        self.seen: dict[str, Template] = {}

    def named(self, written: str) -> Template:
        """A function is written with its colon, and a module as `#invoke:module|function`."""
        if len(written) > _LONGEST_NAME:
            written = written.strip()[:_LONGEST_NAME]
        template = self.seen.get(written)
        if template is None:
            if len(self.seen) >= _MAX_REMEMBERED_NAMES:
                self.seen.clear()
            template = self.seen[written] = self._classified(written, 0)
        return template

    def _classified(self, written: str, hops: cython.int) -> Template:
        name = written.strip()
        if "|" in name:
            module, _, function = name.partition(":")[2].partition("|")
            return self._module(module.strip(), function.strip())
        if name.endswith(":"):
            return self._function(name)
        template: Template = Template()
        target: Target = self.titles.resolve(name.removeprefix("subst:").removeprefix("safesubst:"))
        if target is not None and target.namespace in (ARTICLE, TEMPLATE_NAMESPACE) and not target.is_escaped:
            name = template.title = template.stem = target.title
        # Unlike the names of templates, those of variables such as PAGENAME have no small letters.
        if name == name.upper():
            template.magic_word = self.magic_words.get(_magic_key(name), name.lower())
        if (rule := self.own.by_name.get(template.magic_word or name.lower())) is not None:
            template.role, template.pattern = rule
        elif template.title:
            self._look_up(template, template.title, hops)
        return template

    def _function(self, name: str) -> Template:
        template: Template = Template()
        template.magic_word = self.magic_words.get(_magic_key(name), name.lower())
        rule = self.own.by_name.get(template.magic_word)
        if rule is None and self.english is not None:
            rule = self.english.by_name.get(template.magic_word)
        target: Target = self.titles.resolve(f"{name}x")
        # Settings such as DEFAULTSORT are written in capitals, in every language.
        is_setting = name.isupper() and not name.startswith("#") and target is not None and target.namespace == ARTICLE
        template.is_function = is_setting or name.startswith("#") or rule is not None
        template.role, template.pattern = rule or (SILENT if is_setting else UNKNOWN_ROLE, None)
        return template

    def _module(self, module: str, function: str) -> Template:
        """A call of a module has the rule of the template that usually makes it, which is named after both."""
        template: Template = Template()
        template.is_function = template.is_module = True
        is_main = function.lower() in ("", "main", module.lower())
        rules: Rules | None
        for name in [module] if is_main else [module + function, f"{module} {function}", module]:
            for rules in (self.own, self.english):
                if rules is not None and rules.apply(template, name):
                    # Another function of the module may do anything with the same arguments.
                    if template.role == WORDS and name == module and not is_main:
                        template.role = WORDS if rules.apply(template, function) else UNKNOWN_ROLE
                    return template
        return template

    def _look_up(self, template: Template, title: str, hops: cython.int) -> cython.int:
        if self.own.apply(template, title):
            return 0
        page = self.pages(title) if self.pages is not None and hops <= _MOST_HOPS else None
        if self.english is not None:
            self.english.apply(template, title)
        if page is None:
            return 0
        if page.redirect:
            return self._look_up(template, page.redirect, hops + 1)
        english: Rules = self.own if self.english is None else self.english
        is_linked = page.english and english.apply(template, page.english)
        is_box = page.disambiguates
        for name in page.calls.split("|") if page.calls and not is_box else ():
            is_box |= self._classified(name, hops + 2).role == DISAMBIGUATION
        if is_box:
            template.role = DISAMBIGUATION
        elif template.role in (UNKNOWN_ROLE, WORDS) or not is_linked:
            # The page has the wiki's own words and order of arguments, and a name that looks English may not be.
            template.body = page.body
            if template.role == DISAMBIGUATION and page.body and "{{{" in page.body and not page.calls:
                template.role = UNKNOWN_ROLE
        return 0


@cache
def _english_rules() -> WikitextRules:
    return load_language("en").wikitext


def borrowed_rules(own: WikitextRules) -> WikitextRules:
    """The English rules as they serve another wiki: with its tables of words, and with no English words or titles."""
    english = _english_rules()
    return msgspec.structs.replace(
        english,
        templates=english.templates | english.templates_abroad,
        words={name: own.words.get(name, []) for name in english.words},
    )


@cython.cfunc
def _magic_key(name: str) -> str:
    return name.lower().replace("_", " ")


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
            rule = (WORDS, Pattern(text, tables))
        except ValueError as error:
            raise WikinymError(f"The language file's pattern for the template {key!r} is wrong: {error}") from error
        if key.startswith("{") and key[1:].removesuffix("}") in tables:
            by_name = {name.lower(): rule for name in tables[key[1:].removesuffix("}")]} | by_name
        else:
            by_name |= {name.strip().lower(): rule for name in key.split("|")}
    return by_name
