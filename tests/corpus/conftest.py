import pytest

import wikinym

PEOPLE = "[[Category:Living people]]"
PAGES = {
    "Ada Brill": "'''Ada Brill''' (born 1950) is a [[Spain|Spanish]] [[physicist]]. She was born in "
    "[[Norby, Vestland]] in [[1950]]. Brill joined the [[Polar Research Institute]] in [[January]]. "
    "The PRI sent her to Norby. She met [[Tom Eide|President Tom Eide]] there. [[Tom Eide|Eide's]] dog barked. "
    "Later Ada Brill visited Spain again. She also met Orla Vintersund there. Her formula {{unknown|x}} is in use in "
    "Spain. The weather was fine that year. She had [[measles]] twice, and measles again later.\n"
    f"== Life in Spain ==\n{PEOPLE}",
    "Tom Eide": "'''Tom Eide''' (born 1940) is a [[Spain|Spanish]] politician. "
    f"The weather was fine that year. {PEOPLE}",
    "Spain": "{{Infobox country}}'''Spain''' is a country. Its people are [[Spain|Spanish]]. "
    "[[Tom Eide]] lives in Spain.",
    "Vestland": "{{Infobox settlement}}'''Vestland''' is a county. It lies far from [[Spain]] [[Vestland]] says.",
    "Norby, Vestland": "{{Infobox settlement}}'''Norby''' is a town in [[Vestland]].",
    "Polar Research Institute": "{{Infobox organization}}The '''Polar Research Institute''' "
    "is an institute in [[Spain]].",
    "Physicist": "A '''physicist''' is a scientist. Every physicist knows [[Ada Brill]].",
    "Measles": "{{Infobox disease}}'''Measles''' is a disease. A [[physicist]] can get measles. [[Category:Ailments]]",
    "1950": "'''1950''' was a year.",
    "January": "'''January''' is a month.",
    **{
        f"Hamlet{letter}": f"{{{{Infobox settlement}}}}'''Hamlet{letter}''' "
        f"is a village in [[Vestland]], with {number} farms."
        for number, letter in enumerate("abcdefghijklmnopqrstuvwxyz", 10)
    },
}


@pytest.fixture(scope="session")
def small_kb(make_dump, tmp_path_factory):
    """One article has a case of each rule of labelling."""
    folder = tmp_path_factory.mktemp("small")
    (folder / "seeds.csv").write_text("type,category,coarse_type\nSome disease,Ailments,concept\n")
    return wikinym.build(make_dump(PAGES), folder / "kb", seeds=folder / "seeds.csv", workers=1)
