"""Which entity an unlinked mention is taken for when the article offers several."""

import pytest

import wikinym
from wikinym.corpus.articles import read_articles
from wikinym.corpus.labeller import Labeller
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
    **{
        f"Farm {number}": "It lies in [[Tarnby]] and is the farm of [[Ada Holm]]. Holm said it rains in Tarnby."
        for number in range(30)
    },
}


@pytest.fixture(scope="module")
def labels(make_dump, tmp_path_factory):
    """The title and type of the mention in brackets. The title is None if it is not sure."""
    kb = KnowledgeBase(wikinym.build(make_dump(PAGES), tmp_path_factory.mktemp("readings") / "kb", workers=1))
    labeller, articles = Labeller(kb), list(read_articles(kb, range(len(PAGES))))

    def find(marked):
        plain = marked.replace("[", "").replace("]", "")
        (article,) = (article for article in articles if plain in article.text)
        labeller.label(article)
        start = article.text.index(plain) + marked.index("[")
        (mention,) = (mention for mention in labeller.mentions() if mention.start == start)
        assert mention.end - start == marked.index("]") - marked.index("[") - 1
        return kb.titles[mention.entity] if mention.sure else None, TYPE_NAMES[mention.type]

    return find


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
    ],
)
def test_reading(labels, marked, title, type):
    assert labels(marked) == (title, type)
