import pyarrow as pa
import pytest

from wikinym.classification.labels import CLASSES, MEMBERS, elected
from wikinym.classification.rules import Rules
from wikinym.errors import WikinymError
from wikinym.languages import load_language, shipped_languages


def rules(code):
    return Rules(load_language(code).types)


@pytest.mark.parametrize("code", ["", *shipped_languages()])
def test_shipped_patterns_compile_and_do_not_match_everything(code):
    rules(code).check()
    nothing = pa.array(["", "x", "(", "x (x)"])
    assert not rules(code).title_votes(nothing).any()
    assert not rules(code).categories(nothing).any()


@pytest.mark.parametrize(
    ("code", "sentence", "noun"),
    [
        ("en", "Gull Rock (1998) is an American comedy film directed by Ada Vik.", "film"),
        ("en", "Vik is one of the oldest villages in Norway.", "villages"),
        ("en", "Stint is a term used by miners.", "term"),
        ("en", "A sloop is a type of sailing boat with one mast.", "boat"),
        ("en", "Emetics are drugs that cause vomiting.", "drugs"),
        ("en", "The bridge fell in 1902.", None),
        ("de", "Ada Vik (* 1950 in Ulm) ist eine deutsche Malerin.", "malerin"),
        ("fr", "Vik est une ancienne commune française.", "commune"),
        ("es", "Vik es un pequeño municipio de Noruega.", "municipio"),
        ("it", "Ada Vik è stata un'attrice norvegese.", "attrice"),
        ("nl", "Vik is een Noorse gemeente in Vestland.", "gemeente"),
        ("pt", "Vik é uma cidade da Noruega.", "cidade"),
        ("ru", "Ада Вик — советская и российская актриса.", "актриса"),
        ("ja", "ヴィークは、ノルウェーの都市である。", "都市"),
        ("zh", "维克是挪威的一座城市。", "城市"),
        ("ko", "비크는 노르웨이의 도시이다.", "도시"),
        ("ar", "فيك هي مدينة في النرويج.", "مدينة"),
    ],
)
def test_head_noun(code, sentence, noun):
    assert rules(code).head_nouns(pa.array([sentence])).to_pylist() == [noun]


@pytest.mark.parametrize(
    ("code", "title", "classes"),
    [
        ("en", "Vik University", "ORG"),
        ("en", "History of Vik University", "concept"),
        ("en", "Vik Road (Ada Lund album)", "MISC"),
        ("en", "Ada Vik (film director)", "PER"),
        ("en", "Gull River (Ohio)", "LOC"),
        ("en", "Battle of Gull River", "LOC MISC"),
        ("en", "1970s in Norway", "concept"),
        ("en", "Ada Vik", ""),
        ("fr", "Vik (film, 1999)", "MISC"),
        ("ru", "Вик, Ада Петровна", "PER"),
        ("zh", "维克大学", "ORG"),
        ("zh", "大学", ""),
        ("", "Laridae", "concept"),
    ],
)
def test_title_rules(code, title, classes):
    [label] = elected(rules(code).title_votes(pa.array([title])))
    assert [name for name, member in zip(CLASSES, MEMBERS[label], strict=True) if member] == classes.split()


@pytest.mark.parametrize("section", ["[types.PER]\ntitles = ['(']", "[types]\nhead_nouns = ['is a (?P<word>.+)']"])
def test_a_bad_pattern_is_refused(typed, tmp_path, section):
    (tmp_path / "own.toml").write_text(section)
    with pytest.raises(WikinymError, match=r"bad pattern under \[types\]"):
        typed({"Vik": "Vik is a town."}, language=tmp_path / "own.toml")
