"""DBpedia's instance types and its class hierarchy."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph

from wikinym.errors import WikinymError
from wikinym.files.reading import open_bytes
from wikinym.sources.chunks import read_chunks, whole_lines
from wikinym.sources.ntriples import BadLineError, find_statements

# A row gives classes: either those of a page in the Wikipedia of some language, or the parents of a subclass.
SCHEMA = pa.schema(
    {"code": pa.string(), "title": pa.string(), "subclass": pa.string(), "classes": pa.list_(pa.string())}
)

_PREDICATES = ("http://www.w3.org/1999/02/22-rdf-syntax-ns#type", "http://www.w3.org/2000/01/rdf-schema#subClassOf")
_ONTOLOGY = "http://dbpedia.org/ontology/"
_CLASS = rf"^{re.escape(_ONTOLOGY)}(?P<name>[^/:]+)$"
_SITE = r"^https?://(?:(?P<code>[a-z-]+)\.)?dbpedia\.org$"
_UNICODE_ESCAPE = re.compile(r"\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8}")
_XML_START = re.compile(rb"\s*<(?:\?xml|!|\w+:RDF)")
_HEAD_BYTES = 1 << 14
_BATCH_ROWS = 50_000

# Subjects, where each one's run of statements ends, and objects.
_Statements = tuple[list[str], list[int], list[str]]


def read_dbpedia(path: Path) -> Iterator[pa.RecordBatch]:
    """A file of instance types or of the ontology, as N-Triples, Turtle or RDF/XML, in SCHEMA."""
    with open_bytes(path) as file:
        head = file.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
    if _XML_START.match(head):
        statements = _parse(path, pyoxigraph.RdfFormat.RDF_XML)
    # The type files have a statement a line, even those named .ttl.
    elif re.search(rb"^\s*@?(?:prefix|base)\s|;\s*$", head, re.IGNORECASE | re.MULTILINE):
        statements = _parse(path, pyoxigraph.RdfFormat.TURTLE)
    else:
        statements = _scan_lines(path)
    found = False
    for subjects, run_ends, objects in statements:
        if subjects and (batch := _batch(subjects, run_ends, objects)):
            found = True
            yield batch
    if not found:
        raise WikinymError(f"{path} has no DBpedia instance types and no subclasses of the DBpedia ontology.")


def _scan_lines(path: Path) -> Iterator[_Statements]:
    predicates = (f"<{_PREDICATES[0]}>".encode(), f"<{_PREDICATES[1]}>".encode())
    lines_read = 0
    for text in whole_lines(read_chunks(path), path):
        if b"\r" in text:
            text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        try:
            yield find_statements(text, predicates)
        except BadLineError as error:
            lines_before, line = error.args
            raise WikinymError(
                f"{path}, line {lines_read + lines_before + 1}: this is not a whole N-Triples statement in UTF-8: "
                f"{line[:80].decode(errors='replace')!r}"
            ) from error
        lines_read += text.count(b"\n")


def _parse(path: Path, syntax: pyoxigraph.RdfFormat) -> Iterator[_Statements]:
    with open_bytes(path) as file:
        if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
            file.seek(0)
        pairs = (
            (quad.subject.value, quad.object.value)
            for quad in pyoxigraph.parse(file, syntax, base_iri=_ONTOLOGY, lenient=True)
            if quad.predicate.value in _PREDICATES
            and isinstance(quad.subject, pyoxigraph.NamedNode)
            and isinstance(quad.object, pyoxigraph.NamedNode)
        )
        try:
            while batch := list(islice(pairs, _BATCH_ROWS)):
                yield [pair[0] for pair in batch], list(range(1, len(batch) + 1)), [pair[1] for pair in batch]
        except SyntaxError as error:
            raise WikinymError(f"{path} is not Turtle or RDF/XML in UTF-8: {error.msg}") from error


def _batch(subjects: list[str], run_ends: list[int], objects: list[str]) -> pa.RecordBatch:
    iris = pa.array([_decoded(iri) if "%" in iri or "\\" in iri else iri for iri in subjects], pa.string())
    site, name = _split_iris(iris)
    code = _extract(site, _SITE)
    code = pc.if_else(pc.equal(code, ""), "en", code)
    # No title has two spaces in a row: such a subject is a node that DBpedia made for a part of a page.
    is_page = pc.and_(code.is_valid(), pc.invert(pc.match_substring(name, "__")))
    title = pc.if_else(is_page, pc.replace_substring(name, "_", " "), None)
    subclass = _extract(pc.if_else(code.is_valid(), None, iris), _CLASS)

    names = _extract(pa.array(objects, pa.string()), _CLASS)
    kept_before = np.concatenate([[0], np.cumsum(names.is_valid().to_numpy(zero_copy_only=False))])
    classes = pa.ListArray.from_arrays(kept_before[[0, *run_ends]].astype(np.int32), names.drop_null())
    is_useful = pc.and_(pc.or_(is_page, subclass.is_valid()), pc.greater(classes.value_lengths(), 0))
    return pa.record_batch([code, title, subclass, classes], schema=SCHEMA).filter(is_useful)


def _split_iris(iris: pa.Array) -> tuple[pa.Array, pa.Array]:
    """What comes before and after "/resource/". The title can hold more slashes."""
    parts = pc.split_pattern(iris, "/resource/", max_splits=1)
    return pc.list_element(parts, 0), parts.values.take(pc.subtract(parts.offsets[1:], 1))


def _extract(values: pa.Array, pattern: str) -> pa.Array:
    """The pattern's one group, or null. Few of the values differ, so each is matched once."""
    encoded = values.dictionary_encode()
    return pc.struct_field(pc.extract_regex(encoded.dictionary, pattern), 0).take(encoded.indices)


def _decoded(iri: str) -> str:
    """Old releases percent-encode all but ASCII letters, or use escapes: two for a character beyond the first plane."""
    iri = _UNICODE_ESCAPE.sub(lambda escape: chr(min(int(escape[0][2:], 16), 0x10FFFF)), iri)
    return unquote(iri.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
