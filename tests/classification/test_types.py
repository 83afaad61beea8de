import random

import numpy as np
import pytest

from wikinym.classification.labels import CLASSES
from wikinym.documents import GENDERS
from wikinym.kb.store import KnowledgeBase


@pytest.mark.parametrize(
    ("kb", "classes"),
    [
        (
            "demo_kb",
            {
                "PER": ["Marie Curie", "Paris Hilton", "Michael Jordan"],
                "ORG": ["Queen (band)", "Bank of Scotland", "The New York Times", "Chicago Bulls"],
                "LOC": ["Jordan", "Eiffel Tower", "Mercury (planet)", "Paris, Texas"],
                "MISC": ["Nobel Prize", "World War II", "Casablanca (film)"],
                "concept": ["Jazz", "Apple", "Mercury (element)", "1999", "List of capitals in Europe"],
            },
        ),
        ("german_kb", {"PER": ["Carl Schlechter"], "LOC": ["Essen"], "concept": ["Physik", "Straßenbahn"]}),
        ("korean_kb", {"PER": ["세종"], "ORG": ["유엔"], "LOC": ["한강"], "concept": ["물리학"]}),
        ("chinese_kb", {"PER": ["鲁迅"], "ORG": ["北京大学"], "LOC": ["长江"], "concept": ["物理学"]}),
    ],
)
def test_a_small_wiki_is_typed_by_its_language_file(request, read_types, kb, classes):
    wiki = read_types(request.getfixturevalue(kb))
    expected = {title: name for name, titles in classes.items() for title in titles}
    assert {title: wiki.classes[title] for title in expected} == expected


def test_the_arrays_agree_with_the_table(read_types, demo_kb):
    kb, rows = KnowledgeBase(demo_kb), read_types(demo_kb).rows.values()
    for row in rows:
        type_, gender, infobox, noun, confidence = (
            kb.array(f"entity_{name}")[row.entity]
            for name in ("type", "gender", "infobox", "head_noun", "type_confidence")
        )
        assert (CLASSES[type_], GENDERS[gender]) == (row.type or "concept", row.gender)
        assert (kb.strings("infoboxes")[infobox], kb.strings("head_nouns")[noun]) == (
            row.infobox or "",
            row.head_noun or "",
        )
        assert confidence / 255 == pytest.approx(row.confidence or 0)
        assert row.is_name or row.type is None


def test_gender_infobox_and_head_noun(typed):
    pages = {
        "Ada Vik": "{{Infobox writer}} '''Ada Vik''' is a poet from Oslo. She met [[Ada Moe (poet)]] in her youth.",
        "Ada Lund": "'''Ada Lund''' is a singer. [[Category:Norwegian women singers]]",
        "Kim Berg": "'''Kim Berg''' is a painter. He knew [[Kim Dahl (poet)]].",
        "Kim Eide": "'''Kim Eide''' is a painter. She lives in Oslo.",
        "Gull": "{{Infobox ship}} '''Gull''' was a frigate. She sank with her crew.",
    }
    rows = typed(pages, partial=True).rows
    assert (rows["Ada Vik"].infobox, rows["Ada Vik"].head_noun) == ("writer", "poet")
    assert {title: row.gender for title, row in rows.items() if row.gender} == {
        "Ada Vik": "female",
        "Ada Lund": "female",
        "Ada Moe (poet)": "female",
        "Kim Berg": "male",
        "Kim Eide": "female",
    }


def test_german_links_tell_by_the_word_before_them(typed):
    pages = {"Reise": "Sie kaufte einen [[Koffer]] und fuhr nach [[Vikby]] zu [[Ada Vik (Malerin)|Ada Vik]]."}
    classes = typed(pages, "de", partial=True).classes
    assert (classes["Koffer"], classes["Vikby"], classes["Ada Vik (Malerin)"]) == ("concept", "LOC", "PER")


def test_the_noun_before_a_name_tells_through_quotes(typed):
    pages = {"Киоск": "Тут есть газета «[[Заря]]», а рядом река [[Тьма]] и «[[Луч]]»."}
    rows = typed(pages, "ru", partial=True).rows
    assert {title: row.type for title, row in rows.items() if row.type} == {"Заря": "ORG", "Тьма": "LOC"}


def test_with_no_source_of_types_names_have_none_and_the_build_says_so(typed):
    pages = {"Safari": "Alinunua [[kasia]] mjini [[Mombasa]], akaenda [[Nairobi]] na [[mashua]] mwaka [[1999]]."}
    wiki = typed(pages, "sw", partial=True)
    assert [wiki.classes[title] for title in ("Mombasa", "Nairobi")] == ["name"] * 2
    assert [wiki.classes[title] for title in ("Kasia", "Mashua", "1999")] == ["concept"] * 3
    assert "--types-from" in wiki.notices


def test_a_script_without_case_or_rules_does_not_lose_its_names(typed):
    years = " ".join(f"בשנת [[{year}]]" for year in range(1900, 1950))
    classes = typed({"מסע": f"נסענו אל [[חיפה]] {years}."}, "he", partial=True).classes
    assert (classes["חיפה"], classes["1920"]) == ("name", "concept")


def invented_wiki():
    """Pages that link to invented names. One in three has a qualifier, and only their company can type the others."""
    chance = random.Random(1)
    frames = {
        "PER": ("poet", "It was told by {} to her son."),
        "ORG": ("company", "Shares of {} rose sharply."),
        "LOC": ("town", "The road from {} runs north."),
        "MISC": ("film", "They watched ''{}'' twice."),
        "concept": ("chemistry", "Add some {} and stir."),
    }
    pages, expected = {}, {}
    for number in range(900):
        kind = chance.choice(list(frames))
        qualifier, frame = frames[kind]
        name = "".join(chance.choices("bdgklmnprt", k=8)).capitalize()
        title = name if number % 3 else f"{name} ({qualifier})"
        anchor = name.lower() if kind == "concept" else name
        page = f"Notes {number // 10}"
        pages[page] = pages.get(page, "") + frame.format(f"[[{title}|{anchor}]]") + "\n\n"
        expected[title] = kind
    return pages, expected


def test_entities_without_a_page_are_typed_by_the_words_around_their_links(typed):
    pages, expected = invented_wiki()
    wiki = typed(pages, partial=True)
    plain = [title for title in expected if "(" not in title and expected[title] != "concept"]
    assert np.mean([wiki.classes[title] == expected[title] for title in plain]) > 0.95
    assert {wiki.rows[title].source for title in plain} == {"classifier"}
    assert typed(pages, partial=True, workers=2).rows == wiki.rows


def test_a_misleading_title_does_not_outweigh_what_an_entity_is_listed_with(typed):
    pages, expected = invented_wiki()
    chance, towns = random.Random(2), [title for title, kind in expected.items() if kind == "LOC"]
    for number in range(60):
        initials = "".join(chance.choices("BDGKLMNPRT", k=3))
        firms = f"Shares of [[{initials}]] rose sharply."
        pages[initials] = f"{{{{Infobox company}}}} {firms}"
        first, second, third = (f"[[{town}|{town.split()[0]}]]" for town in chance.sample(towns, 3))
        pages[f"Trade {number}"] = f"It goes to {first}, {second}, {'[[ZQX]]' if number % 2 else third}."
    assert typed(pages, partial=True).classes["ZQX"] == "LOC"


def test_an_abbreviation_with_no_page_has_the_class_of_what_it_stands_for(typed):
    pages, _ = invented_wiki()
    pages["Vik Islands"] = "{{Infobox country}} They are far."
    pages["Tide gauge"] = "A '''tide gauge''' is a tool. Each tide gauge is wet."
    pages["Report"] = "Shares of [[VI]], [[TG]] and [[Vik]] rose sharply. " + 2 * (
        "See [[Vik Islands|VI]], [[Vik Islands|Vik]] and [[Tide gauge|TG]]. Shares of [[Vik]] rose sharply. "
    )
    classes = typed(pages, partial=True).classes
    assert [classes[title] for title in ("VI", "TG", "Vik")] == ["LOC", "concept", "ORG"]


def test_odd_titles_and_anchors_do_no_harm(typed):
    titles = ["(", ")", "(x)", "A ()", "X (", "İ", "ß", "🙂", "-x", "Ǆ", "A " * 100 + "b", "A" * 250, "ไทย", "a\u0301"]
    text = " ".join(f"[[{title}]] [[{title}|{other}]]" for title in titles for other in titles)
    pages = {"Odd": f"== [[(]] ==\n* {text}\n{{{{Infobox x|a={text}|b=[[X| ]]}}}}\n== End ==", "Empty": ""}
    wiki = typed(pages, partial=True)
    assert len(wiki.rows) >= len(titles)
    assert all(row.type is None or 0 < row.confidence <= 1 for row in wiki.rows.values())
