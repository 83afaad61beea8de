import json

import pytest

import wikinym
from wikinym.errors import WikinymError

# A language with no rules, and pages that say nothing, so that every type must come from outside.
CODE = "sw"
RDF_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
SUBCLASS_OF = "<http://www.w3.org/2000/01/rdf-schema#subClassOf>"
ONTOLOGY = "http://dbpedia.org/ontology/"


def blank(*titles):
    return dict.fromkeys(titles, "Hakuna habari.")


def dbpedia_file(path, classes, parents=()):
    lines = [
        f"<http://sw.dbpedia.org/resource/{title}> {RDF_TYPE} <{ONTOLOGY}{name}> ."
        for title, names in classes.items()
        for name in names.split()
    ]
    lines += [f"<{ONTOLOGY}{child}> {SUBCLASS_OF} <{ONTOLOGY}{parent}> ." for child, parent in parents]
    path.write_text("\n".join(lines) + "\n")
    return path


def item(number, title=None, **claims):
    def statement(name, value):
        datavalue = {"type": "wikibase-entityid", "value": {"numeric-id": value, "id": f"Q{value}"}}
        return {"rank": "normal", "mainsnak": {"snaktype": "value", "property": name, "datavalue": datavalue}}

    record = {
        "type": "item",
        "id": f"Q{number}",
        "claims": {name: [statement(name, value) for value in values] for name, values in claims.items()},
        "sitelinks": {"swwiki": {"site": "swwiki", "title": title}} if title else {},
    }
    return json.dumps(record, separators=(",", ":"))


def test_dbpedia_classes_follow_the_conll_guidelines(typed, tmp_path):
    classes = {
        "Ada": "Agent Animal Person Scientist Species",
        "Ligi": "Agent Organisation SportsLeague",
        "Gazeti": "Work WrittenWork PeriodicalLiterature Newspaper",
        "Mnara": "Lighthouse",
        "Nyuki": "Species Animal Insect",
    }
    parents = [("Lighthouse", "Tower"), ("Tower", "ArchitecturalStructure")]
    wiki = typed(blank(*classes), CODE, dbpedia=dbpedia_file(tmp_path / "types.nt", classes, parents))
    assert {title: (wiki.classes[title], row.fine_type, row.source) for title, row in wiki.rows.items()} == {
        "Ada": ("PER", "Scientist", "dbpedia"),
        "Ligi": ("MISC", "SportsLeague", "dbpedia"),
        "Gazeti": ("ORG", "Newspaper", "dbpedia"),
        "Mnara": ("LOC", "Lighthouse", "dbpedia"),
        "Nyuki": ("concept", "Insect", "dbpedia"),
    }


def test_an_outside_source_outvotes_the_rules(typed, tmp_path):
    pages = {"Gull": "{{Infobox settlement}} '''Gull''' is a town in Norway. [[Category:Towns in Norway]]"}
    types = tmp_path / "types.nt"
    types.write_text(f"<http://dbpedia.org/resource/Gull> {RDF_TYPE} <{ONTOLOGY}Company> .\n")
    assert typed(pages, dbpedia=types).classes == {"Gull": "ORG"}


def test_wikidata_classes_lead_to_their_nearest_root(typed, tmp_path):
    items = [
        item(9001, "Ada", P31=[5], P21=[6581072]),
        item(9002, "Mji", P31=[8001]),
        item(9003, "Klabu", P31=[8003]),
        item(9004, "Kiti", P279=[8004]),
        item(9005, "Farasi", P31=[16521], P21=[6581097]),
        # A town is as near to "organisation" as to "settlement", and lies on a cycle.
        item(8001, P279=[8002]),
        item(8002, P279=[8001, 43229, 486972]),
        item(8003, P279=[43229, 8002]),
    ]
    path = tmp_path / "wikidata.json"
    path.write_text("[\n" + ",\n".join(items) + "\n]\n")
    wiki = typed(blank("Ada", "Mji", "Klabu", "Kiti", "Farasi"), CODE, wikidata=path)
    assert wiki.classes == {"Ada": "PER", "Mji": "LOC", "Klabu": "ORG", "Kiti": "concept", "Farasi": "concept"}
    assert {title: row.gender for title, row in wiki.rows.items() if row.gender} == {"Ada": "female"}


def test_types_come_over_by_either_sides_links_and_by_wikidata_id(typed):
    english = typed(
        {
            "Ada Vik": "'''Ada Vik''' is a poet. She sings. [[Category:1950 births]] [[sw:Bi Ada]]",
            "Gull": "{{Infobox ship}} '''Gull''' is a ship in Oslo.",
            "Vik": "{{Infobox settlement}} '''Vik''' is a town in Norway.",
            "Vikby": "#REDIRECT [[Vik]]",
            "Oar": "An '''oar''' is a tool for rowing. Each oar is long. [[sw:Kasia]]",
        },
        site={"wikidata": {"Gull": "Q77"}},
    )
    pages = blank("Bi Ada", "Shakwe", "Kasia") | {"Mji": "Hakuna habari. [[en:vikby]]"}
    wiki = typed(pages, CODE, site={"wikidata": {"Shakwe": "Q77"}}, types_from=english.folder)
    assert wiki.classes == {"Bi Ada": "PER", "Shakwe": "MISC", "Mji": "LOC", "Kasia": "concept"}
    assert {row.source for row in wiki.rows.values()} == {"other_wiki"}
    assert wiki.rows["Bi Ada"].gender == "female"
    assert "No type was carried over" in typed(blank("Mji"), CODE, types_from=english.folder).notices


def test_types_from_a_linker_file(typed, tmp_path):
    pages = {"Gull": "{{Infobox ship}} '''Gull''' is a ship.", "Vik": "{{Infobox settlement}} It is a town in Norway."}
    wikinym.export(typed(pages, site={"wikidata": {"Gull": "Q77"}}).folder, "linker", tmp_path / "en.wikinym")
    pages = blank("Shakwe") | {"Mji": "Hakuna habari. [[en:vik]]"}
    wiki = typed(pages, CODE, site={"wikidata": {"Shakwe": "Q77"}}, types_from=(tmp_path / "en.wikinym").as_uri())
    assert wiki.classes == {"Shakwe": "MISC", "Mji": "LOC"}
    assert {row.source for row in wiki.rows.values()} == {"other_wiki"}


def test_equal_titles_are_weak_links(typed):
    town = "{{Infobox settlement}} It is a town in Norway."
    english = typed({"Vik": town, "Pain": town})
    pages = blank("Vik", "Pain") | {"Mkate": "Kula [[pain]] na [[pain]] na [[pain]] na [[pain]]."}
    wiki = typed(pages, CODE, types_from=english.folder)
    assert (wiki.classes["Vik"], wiki.rows["Vik"].source) == ("LOC", "same_title")
    assert wiki.classes["Pain"] == "concept"


def test_other_names_and_given_names_are_weak_links_too(typed):
    people = {f"Ada {surname}": "[[Category:1950 births]]" for surname in ("Vik", "Moe", "Lund", "Eide")}
    english = typed(people | {"Gull Bay": "{{Infobox settlement}} It is a town in Norway."})
    pages = blank("Ada Juma", "Ada ya shule", "Kijiji") | {
        "Gull Bay": "#REDIRECT [[Kijiji]]",
        "Ghuba": "'''Ghuba''' (kwa Kiingereza: Gull Bay; kwa Kifaransa: Baie) ni hapa.",
        "Juma": "'''Juma''' (Gull Bay, 1950) ni hapa.",
    }
    wiki = typed(pages, CODE, types_from=english.folder)
    taught = {title: row.type for title, row in wiki.rows.items() if row.source == "same_title"}
    assert taught == {"Ada Juma": "PER", "Kijiji": "LOC", "Ghuba": "LOC"}


def test_types_from_must_be_a_knowledge_base(make_dump, tmp_path):
    with pytest.raises(WikinymError, match="not a knowledge base"):
        wikinym.build(make_dump(blank("Mji"), CODE), tmp_path / "kb", types_from=tmp_path)


def test_a_language_with_no_file_gets_the_english_rules_through_language_links(typed):
    pages = {
        "Category:Waliozaliwa 1950": "[[en:Category:1950 births]]",
        "Category:Shule": "[[en:Category:Schools]]",
        "Category:Shule za Kenya": "[[Category:Shule]]",
        "Template:Jedwali la mji": "[[en:Template:Infobox settlement]]",
        "Ada": "Hakuna habari. [[Category:Waliozaliwa 1950]]",
        "Mji": "{{Jedwali la mji}} Hakuna habari.",
        "Alliance": "Hakuna habari. [[Category:Shule za Kenya]]",
        "Vita": "Hakuna habari. [[en:Battle of Vik]]",
        "Kanuni": "Hakuna habari. [[en:Quantum logic]]",
    }
    wiki = typed(pages, CODE)
    assert wiki.classes == {"Ada": "PER", "Mji": "LOC", "Alliance": "ORG", "Vita": "MISC", "Kanuni": "concept"}
    assert "--types-from" not in wiki.notices
