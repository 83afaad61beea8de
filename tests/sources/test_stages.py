"""What the files beside a dump add to a knowledge base."""

import json

import pyarrow.parquet as pq
import pytest
from sources.samples import dump, instance_type, item, page, sql, wikidata, write

import wikinym
from wikinym.errors import WikinymError
from wikinym.kb.store import KnowledgeBase

LINKS = "[[Bergen]] [[Tromsø]] [[Trondheim]] [[Nidaros]] [[Viken]] [[Mercury]] [[Duo]] [[Ada]]"
PAGES = [
    page(
        1,
        "Oslo",
        f"'''Oslo''' is a city. {LINKS} [[Category:Ports]] [[Gruppe:Capitals]] [[de:Oslo (Stadt)]] [[fr:Oslo]]",
    ),
    page(2, "Bergen", "'''Bergen''' is wet. [[Category:Ports]] [[Category:Ports|again]] [[de:Bergen (Norwegen)]]"),
    page(3, "Christiania", "#REDIRECT [[Oslo]]", redirect="Oslo"),
    page(4, "Mercury", "It may be:\n* [[Bergen]], in a poem"),
    page(5, "Ports", "[[Category:Places]] [[de:Kategorie:Hafen]]", namespace=14),
    page(6, "Stubs", "", namespace=14),
    page(7, "Infobox city", "", namespace=10),
    page(8, "Duo", "The '''Duo''' is a band."),
    page(9, "Ann", "#REDIRECT [[Duo]]", redirect="Duo"),
    page(10, "Bo", "#REDIRECT [[Duo]]", redirect="Duo"),
    page(11, "Ada King", "#REDIRECT [[Ada]]", redirect="Ada"),
]
TABLES = {
    "page_props": (
        "pp_page pp_propname pp_value",
        [
            (1, "wikibase_item", "Q585"),
            (4, "disambiguation", ""),
            (6, "hiddencat", ""),
            (20, "wikibase_item", "Q25804"),
            (22, "disambiguation", ""),
            (99, "wikibase_item", "Q1"),
        ],
    ),
    "page": (
        "page_id page_namespace page_title page_is_redirect",
        [(1, 0, "Old_name", 0), (20, 0, "Trondheim", 0), (21, 0, "Nidaros", 1), (22, 0, "Viken", 0)],
    ),
    "redirect": ("rd_from rd_namespace rd_title", [(21, 0, "Trondheim"), (3, 0, "Bergen"), (2, 0, "Oslo")]),
    "langlinks": ("ll_from ll_lang ll_title", [(1, "de", "Oslo"), (7, "de", "Vorlage:Infobox Ort"), (99, "de", "Weg")]),
    "categorylinks": ("cl_from cl_target_id", [(1, 50), (2, 51), (6, 52), (7, 51), (99, 51), (2, 53)]),
    "linktarget": ("lt_id lt_namespace lt_title", [(50, 14, "Ports"), (51, 14, "Stubs"), (52, 14, "Up_keep")]),
}
ITEMS = [
    item(585, {"enwiki": "Oslo", "frwiki": "Oslo (ville)", "eswiki": "Oslo"}, P31=[515], P646=["/m/05l64"]),
    item(586, {"enwiki": "Christiania"}, P31=[3]),
    item(26793, {"enwiki": "Bergen"}, P31=[515, 44782]),
    item(42328, {"enwiki": "Tromsø", "nowiki": "Tromsø by"}),
    item(7259, {"enwiki": "Ada King"}, P31=[5], P21=[6581072]),
    item(71, {"enwiki": "Ann"}, P31=[5]),
    item(72, {"enwiki": "Bo"}, P31=[5]),
    item(80, {"enwiki": "Category:Stubs", "frwiki": "Catégorie:Ébauche"}),
    item(515, P279=[486972]),
]
TYPES = [
    ("Oslo", "City"),
    ("Christiania", "Ship"),
    ("Ada_King", "Person"),
    ("Troms%C3%B8", "Town"),
    ("Nowhere", "Place"),
    ("Bergen_(Norwegen)", "Port", "de.dbpedia.org"),
    ("Duo", "Film", "de.dbpedia.org"),
]
ONTOLOGY = """@prefix o: <http://dbpedia.org/ontology/> .
o:City <http://www.w3.org/2000/01/rdf-schema#subClassOf> o:Place ."""


def write_dump(folder, tables):
    folder.mkdir()
    write(folder / "enwiki-20260101-pages-articles.xml.bz2", dump(*PAGES))
    for name in tables:
        write(folder / f"enwiki-20260101-{name}.sql.gz", sql(name, *TABLES[name], row_per_line=True))
    return folder


def rows(kb, table):
    """The table's rows, with titles in place of entity rows."""
    found = pq.read_table(kb.table(table)).to_pylist()
    return [
        tuple(kb.titles[value] if name == "entity" and value is not None else value for name, value in row.items())
        for row in found
    ]


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's [odd]")
    source = write_dump(folder / "dump", TABLES)
    siteinfo = {"query": {"namespacealiases": [{"id": 14, "*": "Gruppe"}]}}
    write(source / "enwiki-20260101-siteinfo-namespaces.json.gz", json.dumps(siteinfo))
    types = write(folder / "types.nt.bz2", "".join(instance_type(*one) for one in TYPES))
    side_files = {
        "wikidata": write(folder / "all.json.gz", wikidata(*ITEMS)),
        "dbpedia": [types, write(folder / "ontology.ttl", ONTOLOGY)],
    }
    return KnowledgeBase(wikinym.build(source, folder / "kb", partial=True, workers=1, **side_files))


def test_ids_come_from_the_page_itself_or_else_from_its_only_redirect_that_has_one(kb):
    assert sorted(rows(kb, "ids")) == [
        ("Ada", 7259, None, "female"),
        ("Bergen", 26793, None, None),
        ("Oslo", 585, "/m/05l64", None),
        ("Tromsø", 42328, None, None),
        ("Trondheim", 25804, None, None),
    ]


def test_ids_can_be_looked_up_both_ways(kb):
    oslo = kb.find_entity("Oslo")
    assert (kb.find_wikidata("Q585"), kb.array("entity_wikidata")[oslo]) == (oslo, 585)
    assert kb.array("entity_wikidata")[kb.find_entity("Duo")] == 0
    for absent in ("Q586", "Q0", "Q99999999", "Q" + "9" * 5000, "Q", "", "585", "P585", "Q５８５", "Q-1"):
        assert kb.find_wikidata(absent) is None


def test_sql_redirects_fill_in_and_never_override_the_xml(kb):
    assert sorted(rows(kb, "redirects")) == [
        ("Ada King", "Ada"),
        ("Ann", "Duo"),
        ("Bo", "Duo"),
        ("Christiania", "Oslo"),
        ("Nidaros", "Trondheim"),
    ]


def test_a_flagged_page_is_a_disambiguation_page(kb):
    assert kb.find_entity("Mercury") is None
    assert kb.find_entity("Viken") is None
    kinds = pq.read_table(kb.table("articles"), columns=["title", "kind"]).to_pylist()
    assert [row["title"] for row in kinds if row["kind"] == "disambiguation"] == ["Mercury"]


def test_language_links_come_from_sql_then_wikitext_then_wikidata(kb):
    assert set(rows(kb, "language_links")) == {
        (0, "Oslo", "Oslo", "de", "Oslo"),
        (0, "Oslo", "Oslo", "fr", "Oslo"),
        (0, "Oslo", "Oslo", "es", "Oslo"),
        (0, "Bergen", "Bergen", "de", "Bergen (Norwegen)"),
        (0, "Tromsø", "Tromsø", "no", "Tromsø by"),
        (10, "Infobox city", None, "de", "Vorlage:Infobox Ort"),
        (14, "Ports", None, "de", "Kategorie:Hafen"),
        (14, "Stubs", None, "fr", "Catégorie:Ébauche"),
    }


def test_classes(kb):
    assert sorted(rows(kb, "wikidata_classes")) == [("Ada", 5), ("Bergen", 515), ("Bergen", 44782), ("Oslo", 515)]
    assert rows(kb, "wikidata_subclasses") == [(515, 486972)]
    expected = [("Ada", "Person"), ("Bergen", "Port"), ("Oslo", "City"), ("Tromsø", "Town")]
    assert sorted(rows(kb, "dbpedia_classes")) == expected
    assert rows(kb, "dbpedia_subclasses") == [("City", "Place")]


def test_categories_come_from_wikitext_and_sql(kb):
    assert rows(kb, "categories") == [
        (0, "Capitals", None, False),
        (1, "Places", None, False),
        (2, "Ports", 5, False),
        (3, "Stubs", 6, True),
        (4, "Up keep", None, False),
    ]
    expected = [(0, 0, None), (1, None, 2), (2, 0, None), (2, 1, None), (3, 1, None), (4, None, 3)]
    assert rows(kb, "category_links") == expected


def test_files_that_add_nothing_are_pointed_out(tmp_path):
    notices = []
    wikinym.build(
        write_dump(tmp_path / "dump", ["categorylinks"]),
        tmp_path / "kb",
        partial=True,
        wikidata=write(tmp_path / "all.json", wikidata(item(1, {"dewiki": "Oslo"}))),
        dbpedia=write(tmp_path / "types.nt", instance_type("Nowhere", "Place")),
        notify=notices.append,
        workers=1,
    )
    for expected in ("No item in all.json", "No instance type", "6 rows of enwiki-20260101-categorylinks.sql.gz"):
        assert any(expected in notice for notice in notices)


@pytest.mark.parametrize("option", ["wikidata", "dbpedia"])
def test_a_wrong_side_file_stops_the_build_before_the_dump_is_read(tmp_path, option):
    cut_short = write(tmp_path / "wiki.xml", dump(*PAGES)[:-40])
    with pytest.raises(WikinymError, match=r"wrong\.txt"):
        wikinym.build(cut_short, tmp_path / "kb", workers=1, **{option: write(tmp_path / "wrong.txt", "Oslo,City\n")})


def test_real_parts_with_their_tables_and_wikidata(shared_data, tmp_path):
    folder = shared_data / "dumps" / "enwiki-20210701"
    items = folder / "wikidata-20210705-all.json.bz2"
    kb = KnowledgeBase(wikinym.build(folder, tmp_path / "kb", partial=True, wikidata=items, workers=1))
    assert kb.titles[kb.find_wikidata("Q177499")] == "Gandalf"
    assert {row[0]: row[3] for row in rows(kb, "ids")}["Boromir"] == "male"
    assert (0, "Gandalf", "Gandalf", "ru", "Гэндальф") in rows(kb, "language_links")
