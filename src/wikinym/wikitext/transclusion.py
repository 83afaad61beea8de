# cython: language_level=3
"""Expands a call from the wiki's own Template pages, if they are plain wikitext and give a short run of words.

A call of a template that has a rule is left in the result, for the renderer to apply the rule.
"""

import re

import cython
from cython.cimports.wikinym.wikitext.buffer import Buffer
from cython.cimports.wikinym.wikitext.calls import Call, Parameter, read_nodes
from cython.cimports.wikinym.wikitext.codes import UNKNOWN_ROLE, WORDS
from cython.cimports.wikinym.wikitext.rulebook import Rulebook, Template
from cython.cimports.wikinym.wikitext.structure import Structure
from cython.cimports.wikinym.wikitext.titles import Target

from wikinym.wikitext.calls import OverLimitError
from wikinym.wikitext.template_pages import BLOCK

_MOST_TEMPLATES_DEEP = cython.declare(cython.int, 12)
_MOST_NODES_DEEP = cython.declare(cython.int, 100)
# Work is counted in characters written, and a parameter or call counts as this many.
_WORK_OF_A_STEP = cython.declare(cython.Py_ssize_t, 20)
_MOST_WORK = cython.declare(cython.Py_ssize_t, 200_000)
# The characters that a reader may see beyond those of the call itself.
_MOST_OWN_CHARACTERS = 150
_MOST_REMEMBERED_CALLS = 5_000
# Stands for whatever cannot be worked out here, such as Lua or arithmetic. The renderer makes a gap of it.
_UNKNOWN = cython.declare(str, "{{#:}}")
_PROJECT_AND_HELP = (4, 12)

_SUBSTITUTION = re.compile(r"^\s*(?:safe)?subst:", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?[0-9]{1,15}")
_INVISIBLE = re.compile(r"<span[^<>]*display: ?none[^<>]*>[^<]*</span>")
_NOTE = re.compile(r"<(ref|sup)\b[^<>]*(?<!/)>.*?(?:</\1>|\Z)", re.DOTALL)
_TARGET = re.compile(r"\[\[([^\[\]|:]{1,40}:[^\[\]|]*+)")
_MARKUP = re.compile(r"<[^<>]*+>|\[\[[^\[\]|]*+\||\[\[[^\[\]|:]*+:[^\[\]]*+|\[(?:https?:)?//\S*|[\[\]']|&#?\w+;")


@cython.final
@cython.cclass
class Frame:
    """One call of a template. An argument is worked out in the caller's frame, when it is first needed."""

    def __init__(self, depth: int) -> None:
        self.depth = depth
        self.caller: Frame | None = None
        # The nodes of each argument, and whether it is unnamed, so that the spaces around it count.
        self.arguments: dict[str, tuple[list[object], bool]] = {}
        self.values: dict[str, str] = {}


@cython.final
@cython.cclass
class Transcluder:
    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self.source = Buffer()
        self.structure = Structure(self.source, False)
        self.remembered: dict[str, tuple[str | None, int]] = {}

    def expand(self, template: Template, call: str, title: str) -> str | None:
        """The wikitext that a call in the page `title` stands for, or None. `work` then says what it took."""
        if (known := self.remembered.get(call)) is not None:
            self.work = known[1]
            return known[0]
        self.title, self.needs_title = title, False
        self.work, self.depth = len(call), 0
        try:
            result = self._words(template, call)
        except OverLimitError:
            result = None
        if not self.needs_title:
            if len(self.remembered) >= _MOST_REMEMBERED_CALLS:
                self.remembered.clear()
            self.remembered[call] = (result, self.work)
        return result

    def _words(self, template: Template, call: str) -> str | None:
        nodes = self._parsed(call)
        if len(nodes) != 1 or not isinstance(nodes[0], Call):
            return None
        frame: Frame = self._frame(nodes[0], None)
        result = self._body(template, frame)
        if result is None:
            return None
        shown = _NOTE.sub("", result) if "<" in result else result
        if BLOCK.search(shown) or len(_MARKUP.sub("", shown)) > _MOST_OWN_CHARACTERS + len(call):
            return None
        if not [value for value in frame.values.values() if value.strip() and value.strip() in shown]:
            if self._is_notice(shown):
                return ""
            if _UNKNOWN in shown or (template.role == WORDS and frame.arguments):
                return None
        if not _MARKUP.sub("", shown).strip() and not shown.strip(" \n").startswith(("&", "<br")):
            return ""
        # The links of an argument that is not shown still count, as those of a note do.
        for name in frame.arguments if "[[" in call else ():
            if "[[" in (value := self._argument(frame, name) or "") and value.strip() not in result:
                result += "{{#tag:ref|" + value + "}}"
        return _INVISIBLE.sub("", result)

    def _is_notice(self, words: str) -> cython.bint:
        """Whether the words speak of the wiki itself, as a request for a source does."""
        for written in _TARGET.findall(words):
            target: Target = self.rulebook.titles.resolve(written)
            if target is not None and target.namespace in _PROJECT_AND_HELP:
                return True
        return False

    def _parsed(self, wikitext: str) -> list[object]:
        self.source.length = 0
        self.source.add_text(wikitext)
        self.structure.mark(0, len(wikitext))
        return read_nodes(self.source, 0, len(wikitext), 0)

    def _body(self, template: Template, frame: Frame) -> str | None:
        """None where the template's rule knows better."""
        if frame.depth > _MOST_TEMPLATES_DEEP:
            raise OverLimitError
        if template.nodes is None:
            template.nodes = [_UNKNOWN]  # and so it stays, if it is too deep to be parsed
            try:
                template.nodes = self._parsed(template.body)
            except OverLimitError:
                return None
        result = self._text(template.nodes, frame)
        return None if result == _UNKNOWN or (template.role != UNKNOWN_ROLE and _UNKNOWN in result) else result

    def _frame(self, call: Call, caller: Frame | None) -> Frame:
        frame: Frame = Frame(1 if caller is None else caller.depth + 1)
        frame.caller = caller
        number: cython.int = 0
        for name, value in zip(call.names, call.values, strict=True):
            number += name is None
            frame.arguments[str(number) if name is None else self._text(name, caller).strip()] = (value, name is None)
        self.work += _WORK_OF_A_STEP * len(call.names)
        return frame

    def _argument(self, frame: Frame | None, name: str) -> str | None:
        if frame is None or name not in frame.arguments:
            return None
        if name not in frame.values:
            nodes, keeps_spaces = frame.arguments[name]
            value = self._text(nodes, frame.caller)
            frame.values[name] = value if keeps_spaces else value.strip()
        return frame.values[name]

    def _text(self, nodes: list[object], frame: Frame | None) -> str:
        self.depth += 1
        pieces: list[str] = []
        piece: str
        for node in nodes:
            if self.work > _MOST_WORK or self.depth > _MOST_NODES_DEEP:
                raise OverLimitError
            if isinstance(node, Call):
                piece = self._call(node, frame)
            elif isinstance(node, Parameter):
                piece = self._parameter(node, frame)
            else:
                piece = cython.cast(str, node)
            self.work += _WORK_OF_A_STEP + len(piece)
            pieces.append(piece)
        self.depth -= 1
        return "".join(pieces)

    def _parameter(self, parameter: Parameter, frame: Frame | None) -> str:
        value = self._argument(frame, self._text(parameter.name, frame).strip())
        if value is not None:
            return value
        return _UNKNOWN if parameter.default is None else self._text(parameter.default, frame)

    def _call(self, call: Call, frame: Frame | None) -> str:
        head = self._text(call.head, frame)
        head = _SUBSTITUTION.sub("", head).strip() if ":" in head else head.strip()
        name, colon, first = head.partition(":")
        template: Template
        if colon:
            template = self.rulebook.named(f"{name}:")
            if template.magic_word == "#invoke:":
                return self._module(f"{head}|{self._part(call, 0, frame)}", call, frame)
            if (result := self._function(template.magic_word, first.strip(), call, frame)) is not None:
                return result
            if template.is_function:
                return _left_to_rule(template, head)
        template = self.rulebook.named(head)
        if template.magic_word in ("pagename", "fullpagename", "basepagename", "subpagename"):
            self.needs_title = True
            return self.title
        if template.magic_word in ("namespace", "namespacenumber", "!"):
            return {"namespacenumber": "0", "!": "|"}.get(template.magic_word, "")
        if template.body is None and template.role != WORDS:
            return _left_to_rule(template, head)
        called = self._frame(call, frame)
        if template.body is not None and (result := self._body(template, called)) is not None:
            return result
        return _left_to_rule(template, head + self._written(called) if template.role == WORDS else head)

    def _module(self, head: str, call: Call, frame: Frame | None) -> str:
        template: Template = self.rulebook.named(head)
        if template.role != WORDS:
            return _left_to_rule(template, head)
        rest: Call = Call()
        rest.names, rest.values = call.names[1:], call.values[1:]
        # A module also sees the arguments of the template that calls it.
        return _left_to_rule(template, head + self._written(frame) + self._written(self._frame(rest, frame)))

    def _written(self, called: Frame | None) -> str:
        names = () if called is None else called.arguments
        return "".join([f"|{name}={self._argument(called, name)}" for name in names])

    def _part(self, call: Call, place: cython.Py_ssize_t, frame: Frame | None) -> str:
        """An argument of a function, to which `=` is a character like any other."""
        if place >= len(call.values):
            return ""
        name, value = call.names[place], self._text(call.values[place], frame)
        return (value if name is None else f"{self._text(name, frame)}={value}").strip()

    def _function(self, name: str, first: str, call: Call, frame: Frame | None) -> str | None:
        """None for a function that is not worked out here."""
        if name in ("#if:", "#ifexist:"):
            # Every page is taken to exist. A link to one that does not is sorted out later, like any red link.
            if first and not first.replace(_UNKNOWN, "").strip():
                return _UNKNOWN
            return self._part(call, 0 if first else 1, frame)
        if _UNKNOWN in first:
            return _UNKNOWN if name.startswith("#") else None
        if name == "#ifeq:":
            second = self._part(call, 0, frame)
            return _UNKNOWN if _UNKNOWN in second else self._part(call, 1 if _are_equal(first, second) else 2, frame)
        if name == "#switch:":
            return self._switch(first, call, frame)
        if name == "#iferror:":
            return self._part(call, 1, frame) if len(call.values) > 1 else first
        if name == "#expr:" and _NUMBER.fullmatch(first):
            return str(int(first))
        if name in ("lc:", "uc:", "lcfirst:", "ucfirst:") and "{{" not in first:
            cut = 1 if "first" in name else len(first)
            return (first[:cut].lower() if name.startswith("lc") else first[:cut].upper()) + first[cut:]
        if name == "ns:":
            return "" if first in ("", "0") else first
        return None

    def _switch(self, wanted: str, call: Call, frame: Frame | None) -> str:
        is_found: cython.bint = False
        wants_default: cython.bint = False
        default, last = None, None
        for name, value in zip(call.names, call.values, strict=True):
            case = self._text(value if name is None else name, frame).strip()
            is_found |= _are_equal(wanted, case)
            wants_default |= case.startswith("#") and self.rulebook.named(case + ":").magic_word == "#default:"
            last = case if name is None else None
            if name is not None:
                if is_found:
                    return self._text(value, frame).strip()
                default, wants_default = value if wants_default else default, False
        return last if last is not None else "" if default is None else self._text(default, frame).strip()


@cython.cfunc
def _left_to_rule(template: Template, call: str) -> str:
    return "{{" + call + "}}" if template.role == WORDS else _UNKNOWN if template.role == UNKNOWN_ROLE else ""


@cython.cfunc
def _are_equal(first: str, second: str) -> cython.bint:
    return first == second or (first.isdecimal() and second.isdecimal() and first.lstrip("0") == second.lstrip("0"))
