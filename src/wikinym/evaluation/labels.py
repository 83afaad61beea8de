"""Maps from the type labels of a data set to those that are scored."""

from collections.abc import Iterable

from wikinym.errors import WikinymError
from wikinym.formats.type_labels import built_in_type

TypeMap = dict[str, str | None]
"""A mention whose label maps to None is left out."""


def parse_type_map(pairs: Iterable[str]) -> TypeMap:
    """From strings such as `GPE=LOC,DATE=O`."""
    mapping: TypeMap = {}
    for pair in ",".join(pairs).split(","):
        label, separator, type = (part.strip() for part in pair.partition("="))
        if label and type:
            mapping[label] = None if type == "O" else type
        elif label or separator:
            raise WikinymError(f"Cannot read the mapping {pair!r}. Write LABEL=TYPE, or LABEL=O to leave a label out.")
    return mapping


def standard_type_map(labels: Iterable[str]) -> TypeMap:
    return {label: built_in_type(label, label) for label in labels}
