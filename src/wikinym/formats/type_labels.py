"""The type labels of other data sets and systems, in terms of PER, ORG, LOC and MISC."""

_ALIASES: dict[str | None, str] = {
    "PER": "PER PERSON PS",
    "ORG": "ORG ORGANIZATION ORGANISATION OG",
    "LOC": "LOC LOCATION PLACE LC GEO GPE FAC",
    # In lower case, "gpe" is the Groningen Meaning Bank's label for words such as "British".
    "MISC": "MISC gpe ART EVE NAT NORP PRODUCT EVENT WORK_OF_ART LAW LANGUAGE",
    None: "DT TI QT TIM DATE TIME PERCENT MONEY QUANTITY ORDINAL CARDINAL",
}
_KNOWN = {label: type for type, labels in _ALIASES.items() for label in labels.split()}


def built_in_type(label: str | None, if_unknown: str | None = None) -> str | None:
    """None for a label of dates or numbers."""
    return _KNOWN.get(label, _KNOWN.get(label.upper(), if_unknown)) if label else if_unknown
