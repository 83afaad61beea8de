"""The OpenAPI description, made from the same types that decode requests and encode replies."""

from collections.abc import Sequence
from typing import Any, get_args

import msgspec

from wikinym.serving.endpoints import FILE, JSON, KB_PREFIX, Content, Endpoint, Failure
from wikinym.version import __version__

Schema = dict[str, Any]

_TEXT = {"schema": {"type": "string"}}
_MENTION_FIELDS = {
    "id": "Null if the mention is not linked. It then has no article if `score` is near 0, and else is in doubt.",
    "score": "The probability that the best link is right, also where that is under the threshold and so not made.",
    "confidence": "The probability that the span is a name, or whatever else `kind` says.",
}


def describe(endpoints: Sequence[Endpoint]) -> Schema:
    used = [each for e in endpoints for each in (e.query_type, e.body_type, _json_reply(e))]
    structs = [each for each in dict.fromkeys([Failure, *used]) if each not in (None, str, bytes)]
    references, components = msgspec.json.schema_components(structs, ref_template="#/components/schemas/{name}")
    for name, description in _MENTION_FIELDS.items():
        components["Mention"]["properties"][name]["description"] = description
    schemas = dict(zip(structs, references, strict=True))
    paths: dict[str, Schema] = {}
    for endpoint in endpoints:
        query = components[endpoint.query_type.__name__]
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = {
            "summary": endpoint.answer.__doc__,
            **_request(endpoint, query, schemas),
            "responses": _responses(endpoint, schemas),
        }
    info = {"title": "wikinym", "version": __version__, "description": "Offsets are code points, the end excluded."}
    return {"openapi": "3.1.0", "info": info, "paths": paths, "components": {"schemas": components}}


def _json_reply(endpoint: Endpoint) -> Any:
    return next((each for each in get_args(endpoint.reply_type) or [endpoint.reply_type] if each is not Content), None)


def _request(endpoint: Endpoint, query: Schema, schemas: dict[Any, Schema]) -> Schema:
    parameters = [
        {"name": name, "in": "query", "required": name in query["required"], "schema": schema}
        for name, schema in query["properties"].items()
    ]
    content: Schema = {}
    if endpoint.is_spotlight and endpoint.method == "POST":
        parameters, content = [], {"application/x-www-form-urlencoded": {"schema": schemas[endpoint.query_type]}}
    elif endpoint.body_type is str:
        content = dict.fromkeys(endpoint.media_types, _TEXT)
    elif endpoint.body_type is bytes:
        content = {FILE: {}}
    elif endpoint.body_type:
        content = {JSON: {"schema": schemas[endpoint.body_type]}}
    if endpoint.path.startswith(KB_PREFIX):
        parameters = [each for each in parameters if each["name"] != "kb"]
        parameters.append({"name": "kb", "in": "path", "required": True, **_TEXT})
    return {"parameters": parameters} | ({"requestBody": {"required": True, "content": content}} if content else {})


def _responses(endpoint: Endpoint, schemas: dict[Any, Schema]) -> Schema:
    reply = _json_reply(endpoint)
    content = ({JSON: {"schema": schemas[reply]}} if reply else {}) | dict.fromkeys(endpoint.media_types, _TEXT)
    failure = {"text/plain": _TEXT} if endpoint.is_spotlight else {JSON: {"schema": schemas[Failure]}}
    return {
        "200": {"description": "The answer.", "content": content},
        "4XX": {"description": "The request was refused, and the message says why.", "content": failure},
        "503": {
            "description": "The server is busy. Send the same request again later.",
            "headers": {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}},
            "content": failure,
        },
    }
