"""`wikinym.Wiki`"""

import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import wikinym
from wikinym import NotFoundError, Wiki, WikinymError
from wikinym.demo.miniature import MiniatureWiki


@pytest.fixture(scope="module")
def wiki(demo_kb):
    return Wiki(demo_kb)


@pytest.fixture(scope="module")
def partial(tmp_path_factory):
    """Two overlapping parts of a wiki that has links to missing pages, with wikitext and Wikidata."""
    folder = tmp_path_factory.mktemp("partial")
    pages = {
        "Oslo": "'''Oslo''' 🙂 lies on the [[Oslofjord|fjord]] near [[Ski]], since [[1]].{{Box|twin=[[Bergen]]}}"
        "[[Category:Cities: old]]",
        "Bergen": "A short copy on [[Oslo]]. [[Category:Stubs]]",
        "Ski": "'''Ski''' may be:\n* [[Oslo]]\n{{disambiguation}}[[de:Ski (Begriffsklärung)]]",
    }
    later = {**pages, "Bergen": "'''Bergen''' is a rainy city with a long history. [[Category:Cities: old]]"}
    dumps = [
        MiniatureWiki(part).write_dump(folder / name).rename(folder / f"{name}.xml")
        for name, part in (("a", pages), ("b", later))
    ]
    (folder / "wikidata.json").write_text(
        '[\n{"type":"item","id":"Q585","claims":{"P646":[{"rank":"normal","mainsnak":{"snaktype":"value",'
        '"datavalue":{"value":"/m/05l64"}}}]},"sitelinks":{"enwiki":{"site":"enwiki","title":"Oslo"}}}\n]\n'
    )
    options = {"partial": True, "keep_wikitext": True, "wikidata": folder / "wikidata.json"}
    return Wiki(wikinym.build(dumps, folder / "kb", workers=1, **options))


def test_an_entity_has_every_stored_field(wiki):
    curie = wiki.entity("Marie Curie")
    assert (curie.id, curie.wikidata, curie.page_id, curie.freebase) == ("Q7186", "Q7186", 1, None)
    assert (curie.is_name, curie.type, curie.gender, curie.source) == (True, "PER", "female", "rules")
    assert (curie.infobox, curie.head_noun) == ("scientist", "physicist")
    assert 0.5 < curie.confidence <= 1
    assert curie.first_sentence.endswith("working life in France.")
    assert curie.names[0] == "Marie Curie"
    assert {"Curie", "Madame Curie", "Maria Skłodowska"} <= set(curie.names)
    assert curie.url == "https://en.wikipedia.org/wiki/Marie_Curie"
    assert curie.link_count >= len(curie.links_in) > 2


def test_a_concept_has_no_type(wiki):
    jazz = wiki.entity("Jazz")
    assert (jazz.is_name, jazz.type, jazz.confidence, jazz.gender) == (False, None, None, None)


@pytest.mark.parametrize("key", ["marie_Curie", " Marie  Curie#Life", "Madame Curie", "Q7186", "enwiki:1"])
def test_an_entity_is_found_by_any_spelling_or_id(wiki, key):
    assert wiki.entity(key) == wiki.entity("Marie Curie") != wiki.entity("Pierre Curie")


def test_every_id_leads_back_to_its_entity(wiki, partial):
    for each in (wiki, partial):
        assert all(each.entity(id=entity.id) == entity for entity in each.entities())
    assert partial.entity("1").id == "enwiki:1"
    assert partial.entity("Oslo").freebase == "/m/05l64"


@pytest.mark.parametrize("kind", ["entity", "article", "category"])
@pytest.mark.parametrize("title", ["Nowhere", "", "Atlantis", "Vicious circle", "Q0", "enwiki:99999", "\ud800"])
def test_a_missing_page(wiki, kind, title):
    assert getattr(wiki, f"find_{kind}")(title) is None
    assert title not in wiki
    with pytest.raises(NotFoundError, match=f"has no {kind}"):
        getattr(wiki, kind)(title)


def test_an_error_says_where_else_to_look(wiki, partial):
    with pytest.raises(LookupError, match="disambiguation page"):
        wiki.entity("Mercury")
    with pytest.raises(NotFoundError, match="not in the dump"):
        partial.article("Oslofjord")


def test_links_are_slices_of_the_text_with_redirects_followed(wiki, partial):
    article = partial.article("Oslo")
    assert [article.text[link.start : link.end] for link in article.links] == ["fjord", "Ski", "1"]
    assert article.links[0].entity == partial.entity("Oslofjord")
    assert article.links[0].entity.article is None
    assert (article.links[1].title, article.links[1].entity) == ("Ski", None)
    link = wiki.article("Michelle Obama").links[-1]
    assert (link.text, link.target, link.title) == ("New York Times", "New York Times", "The New York Times")


def test_links_out_include_those_of_templates(partial):
    assert partial.article("Oslo").links_out.titles == ["Ski", "Bergen"]
    assert partial.entity("Oslofjord").links_in.titles == ["Oslo"]


def test_links_in_mirror_links_out(wiki):
    links_out = {(article, target) for article in wiki.articles() for target in article.links_out}
    links_in = [(source, article) for article in wiki.articles() for source in article.links_in]
    assert len(links_in) == len(links_out) > 400
    assert set(links_in) == links_out


def test_redirects(wiki):
    assert wiki.article("USA").redirects == ["U.S.", "US", "USA", "United States of America"]
    assert wiki.entity("Ulm").redirects == []


def test_a_disambiguation_page_is_an_article_but_no_entity(wiki, partial):
    page = wiki.article("mercury (disambiguation)")
    assert (page.title, page.kind, page.entity) == ("Mercury", "disambiguation", None)
    assert page.redirects == ["Mercury (disambiguation)"]
    assert page.links_out.titles == ["Mercury (planet)", "Mercury (element)", "Freddie Mercury"]
    assert partial.article("Ski").links_in.titles == ["Oslo"]
    assert partial.article("Ski").language_links == {"de": "Ski (Begriffsklärung)"}


def test_a_page_in_two_parts_of_a_dump_counts_once(partial):
    assert sorted(map(str, partial.articles())) == ["Bergen", "Oslo", "Ski"]
    assert partial.article("Oslo").links_in.titles == ["Ski"]
    assert partial.category("Cities: old").articles.titles == ["Oslo", "Bergen"]
    assert partial.article("Bergen").categories.titles == ["Cities: old"]


def test_wikitext_needs_the_build_option(wiki, partial):
    assert partial.article("Bergen").wikitext.startswith("'''Bergen''' is")
    assert partial.article("Oslo").templates == ["Box"]
    with pytest.raises(WikinymError, match="--keep-wikitext"):
        _ = wiki.article("Oslo").wikitext


def test_categories(wiki, german_kb):
    physicists = wiki.category("category:physicists")
    assert wiki.article("Marie Curie").categories.titles == [
        "1867 births",
        "1934 deaths",
        "Nobel laureates",
        "Physicists",
    ]
    assert physicists.parents.titles == ["People", "Science"]
    assert physicists in wiki.category("Science").subcategories
    assert "Albert Einstein" in physicists.articles
    assert wiki.article("Oslo") not in physicists.articles
    assert physicists.url == "https://en.wikipedia.org/wiki/Category:Physicists"
    assert (wiki.category("Awards").page_id, physicists.hidden) == (None, False)
    assert Wiki(german_kb).category("Kategorie:Physiker").url.endswith("/Kategorie:Physiker")


def test_walks_end_in_spite_of_cycles(wiki):
    knowledge = wiki.category("Knowledge")
    assert list(map(str, knowledge.descendants(0))) == []
    assert list(map(str, knowledge.descendants(1))) == ["Science"]
    assert list(map(str, knowledge.descendants())) == ["Science", "Chemical elements", "Physicists"]
    assert list(map(str, wiki.category("Physicists").ancestors())) == ["People", "Science", "Knowledge"]
    with pytest.raises(WikinymError, match="depth"):
        knowledge.members(-1)


def test_members_to_a_depth_come_once(wiki):
    people = wiki.category("People")
    assert list(people.members()) == people.articles
    expected = {article for category in [people, *people.subcategories] for article in category.articles}
    members = list(people.members(1))
    assert len(members) == len(expected) > 10
    assert set(members) == expected


def test_a_list_of_pages_acts_as_a_list(wiki):
    pages = wiki.entity("United States").links_in
    assert pages[-1] == list(pages)[-1]
    assert pages[1:6:2] == list(pages)[1:6:2]
    assert repr(pages).endswith(f"and {len(pages) - 5} more]")
    with pytest.raises(IndexError):
        pages[len(pages)]


def test_the_same_page_in_another_wiki(wiki, german_kb):
    german = Wiki(german_kb)
    assert wiki.article("Marie Curie").language_links == {"de": "Marie Curie", "ko": "마리 퀴리", "zh": "玛丽·居里"}
    assert german.entity("Wien").in_wiki(wiki) == wiki.entity("Vienna")
    assert german.article("Warschau").in_wiki(wiki) == wiki.article("Warsaw")
    assert wiki.category("People").in_wiki(german) == german.category("Person")
    assert german.category("Stadt").in_wiki(wiki) == wiki.category("Cities")
    assert wiki.article("Seattle").in_wiki(german) is None
    assert wiki.article("Mercury").in_wiki(wiki) == wiki.article("Mercury")


def test_a_wikidata_id_is_enough_to_find_the_same_page(wiki, make_dump, tmp_path):
    dump = make_dump({"Christiania": "En by."}, "no", wikidata={"Christiania": "Q585"})
    norwegian = Wiki(wikinym.build(dump, tmp_path / "kb", workers=1))
    assert wiki.article("Oslo").in_wiki(norwegian).text == "En by."


def test_threads_and_pickles(wiki):
    texts = [article.text for article in wiki.articles()]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda article: article.text, pickle.loads(pickle.dumps(wiki)).articles())) == texts
    links_in = wiki.entity("Oslo").links_in
    assert pickle.loads(pickle.dumps(links_in)) == links_in


def test_a_slim_knowledge_base_has_entities_and_says_what_it_lacks(wiki, demo_kb, tmp_path):
    wikinym.export(demo_kb, "linker", tmp_path / "slim")
    slim = Wiki(tmp_path / "slim")
    curie = slim.entity("enwiki:1")
    assert (curie.type, curie.names) == ("PER", wiki.entity("Marie Curie").names)
    assert slim.find_entity("Nowhere") is None
    for read in (slim.articles, slim.categories, lambda: slim.article("Oslo"), lambda: curie.links_in):
        with pytest.raises(WikinymError, match="slim export, which has no articles"):
            read()


def test_text_is_not_read_from_a_folder_that_was_replaced(demo_kb, german_kb, tmp_path):
    article = Wiki(shutil.copytree(demo_kb, tmp_path / "kb")).article("Oslo")
    (tmp_path / "kb").rename(tmp_path / "old")
    shutil.copytree(german_kb, tmp_path / "kb")
    assert article.entity.type == "LOC"
    with pytest.raises(WikinymError, match="Open it again"):
        _ = article.text
