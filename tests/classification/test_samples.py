"""The types of real samples, in which few entities have a page."""

import pytest

import wikinym


@pytest.mark.parametrize(
    ("code", "types"),
    [
        ("fr", {"France": "LOC", "Canadiens de Montréal": "ORG", "Airbus": "ORG", "Renault": "ORG"}),
        ("ru", {"Россия": "LOC", "ООН": "ORG"}),
    ],
)
def test_countries_and_companies(shared_data, read_types, tmp_path, code, types):
    wiki = read_types(wikinym.build(shared_data / f"{code}wiki-sample.xml.bz2", tmp_path, partial=True, workers=1))
    assert {title: wiki.classes[title] for title in types} == types
