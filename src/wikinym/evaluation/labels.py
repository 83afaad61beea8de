"""The type labels of other data sets and systems, in terms of PER, ORG, LOC and MISC."""

from collections.abc import Iterable

from wikinym.errors import WikinymError

TypeMap = dict[str, str | None]
"""A mention whose label maps to None is left out."""

_ALIASES: dict[str | None, str] = {
    "PER": "PER PERSON PS",
    "ORG": "ORG ORGANIZATION ORGANISATION OG",
    "LOC": "LOC LOCATION PLACE LC GEO GPE FAC",
    # In lower case, "gpe" is the Groningen Meaning Bank's label for words such as "British".
    "MISC": "MISC gpe ART EVE NAT NORP PRODUCT EVENT WORK_OF_ART LAW LANGUAGE",
    None: "DT TI QT TIM DATE TIME PERCENT MONEY QUANTITY ORDINAL CARDINAL",
}
_KNOWN: TypeMap = {label: type for type, labels in _ALIASES.items() for label in labels.split()}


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
    return {label: _KNOWN.get(label, _KNOWN.get(label.upper(), label)) for label in labels}
