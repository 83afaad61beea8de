"""The types of real samples, in which few entities have a page."""

import pytest

import wikinym


@pytest.mark.parametrize(
    ("files", "types", "text", "found"),
    [
        (
            "frwiki-sample.xml.bz2",
            {
                "France": "LOC",
                "Scuderia Ferrari": "ORG",
                "Canadiens de Montréal": "ORG",
                "Airbus": "ORG",
                "Renault": "ORG",
            },
            "Je vis en France.",
            {"France": "LOC"},
        ),
        (
            "ruwiki-sample*.xml.bz2",
            {"Россия": "LOC", "США": "LOC", "ООН": "ORG", "Сбербанк России": "ORG"},
            "Он ушёл из Сбербанка в ООН.",
            {"Сбербанка": "ORG", "ООН": "ORG"},
        ),
    ],
)
def test_countries_and_companies(shared_data, read_types, tmp_path, monkeypatch, files, types, text, found):
    # The models come after the types, and take most of a build's time.
    for name in ("train_tagger", "train_ranker"):
        monkeypatch.setattr(f"wikinym.building.training.{name}", lambda *_: None)
    wiki = read_types(wikinym.build(sorted(shared_data.glob(files)), tmp_path, partial=True, workers=1))
    assert {title: wiki.classes[title] for title in types} == types
    assert {mention.text: mention.type for mention in wikinym.load(tmp_path)(text).mentions} == found
