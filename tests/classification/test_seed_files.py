import pytest

import wikinym
from wikinym.classification.seed_files import SeedSet, SeedType, read_seeds
from wikinym.errors import WikinymError

SEEDS = SeedSet({"Poet": SeedType(["Poets", "Skålds"], "PER"), "Vessel": SeedType(["Ships"])})
TABLE = "type,category,coarse_type\nPoet,Poets,PER\nPoet,Skålds,\nVessel,Ships,\n"
TOML = '[types.Poet]\ncoarse_type = "PER"\ncategories = ["Poets", "Skålds"]\n[types.Vessel]\ncategories = ["Ships"]\n'
PAGES = {
    "Category:Sonneteers": "[[Category:Poets]]",
    "Category:Poets": "[[Category:Sonneteers]]",
    "Ada Vik": "'''Ada Vik''' wrote. [[Category:Sonneteers]] [[Category:Laureates]]",
    "Bo Lund": "'''Bo Lund''' won. [[Category:Laureates]]",
    "Gull": "'''Gull''' sank. [[Category:Ships]]",
    "Sonnet": "A '''sonnet''' is short. Each sonnet rhymes. [[Category:Poets]] [[Category:Verse]]",
    "Ode to Rain": "'''Ode to Rain''' is long. [[Category:Verse]]",
}


def saved(tmp_path, name, text, encoding="utf-8"):
    path = tmp_path / name
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("seeds.toml", TOML, "utf-8"),
        ("seeds.toml", TOML.replace("\n", "\r\n"), "utf-16"),
        ("seeds.csv", TABLE, "utf-8-sig"),
        ("seeds.csv", "Our seeds\r\n\r\n" + TABLE.replace(",", ";").replace("\n", "\r\n\r\n"), "utf-8"),
        ("seeds.csv", TABLE.replace("type,category,coarse_type", "Type,Category,Coarse_Type"), "utf-8"),
        ("seeds.txt", TABLE.replace(",", "\t"), "utf-16"),
    ],
)
def test_every_way_to_save_the_seeds_reads_alike(tmp_path, name, text, encoding):
    assert read_seeds(saved(tmp_path, name, text, encoding)) == SEEDS


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("seeds.csv", "type,category\n", "names no seed"),
        ("seeds.csv", "type,category\nPoet,\n", "line 2: a seed needs both"),
        ("seeds.csv", TABLE + "Poet,Bards,ORG\n", "line 5: Poet is ORG here, but PER above"),
        ("seeds.csv", TABLE + "Town,Towns,Place\n", "line 5: the coarse type 'Place' is not one of"),
        ("seeds.toml", "[types.Poet\n", "line 1"),
        ("seeds.toml", 'similarity = "jaccard"\n' + TOML, "similarity"),
        ("seeds.toml", "rounds = 1000000\n" + TOML, "rounds"),
    ],
)
def test_bad_seeds_are_refused_with_their_cause(tmp_path, name, text, message):
    with pytest.raises(WikinymError, match=f"{name}.*{message}"):
        read_seeds(saved(tmp_path, name, text))


def test_a_users_types_reach_articles_by_graph_and_by_bootstrapping(typed, tmp_path):
    wiki = typed(PAGES, seeds=saved(tmp_path, "seeds.csv", TABLE.replace(",Poets,", ",category:poets,")))
    found = {title: (row.type, row.fine_type, row.source) for title, row in wiki.rows.items()}
    assert found["Ada Vik"] == ("PER", "Poet", "seeds")
    assert found["Bo Lund"] == ("PER", "Poet", "bootstrapping")
    assert found["Gull"][:2] == (None, "Vessel")
    assert found["Sonnet"][:2] == found["Ode to Rain"][:2] == (None, None)
    assert "lacks 1 of the categories" in wiki.notices
    report = wiki.reports["bootstrapping"]
    assert [step["added"] for step in report["rounds"][:2]] == [{"Poet": 1, "Vessel": 1}, {"Poet": 1, "Vessel": 0}]
    assert report["telling_categories"] == {"Poet": ["Laureates", "Sonneteers"], "Vessel": ["Ships"]}
    assert wikinym.load(wiki.folder)("We met Ada Vik there.").mentions[0].fine_type == "Poet"


def test_seeds_of_another_wiki_are_refused(typed, tmp_path):
    with pytest.raises(WikinymError, match="none of the categories"):
        typed(PAGES, seeds=saved(tmp_path, "seeds.csv", "type,category\nPER,Personnes\n"))


def test_the_shipped_seeds_type_what_no_rule_does(typed):
    wiki = typed(PAGES | {"Category:Poets": "[[Category:People by occupation]]"})
    assert (wiki.rows["Ada Vik"].type, wiki.rows["Ada Vik"].source) == ("PER", "bootstrapping")
    assert wiki.rows["Ada Vik"].fine_type is None


def test_latgalian_gets_types_from_a_seeds_file(typed, shared_data, tmp_path):
    seeds = """type,category,coarse_type
        PER,Zeimeigi Latgolys ļauds,
        Country,Pasauļa vaļsteibys,LOC
        Town,Latvejis mīsti,LOC
        Lake,Latgolys azari,LOC
    """
    dump = shared_data / "dumps/ltgwiki-20170901-pages-articles.xml.bz2"
    wiki = typed(dump, seeds=saved(tmp_path, "seeds.csv", seeds))
    found = {title: (wiki.classes[title], wiki.rows[title].fine_type) for title in wiki.rows}
    assert found["Fraņcs Trasuns"] == ("PER", None)
    assert found["Norvegeja"] == ("LOC", "Country")
    assert found["Ludza"] == ("LOC", "Town")
    assert found["Rāzna"] == ("LOC", "Lake")
    assert found["Snāgs"] == ("concept", None)
    rounds = wiki.reports["bootstrapping"]["rounds"]
    assert len(rounds) == 11
    assert rounds[-1]["unclassified"] < rounds[0]["unclassified"]
