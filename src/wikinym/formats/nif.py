"""NIF in Turtle, as GERBIL sends and expects it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from urllib.parse import quote, unquote

import msgspec

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats.annotated import WriteOptions, Writer, checked, require_few_overlaps
from wikinym.formats.iris import UNKNOWN_PREFIX, entity_iri, is_iri, name_entity
from wikinym.text.allowance import claim

_NIF = "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#"
_ITS = "http://www.w3.org/2005/11/its/rdf#"
_DBPEDIA = "http://dbpedia.org/ontology/"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_SAME_AS = "http://www.w3.org/2002/07/owl#sameAs"
_HEADER = f"@prefix nif: <{_NIF}> .\n@prefix itsrdf: <{_ITS}> .\n@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n"

_OWN_CLASS = "urn:wikinym:type:"
_OWN_CONTEXT = re.compile(r"urn:wikinym:document:[0-9a-f]+:([^#]*)#.*")
_CLASS_OF_TYPE = {"PER": _DBPEDIA + "Person", "ORG": _DBPEDIA + "Organisation", "LOC": _DBPEDIA + "Place"}
# By the last part of a class IRI, which DBpedia, DUL, schema.org, FOAF and NERD share.
_TYPE_OF_CLASS = {"Person": "PER", "Organisation": "ORG", "Organization": "ORG", "Place": "LOC", "Location": "LOC"}

# A long prefix that is used often would fill the memory. Real files grow less than ten times.
_MAX_EXPANSION = 50
# The memory of a triple apart from its strings, if it is the first of its subject.
_TRIPLE_BYTES = 700

_Properties = defaultdict[str, list[str]]


def read(lines: Iterable[str], name: str) -> Iterator[Document]:
    """Each context with its mentions. A document's id is its context's IRI, which the writer then keeps."""
    turtle = "".join(lines)
    graph = _parse(turtle, name)
    phrases: defaultdict[str, list[str]] = defaultdict(list)
    for node, properties in graph.items():
        own_contexts = set(properties[_NIF + "referenceContext"])
        if len(own_contexts) > 1:
            raise WikinymError(f"{_place(turtle, name, node)}: a span cannot lie in more than one context.")
        for context in own_contexts:
            phrases[context].append(node)
    contexts = [node for node, properties in graph.items() if properties[_NIF + "isString"]]
    if orphans := phrases.keys() - contexts:
        raise WikinymError(f"{_place(turtle, name, min(orphans))}: this context has no text (nif:isString).")
    if not contexts:
        raise WikinymError(f"{name} holds no NIF context (no node has nif:isString).")
    for context in contexts:
        text = graph[context][_NIF + "isString"][0]
        mentions, covered = [], 0
        for node in phrases[context]:
            if not _is_mention(graph[node]):
                continue
            try:
                mentions += checked([_mention(graph[node], graph)], text, node)
            except (WikinymError, ValueError, IndexError) as error:
                raise WikinymError(
                    f"{_place(turtle, name, node)}: a mention needs numbers for beginIndex, endIndex and any "
                    f"taConfidence, and a span that is not empty or outside its text of {len(text)} characters."
                ) from error
            covered += len(mentions[-1].text)
            require_few_overlaps(covered, text, name)
        own = _OWN_CONTEXT.fullmatch(context)
        yield Document(text, checked(mentions, text, name), (unquote(own[1]) or None) if own else context)


def _parse(turtle: str, name: str) -> dict[str, _Properties]:
    import pyoxigraph

    graph: dict[str, _Properties] = defaultdict(partial(defaultdict, list))
    room = _MAX_EXPANSION * len(turtle)
    try:
        # Published data sets have IRIs that a strict parser refuses.
        for quad in pyoxigraph.parse(turtle, format=pyoxigraph.RdfFormat.TURTLE, lenient=True):
            subject, value = getattr(quad.subject, "value", ""), getattr(quad.object, "value", "")
            predicate = quad.predicate.value
            graph[subject][predicate].append(value)
            size = len(subject) + len(predicate) + len(value)
            claim(_TRIPLE_BYTES + size)
            room -= size
            if room < 0:
                raise WikinymError(f"{name} grows over {_MAX_EXPANSION} times as its prefixes are written out.")
    except SyntaxError as error:
        raise WikinymError(f"{name}, line {error.lineno}: this is not Turtle. {error.msg}") from error
    return dict(graph)


def _place(turtle: str, name: str, node: str) -> str:
    """The parser keeps no positions, so look for the node where it is a subject, or else anywhere."""
    iri = re.escape(f"<{node}>")
    match = re.search(f"^{iri}", turtle, re.MULTILINE) or re.search(iri, turtle)
    line = turtle.count("\n", 0, match.start()) + 1 if match else None
    return f"{name}, line {line}, <{node}>" if line else f"{name}, <{node}>"


def _is_mention(properties: _Properties) -> bool:
    """Sentences, paragraphs and words point to their context too."""
    if properties[_ITS + "taIdentRef"] or properties[_ITS + "taClassRef"]:
        return True
    classes = {iri.removeprefix(_NIF) for iri in properties[_TYPE]}
    return "Phrase" in classes or classes.isdisjoint(["Sentence", "Paragraph", "Section", "Title", "Word", "Context"])


def _mention(properties: _Properties, graph: dict[str, _Properties]) -> Mention:
    mention = Mention(int(properties[_NIF + "beginIndex"][0]), int(properties[_NIF + "endIndex"][0]))
    classes = list(properties[_ITS + "taClassRef"])
    for iri in properties[_ITS + "taIdentRef"]:
        entity = graph.get(iri, defaultdict(list))
        classes += entity[_TYPE]
        for same in (iri, *entity[_SAME_AS]):
            if ":" in same:
                name_entity(mention, same.replace(" ", "_"))
    for iri in classes:
        if iri.startswith(_OWN_CLASS):
            mention.type = unquote(iri.removeprefix(_OWN_CLASS))
        elif type := _TYPE_OF_CLASS.get(re.split("[#/]", iri)[-1]):
            mention.type = mention.type or type
        elif iri.startswith(_DBPEDIA):
            mention.fine_type = mention.fine_type or unquote(iri.removeprefix(_DBPEDIA))
    for confidence in properties[_ITS + "taConfidence"]:
        mention.confidence = float(confidence)
        mention.score = mention.confidence if mention.id or mention.title else 0.0
    return mention


def writer(options: WriteOptions) -> Writer:
    return Writer(partial(_encode, options=options), _HEADER.encode())


def _encode(document: Document, options: WriteOptions) -> bytes:
    context = _context_iri(document)
    whole = f"#char=0,{len(document.text)}"
    # Contexts that differ only in their fragment must not share the IRIs of their mentions.
    base = context.removesuffix(whole)
    prefix = base + ("&char=" if "#" in base else "#char=")
    statements = [f"{_node(context, 'Context', 0, len(document.text))}nif:isString {_string(document.text)} .\n"]
    namespace, wiki = options.namespace, options.wiki
    for mention in document.mentions:
        start, end = mention.start, mention.end
        text = document.text[start:end]
        # GERBIL discards a mention without an IRI, and fails the document if that mention has a confidence.
        entity = entity_iri(mention, namespace, wiki) or UNKNOWN_PREFIX + quote("_".join(text.split()))
        statements.append(
            f"{_node(f'{prefix}{start},{end}', 'Phrase', start, end)}nif:anchorOf {_string(text)} ;\n"
            f"    nif:referenceContext <{context}> ;\n"
            f"    itsrdf:taIdentRef <{entity}> ;\n"
            f"{_class_lines(mention.type, mention.fine_type)}"
            f'    itsrdf:taConfidence "{mention.certainty}"^^xsd:double .\n'
        )
    return "".join(statements).encode()


def _context_iri(document: Document) -> str:
    if isinstance(document.id, str) and is_iri(document.id):
        return document.id
    # Ids may be missing or repeated, and two texts must never share a context.
    digest = hashlib.blake2b(document.text.encode(), digest_size=8).hexdigest()
    name = "" if document.id is None else quote(str(document.id), safe="")
    return f"urn:wikinym:document:{digest}:{name}#char=0,{len(document.text)}"


@lru_cache(1024)
def _class_lines(type: str | None, fine_type: str | None) -> str:
    classes = [_CLASS_OF_TYPE.get(type) or _OWN_CLASS + quote(type)] if type else []
    if fine_type and fine_type.isalpha() and fine_type.isascii():
        classes.append(_DBPEDIA + fine_type)
    return "".join(f"    itsrdf:taClassRef <{iri}> ;\n" for iri in dict.fromkeys(classes))


def _node(iri: str, kind: str, start: int, end: int) -> str:
    """Its first statements, up to where the next one starts."""
    return (
        f"\n<{iri}>\n    a nif:{kind}, nif:String, nif:RFC5147String ;\n"
        f'    nif:beginIndex "{start}"^^xsd:nonNegativeInteger ;\n'
        f'    nif:endIndex "{end}"^^xsd:nonNegativeInteger ;\n    '
    )


def _string(text: str) -> str:
    """Every escape in a JSON string means the same in Turtle."""
    return msgspec.json.encode(text).decode()
