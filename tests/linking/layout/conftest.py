import pytest

import wikinym

# Names that the miniature wiki lacks.
OWN = ["Jean-Paul Sartre", "San Francisco", "New Zealand", "Brazil", "AT&T", "São Paulo", "Ban Ki-moon", "Falcon9"]
OWN += [
    "www.nordvik.example",
    "nordvik.py",
    "#NordVik",
    "Rome",
    "Tomas Brekkan",
    "Нижний Новгород",
    "Ростов-на-Дону",
    "Θεσσαλονίκη",
    "नई दिल्ली",
    "تل أبيب",
]


@pytest.fixture(scope="session")
def linker(demo_kb, tmp_path_factory):
    entities = tmp_path_factory.mktemp("layout") / "entities.csv"
    entities.write_text("id,names\n" + "".join(f"own{number},{name}\n" for number, name in enumerate(OWN)), "utf-8")
    return wikinym.load(demo_kb, entities=entities)


@pytest.fixture(scope="session")
def names(linker):
    """The title of each mention, or its text if it has none."""

    def link(text, markup=None):
        mentions = linker(text, markup=markup).mentions
        assert [text[mention.start : mention.end] for mention in mentions] == [mention.text for mention in mentions]
        return [mention.title or mention.text for mention in mentions]

    return link


@pytest.fixture(scope="session")
def readable(linker):
    return lambda text, markup=None: linker(text, markup=markup).readable().text
