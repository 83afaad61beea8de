"""Labelled documents as the linker will see them."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats.annotated import checked, without_overlaps
from wikinym.kb.identities import Identities
from wikinym.linking.linker import Linker
from wikinym.linking.taught.labeller import MOST_LABELS  # type: ignore[attr-defined]


class Mark(NamedTuple):
    start: int
    end: int
    label: str | None
    entity: int | None


class Example(NamedTuple):
    text: str
    marks: list[Mark]
    is_partial: bool
    # How many names the built-in model finds in it.
    names: int


def make_examples(linker: Linker, documents: Iterable[Document], partial: bool) -> tuple[list[Example], list[str]]:
    """The examples, and notes on what could not be used."""
    identities, examples = Identities(linker.kb), []
    overlapping = unknown = misplaced = 0
    for number, document in enumerate(documents, 1):
        names = checked(filter(_is_taught, document.mentions), document.text, f"Document {number}")
        linked = linker(document.text)
        found, linked.mentions = len(linked.mentions), without_overlaps(names)
        overlapping += len(names) - len(linked.mentions)
        readable = linked.readable()
        marks = []
        for mention in readable.mentions:
            entity = identities.row(mention)
            unknown += entity is None and bool(identities.keys(mention))
            # A mouse often takes a space along with a word.
            text = readable.text[mention.start : mention.end]
            start = mention.end - len(text.lstrip())
            if text.strip():
                marks.append(Mark(start, start + len(text.strip()), _label(mention), entity))
                misplaced += any(_cuts_word(readable.text, edge) for edge in marks[-1][:2])
        examples.append(Example(readable.text, marks, partial or document.fields.get("partial") is True, found))
    notes = [f"{overlapping:,} mentions overlap an earlier or longer one, and were left out."] * bool(overlapping)
    if misplaced:
        notes.append(
            f"{misplaced:,} mentions start or end inside a word, and were widened to it. "
            "Check that the offsets count the code points of the text as it is now."
        )
    if unknown:
        notes.append(f"{unknown:,} mentions name an entity that the knowledge base lacks, so they teach no sense.")
    return examples, notes


def count_labels(examples: list[Example]) -> dict[str, int]:
    """The commonest first."""
    counts = Counter(mark.label for example in examples for mark in example.marks if mark.label)
    if len(counts) > MOST_LABELS:
        rarest = ", ".join(repr(label) for label, _ in counts.most_common()[:-6:-1])
        raise WikinymError(
            f"There are {len(counts)} labels, and a model has {MOST_LABELS} at most. The rarest: {rarest}."
        )
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))


def look_alikes(labels: Iterable[str]) -> list[str]:
    """Notes on labels that may be two spellings of one."""
    notes: list[str] = []
    seen: dict[str, str] = {}
    for label in labels:
        if twins := get_close_matches(label.casefold(), seen, 1, 0.9):
            notes.append(f"The labels {seen[twins[0]]!r} and {label!r} are learnt as two.")
        seen[label.casefold()] = label
    return notes


def _label(mention: Mention) -> str | None:
    """Two spellings that look the same are one label."""
    return unicodedata.normalize("NFKC", mention.type or "").strip() or None


def _cuts_word(text: str, place: int) -> bool:
    """Scripts without case are left out, since many of them put no spaces around a name."""
    return 0 < place < len(text) and text[place].islower() and text[place - 1].lower() != text[place - 1].upper()


def _is_taught(mention: Mention) -> bool:
    """Pronouns, descriptions and concepts without a label have options of their own."""
    return mention.kind == "name" or (mention.kind == "concept" and bool(mention.type))
