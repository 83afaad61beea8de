"""Which entity an unlinked mention is taken for when the article offers several."""

import pytest

import wikinym
from wikinym.corpus.articles import read_articles
from wikinym.corpus.labeller import Labeller
from wikinym.kb.articles import ArticleStore
from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.store import KnowledgeBase

PERSON, TOWN = "[[Category:Living people]]", "{{Infobox settlement}}"
PAGES = {
    "Tarnby": f"{TOWN}'''Tarnby''' is a town on the [[Tarnby River|Tarnby]].\n\nMany came to Tarnby for work. "
    "They all saw [[Tarnby (film)|Tarnby]].\n\nThe film Tarnby won a prize. Its [[Economy of Tarnby|Tarnby]] is small.",
    "Tarnby River": "{{Infobox river}}The '''Tarnby River''' is a river.",
    "Tarnby (film)": "{{Infobox film}}'''Tarnby''' is a film.",
    "Economy of Tarnby": "The '''economy of Tarnby''' is small.",
    "Ada Holm": f"'''Ada Holm''' (born 1950) is a writer from [[Holm (town)|Holm]]. {PERSON}\n\n"
    "Her father was [[Per Holm]].\n\nHolm wrote ten books.",
    "Per Holm": f"'''Per Holm''' (born 1920) is a farmer. {PERSON}",
    "Holm (town)": f"{TOWN}'''Holm''' is a town.",
    "Fair": "A '''fair''' was held by [[Per Holm]] in [[Holm (town)|Holm]].\n\nIt rained in Holm all week. "
    "Holm said nothing.",
    "Duel": "A '''duel''' was fought by [[Per Holm]] and [[Ada Holm]]. Holm lost it.",
    "Cup": "The '''cup''' went to [[Tarnby FC|Tarnby]].\n\nA letter was sent by [[Per Holm]].\n\n"
    "It went to Orla Holm. Holm sent it back, Orla said.",
    "Tarnby FC": "{{Infobox football club}}'''Tarnby FC''' is a club.",
    "Anne of Tarnby": f"'''Anne of Tarnby''' (born 1920) is a queen. She lives in Tarnby. {PERSON}",
    "Harbour": "A '''harbour''' held ''[[HMS Tarnby|Tarnby]]'' in the time of [[Olaf VII]]. Gate VII is shut.",
    "HMS Tarnby": "{{Infobox ship begin}}'''HMS Tarnby''' was a ship.",
    "Olaf VII": f"'''Olaf VII''' (born 1920) is a king. {PERSON}",
    **{
        f"Farm {number}": "It lies in [[Tarnby]] and is the farm of [[Ada Holm]]. Holm said it rains in Tarnby."
        for number in range(30)
    },
}


def reader(dump, folder):
    """Gives the title and type of the mention in brackets, if it is one. The title is None if it is not sure."""
    kb = KnowledgeBase(wikinym.build(dump, folder / "kb", workers=1))
    labeller, articles = Labeller(kb), list(read_articles(kb, range(len(ArticleStore(kb)))))

    def find(marked):
        plain = marked.replace("[", "").replace("]", "")
        (article,) = (article for article in articles if plain in article.text)
        labeller.label(article)
        start, end = (article.text.index(plain) + marked.index(bracket) for bracket in "[]")
        for mention in labeller.mentions():
            if (mention.start, mention.end) == (start, end - 1):
                return kb.titles[mention.entity] if mention.sure else None, TYPE_NAMES[mention.type]
        return None

    return find


@pytest.fixture(scope="module")
def labels(make_dump, tmp_path_factory):
    return reader(make_dump(PAGES), tmp_path_factory.mktemp("readings"))


@pytest.mark.parametrize(
    ("marked", "title", "type"),
    [
        ("Many came to [Tarnby]", "Tarnby", "LOC"),
        ("They all saw [Tarnby]", "Tarnby (film)", "MISC"),
        ("Its [Tarnby] is", None, "LOC"),
        ("[Holm] wrote ten", "Ada Holm", "PER"),
        ("It rained in [Holm]", "Holm (town)", "LOC"),
        ("[Holm] said nothing", "Per Holm", "PER"),
        ("[Holm] lost it", None, "PER"),
        ("went to [Tarnby]", "Tarnby FC", "ORG"),
        ("She lives in [Tarnby]", "Tarnby", "LOC"),
        ("held [Tarnby]", "HMS Tarnby", "MISC"),
    ],
)
def test_reading(labels, marked, title, type):
    assert labels(marked) == (title, type)


def test_a_surname_may_be_that_of_someone_unknown(labels):
    assert labels("[Holm] sent it back")[0] is None


def test_a_number_is_no_surname(labels):
    assert labels("Gate [VII]") is None


def test_a_name_inside_a_link_is_not_the_links_entity(make_dump, tmp_path):
    pages = {
        "Vannes": "'''Vannes''' est une commune. Le [[concile de Vannes]] y siège. On visite Vannes.",
        "Concile de Vannes": "Le '''concile de Vannes''' se tient en 465.",
    }
    labels = reader(make_dump(pages, "fr"), tmp_path)
    assert labels("[Vannes] est une") == labels("[Vannes] y siège") == labels("visite [Vannes]") == ("Vannes", "LOC")


def test_demonyms_are_learnt_from_links_and_inflected_places_are_not_taken_for_them(make_dump, tmp_path):
    pages = {name: f"{{{{Info/País}}}}'''{name}''' é um país." for name in ("Dória", "Lúsia", "Vália", "Nória")}
    for place, people in (("Dória", "Dorianos"), ("Lúsia", "Lusianos")):
        pages[people] = f"Os '''{people}''' é uma língua."
        pages[f"Guerra de {place}"] = f"Lutam os [[{place}|{people}]] com os [[{people}]] e os [[{place}|{people}]]."
    pages["Paz"] = "Chegam os [[Vália|Válianos]] e fica em [[Nória|Nórie]] a paz."
    labels = reader(make_dump(pages, "pt"), tmp_path)
    assert labels("Lutam os [Dorianos]") == ("Dória", "MISC")
    assert labels("os [Válianos]") == ("Vália", "MISC")
    assert labels("em [Nórie]") == ("Nória", "LOC")


@pytest.fixture(scope="module")
def russian(make_dump, tmp_path_factory):
    pages = {
        "Тверь": "'''Тверь''' — город.",
        "Заря": "'''Заря''' — газета.",
        "Утро": "Была заря, и ещё заря, и снова заря, и заря, и заря, и заря, и заря, а потом заря и опять заря.",
        "Киоск": "Тут есть [[Заря]] из [[Тверь|Твери]]. Там тоже есть [[Заря]] и [[Тверь|Тверской]] речной вокзал.",
        "Почта": "Сюда приходит Заря за [[Тверь|HK]]$ 5.",
    }
    return reader(make_dump(pages, "ru"), tmp_path_factory.mktemp("russian"))


def test_a_capital_in_mid_sentence_makes_a_name_of_a_common_word(russian):
    assert russian("приходит [Заря]") == ("Заря", "ORG")


def test_an_adjective_may_start_a_longer_name_but_a_case_form_is_whole(russian):
    assert russian("и [Тверской] речной") is None
    assert russian("из [Твери]") == ("Тверь", "LOC")


def test_the_letters_of_a_currency_sign_are_no_name(russian):
    assert russian("за [HK]$") is None
