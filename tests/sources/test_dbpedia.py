import bz2
import random

import pytest
from sources.samples import PACKERS, instance_type, write

from wikinym.errors import WikinymError
from wikinym.sources.dbpedia import read_dbpedia

OSLO = instance_type("Oslo", "City")
SUBCLASS = "<http://www.w3.org/2000/01/rdf-schema#subClassOf>"


def read(path):
    """Each statement as language, title, class and parent."""
    rows = [row.values() for batch in read_dbpedia(path) for row in batch.to_pylist()]
    return [
        (code, title, name, None) if title else (None, None, subclass, name)
        for code, title, subclass, classes in rows
        for name in classes
    ]


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("AC/DC", "AC/DC"),
        ("Who_Killed_Zoë%3F", "Who Killed Zoë?"),
        ("Z%C3%BCrich_%28city%29", "Zürich (city)"),
        ("Z\\u00FCrich", "Zürich"),
        ("\\uD840\\uDC0B", "\U0002000b"),
        ("100%25_C++", "100% C++"),
        ('"Odd"_^name', '"Odd" ^name'),
    ],
)
def test_an_iri_gives_the_title(tmp_path, name, title):
    assert read(write(tmp_path / "types.nt", instance_type(name, "Band"))) == [("en", title, "Band", None)]


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_only_dbpedia_classes_of_pages_are_kept(tmp_path, suffix, line_end):
    text = "\ufeff# started 2020-01-01;\n\n" + OSLO + instance_type("Ulm", "Town", "de.dbpedia.org").replace(" ", "\t")
    text += instance_type("Oslo__Mayor__1", "PersonFunction") + instance_type("Oslo", "Wikidata:Q532")
    text += OSLO.replace("dbpedia.org/ontology", "schema.org") + OSLO.replace("#type", "#seeAlso")
    text += '<http://dbpedia.org/resource/Oslo> <http://xmlns.com/foaf/0.1/name> "Oslo by"@no .\n# completed'
    path = write(tmp_path / f"types.ttl{suffix}", text.replace("\n", line_end))
    assert read(path) == [("en", "Oslo", "City", None), ("de", "Ulm", "Town", None)]


@pytest.mark.parametrize(
    "text",
    [
        f"<http://dbpedia.org/ontology/City> {SUBCLASS} <http://dbpedia.org/ontology/Place> .",
        f"\ufeff@prefix : <http://dbpedia.org/ontology/> .\n:City {SUBCLASS} :Place,\n <http://schema.org/City> .",
        '<?xml version="1.0"?><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        'xmlns:s="http://www.w3.org/2000/01/rdf-schema#"><s:Class rdf:about="http://dbpedia.org/ontology/City">'
        '<s:subClassOf rdf:resource="http://dbpedia.org/ontology/Place"/></s:Class></rdf:RDF>',
    ],
)
@pytest.mark.parametrize("suffix", ["", ".bz2"])
def test_the_ontology_is_read_in_each_syntax(tmp_path, text, suffix):
    assert read(write(tmp_path / f"ontology{suffix}", text)) == [(None, None, "City", "Place")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (OSLO + OSLO[:-9], "line 2"),
        (OSLO + OSLO[:-3], "line 2"),
        (OSLO.strip() + OSLO, "line 1"),
        ((OSLO * 2 + OSLO.replace("Oslo", "Tromsø")).encode("latin-1"), "line 3"),
        (OSLO.encode("utf-16"), "line 1.*UTF-8"),
        ("title,type\nOslo,City\n", "line 1"),
        ("@prefix : <http://a/> .\n:a :b", "not Turtle"),
        ("<!DOCTYPE html><html>Not found</html>", "RDF/XML|no DBpedia"),
        ("", "no DBpedia instance types"),
    ],
)
def test_bad_files_are_refused(tmp_path, content, message):
    with pytest.raises(WikinymError, match=rf"types\.nt.*(?:{message})"):
        read(write(tmp_path / "types.nt", content))


def test_a_mangled_line_is_refused_or_read_but_leaves_the_others_whole(tmp_path):
    generator = random.Random(5)
    refused = 0
    for _ in range(300):
        start, end = sorted(generator.choices(range(len(OSLO)), k=2))
        mangled = OSLO[:start] + generator.choice(["", "<", ">", " ", ".", "\\", "%"]) + OSLO[end:]
        try:
            assert read(write(tmp_path / "types.nt", OSLO + mangled))[0] == ("en", "Oslo", "City", None)
        except WikinymError:
            refused += 1
    assert 0 < refused < 300


def test_a_damaged_header_between_bz2_streams_loses_nothing(tmp_path):
    path = tmp_path / "types.nt.bz2"
    path.write_bytes(bz2.compress(OSLO.encode()) + b"X" + bz2.compress(instance_type("Ulm", "Town").encode())[1:])
    assert [title for _, title, _, _ in read(path)] == ["Oslo", "Ulm"]


def test_real_files(shared_data):
    assert ("en", "!!!", "Band", None) in read(shared_data / "formats" / "dbpedia-3.4-instance-types.nt")
    assert (None, None, "NaturalEvent", "Event") in read(shared_data / "formats" / "dbpedia-ontology.owl.bz2")
