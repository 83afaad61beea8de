"""The replies of DBpedia Spotlight. They began as XML, so an attribute starts with @ and is always a string."""

from typing import Any

import msgspec
from lxml import etree
from msgspec import UNSET, UnsetType, field

from wikinym.errors import WikinymError
from wikinym.text.allowance import claim

_ATTRIBUTE_BYTES = 450


def _attribute(name: str) -> str:
    first, *rest = name.split("_")
    return "@" + first + "".join(word.title() for word in rest)


class Resource(msgspec.Struct, rename=_attribute):
    uri: str = field(name="@URI")
    support: str
    types: str
    surface_form: str
    offset: str
    similarity_score: str
    percentage_of_second_rank: str


class Annotation(msgspec.Struct, rename=_attribute):
    text: str
    confidence: str
    support: str
    types: str
    sparql: str
    policy: str
    resources: list[Resource] | UnsetType = field(name="Resources", default=UNSET)


class CandidateResource(msgspec.Struct, rename=_attribute):
    label: str
    uri: str
    contextual_score: str
    percentage_of_second_rank: str
    support: str
    prior_score: str
    final_score: str
    types: str


class SurfaceForm(msgspec.Struct, rename=_attribute):
    name: str
    offset: str
    resource: CandidateResource | list[CandidateResource] | UnsetType = field(name="resource", default=UNSET)


class SpottedText(msgspec.Struct, rename=_attribute):
    text: str
    forms: SurfaceForm | list[SurfaceForm] | UnsetType = field(name="surfaceForm", default=UNSET)


class Spots(msgspec.Struct):
    annotation: SpottedText


def as_xml(reply: Annotation | Spots) -> bytes:
    fields = msgspec.to_builtins(reply)
    if "Resources" in fields:
        fields["Resources"] = {"Resource": fields["Resources"]}
    try:
        root = _element("Annotation", fields) if isinstance(reply, Annotation) else _element(*fields.popitem())
    except ValueError as error:
        raise WikinymError("XML cannot hold the control characters in this text. Ask for application/json.") from error
    return etree.tostring(root, encoding="utf-8", xml_declaration=True)


def _element(tag: str, fields: dict[str, Any]) -> etree._Element:
    claim(_ATTRIBUTE_BYTES * len(fields))
    element = etree.Element(tag)
    for key, value in fields.items():
        if key.startswith("@"):
            element.set(key[1:], value)
        else:
            element.extend([_element(key, child) for child in (value if isinstance(value, list) else [value])])
    return element
