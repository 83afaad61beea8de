"""Names that start with a punctuation mark or a symbol."""

import pytest

import wikinym

TITLES = ["'s-Hertogenbosch", "'N Sync", ".hack", ".NET Framework", "¡Hola Mundo!", "...Then Came Rain", "@Home Radio"]
TITLES += ['"Tall Tom" Berg', "(Still) Waiting Here"]
ONLY_WHOLE = ["-M-", "& Orla"]
PAGES = {title: f"{{{{Infobox company}}}}'''{title}''' is a company in [[Oslo]]." for title in TITLES + ONLY_WHOLE}
PAGES |= {"Oslo": "'''Oslo''' is a city. " + " ".join(f"It has [[{title}]] too." for title in PAGES)}
PAGES |= {'"Gull"': "A song.", "Map": "See [[Oslo|\"Oslo]]\", [[Oslo|(Oslo]]) and [[Oslo|'Oslo']]."}


@pytest.fixture(scope="module")
def kb(make_dump):
    dump = make_dump(PAGES)
    return wikinym.build(dump, dump.parent / "kb", workers=1)


@pytest.mark.parametrize("title", TITLES + ONLY_WHOLE)
def test_it_can_be_looked_up_and_linked_as_a_given_span(kb, title):
    linker = wikinym.load(kb)
    assert linker.lookup(title)[0].senses[0].title == title
    assert linker(f"We like {title} now.", spans=[(8, 8 + len(title))]).mentions[0].title == title


def test_a_title_in_quotes_can_be_looked_up_with_and_without_them(kb):
    assert [wikinym.load(kb).lookup(name)[0].senses[0].title for name in ('"Gull"', "Gull")] == ['"Gull"'] * 2


@pytest.mark.parametrize("title", TITLES)
def test_it_is_counted_and_found_in_text(kb, title):
    linker = wikinym.load(kb)
    assert (linker.lookup(title)[0].documents, linker.lookup(title)[0].linked_documents) == (2, 1)
    for text in (f"We like {title} now.", f"{title} is new.", f"It is new ({title}, we think)."):
        assert [(mention.text, mention.title) for mention in linker(text).mentions] == [(title, title)]


@pytest.mark.parametrize("text", ["the end.hack it", "the end . hack it", "Oslo's-Hertogenbosch"])
def test_a_mark_of_the_sentence_starts_no_name(kb, text):
    assert not {mention.title for mention in wikinym.load(kb)(text).mentions} & set(TITLES)


@pytest.mark.parametrize("text", ['In "Oslo" now.', "In (Oslo) now.", "In 'Oslo' now.", "In -Oslo now."])
def test_a_mark_that_a_careless_link_took_in_stays_outside(kb, text):
    assert [mention.text for mention in wikinym.load(kb)(text).mentions] == ["Oslo"]
