"""Holds every value of a knowledge base against `layout`, so that one from elsewhere can do no harm.

A model's shapes and features are checked by the code that opens it.
"""

import codecs
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec

from wikinym.kb import scanning
from wikinym.kb.arrays import array_path, damaged
from wikinym.kb.layout import LARGEST_WEIGHT, MOST_ENTITIES, MOST_IN_A_ROW, Range, Values, check_layout, declared_arrays
from wikinym.kb.manifest import LANGUAGE_FILE, MANIFEST_FILE, Manifest
from wikinym.languages import Language, is_language_code

_LONGEST_RESPELLING = 16
_DECODED_AT_ONCE = 1 << 20
# Pages link to the articles, and a browser would run an address that starts with "javascript:".
_ARTICLE_URL = re.compile(r"$|(https?:)?//", re.IGNORECASE)
_Count = Annotated[int, msgspec.Meta(ge=0, lt=1 << 62)]


class _Counts(msgspec.Struct):
    """Those of the manifest that linking reads."""

    entities: Annotated[int, msgspec.Meta(gt=0, le=MOST_ENTITIES)]
    articles: _Count
    links: _Count
    characters: _Count
    word_articles: Annotated[int, msgspec.Meta(ge=0, lt=1 << 31)]


class _Reports(msgspec.Struct):
    """Those of the manifest that `info` shows."""

    types: dict[str, int] = {}
    type_sources: dict[str, int] = {}


def check_values(path: Path, manifest: Manifest, language: Language, arrays: "Mapping[str, memoryview[Any]]") -> None:
    """Raise an error that names the first fault."""
    if fault := _fault_of_manifest(manifest):
        raise damaged(path / MANIFEST_FILE, fault)
    if fault := _fault_of_language(language):
        raise damaged(path / LANGUAGE_FILE, fault)
    counts = check_layout(path, manifest, arrays)
    for name, shape in declared_arrays(manifest, arrays):
        fault = _fault_of_array(arrays[name], shape, counts)
        if not fault and name.endswith(".bytes"):
            fault = _fault_of_strings(arrays[name.removesuffix("bytes") + "offsets"], arrays[name])
        if fault:
            raise damaged(array_path(path, name), fault)
    for name, values in arrays.items():
        if values.format == "f" and not scanning.are_within(values, LARGEST_WEIGHT):
            raise damaged(array_path(path, name), "has a weight that is no number, or far too large")


def _fault_of_manifest(manifest: Manifest) -> str | None:
    try:
        msgspec.convert(manifest.counts, _Counts)
        msgspec.convert(manifest.reports, _Reports)
    except msgspec.ValidationError as error:
        return f"has a wrong count ({error})"
    if not 0 <= manifest.sorted_titles <= manifest.counts["entities"]:
        return "has more sorted titles than entities"
    if manifest.language and not is_language_code(manifest.language):
        return "has no valid language code"
    if re.search(r"\d{20}", manifest.built_by + manifest.extraction.by):
        return "has no valid version"
    return None if _ARTICLE_URL.match(manifest.article_url) else "gives the articles no web address"


def _fault_of_language(language: Language) -> str | None:
    for character, other in (*language.text.same_letters.items(), *language.text.similar_letters.items()):
        # The tokeniser relies on a space to end a word.
        if character.isspace() or unicodedata.category(character) == "Cc" or len(other) > _LONGEST_RESPELLING:
            return f"respells {character!r} as {other[: _LONGEST_RESPELLING + 1]!r}"
    return None


def _fault_of_array(values: "memoryview[Any]", shape: Values, counts: Mapping[str, int]) -> str | None:
    width = shape.width * values.itemsize
    for valid in shape.ranges:
        if fault := _fault_of_column(values, shape, valid, counts):
            return fault
    if shape.is_hash_table:
        longest = scanning.longest_search(values, width)
        if longest is None or longest > MOST_IN_A_ROW:
            return "is a hash table with too few free slots"
    if shape.group_end:
        largest = scanning.largest_group(values[: -shape.width], width, *shape.group_end)
        if largest is None or largest > MOST_IN_A_ROW:
            return "has a group without an end"
    return None


def _fault_of_column(values: "memoryview[Any]", shape: Values, valid: Range, counts: Mapping[str, int]) -> str | None:
    width = shape.width * values.itemsize
    end = (valid.below if isinstance(valid.below, int) else counts[valid.below]) + valid.plus
    least, greatest = scanning.extremes(values, width, valid.column, valid.mask, shape.is_hash_table)
    if least < valid.least or greatest >= end:
        return f"has the value {least if least < valid.least else greatest:,}, outside {valid.least} to {end - 1:,}"
    if valid.steps:
        least, greatest = scanning.steps(values, width, valid.column)
        if least < valid.steps[0] or greatest > valid.steps[1]:
            return "has offsets that are out of order, or too far apart"
    return None


def _fault_of_strings(offsets: "memoryview[Any]", content: "memoryview[Any]") -> str | None:
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for start in range(0, len(content), _DECODED_AT_ONCE):
            decoder.decode(content[start : start + _DECODED_AT_ONCE])
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return "is not UTF-8"
    return "has a string that starts inside a character" if scanning.cuts_a_character(offsets, content) else None
