"""Prefixes, spelling variants, scripts and inflections, on miniature wikis that a language model wrote."""

import pyarrow.parquet as pq
import pytest
from linking.test_tagger import ENGLISH, LATIN, build_generated

import wikinym
from wikinym.kb.store import KnowledgeBase


@pytest.fixture(scope="module")
def build(make_dump, tmp_path_factory):
    def built(pages, code, own_rules="", **settings):
        folder = tmp_path_factory.mktemp(code)
        (folder / "own.toml").write_text(own_rules, "utf-8")
        language = folder / "own.toml" if own_rules else None
        return wikinym.load(
            wikinym.build(make_dump(pages, code), folder / "kb", workers=1, language=language, **settings)
        )

    return built


def found(linker, text):
    return [(mention.text, mention.title) for mention in linker(text).mentions]


def places(names, definition, sentence):
    """A page for each name, which links to the next two as `sentence` does."""
    return {
        name: f"{{{{Infobox settlement|name={name}}}}}\n'''{name}''' {definition} "
        + sentence.format(*(names * 2)[number + 1 : number + 3])
        for number, name in enumerate(names)
    }


@pytest.fixture(scope="module")
def arabic(build):
    names = ["دمشق", "القاهرة", "بغداد", "الكويت", "بيروت", "وهران", "أسوان"]
    pages = places(names, "هي مدينة كبيرة.", "يمر الطريق ب[[{}]] ثم يصل إلى [[{}]].")
    return build(pages | {"سفر": "زار [[القاهره]] في الصيف."}, "ar")


@pytest.mark.parametrize(
    ("text", "name", "title"),
    [
        ("يعيش بدمشق", "دمشق", "دمشق"),
        ("يعيش بالكويت", "الكويت", "الكويت"),
        ("سافر وبغداد بعيدة", "بغداد", "بغداد"),
        ("سافر للقاهرة", "للقاهرة", "القاهرة"),
        ("يعيش بِدِمَشْق", "دِمَشْق", "دمشق"),
        # Their first letters only look like prefixes.
        ("سافر إلى بيروت", "بيروت", "بيروت"),
        ("سافر إلى وهران", "وهران", "وهران"),
        ("سافر إلى القاهره", "القاهره", "القاهرة"),
        ("سافر إلى الکویت", "الکویت", "الكويت"),
        ("سافر إلى اسوان", "اسوان", "أسوان"),
        ("سافر إلى ﺩﻣﺸﻖ", "ﺩﻣﺸﻖ", "دمشق"),
        ("سافر إلى دمشـــق", "دمشـــق", "دمشق"),
    ],
)
def test_arabic_names_with_prefixes_and_in_other_spellings(arabic, text, name, title):
    assert found(arabic, text) == [(name, title)]


def test_a_given_span_keeps_its_prefix(arabic):
    (mention,) = arabic("يعيش بدمشق", spans=[(5, 10)]).mentions
    assert (mention.text, mention.title) == ("بدمشق", "دمشق")


def test_a_link_with_a_similar_letter_leads_to_the_page(arabic):
    assert arabic.kb.find_entity("القاهره") == arabic.kb.find_entity("القاهرة") is not None


def test_prefixes_are_learnt_from_what_is_glued_to_links(build):
    names = ["ירושלים", "חיפה", "תל אביב", "אילת", "דינה", "צפת"]
    pages = places(names, "היא עיר.", "הדרך עוברת ב[[{}]] ומגיעה אל [[{}]].")
    pages |= {f"מקום {number}": "זו בדינה אחת." for number in range(60)}
    linker = build(pages, "xx")
    assert pq.read_table(linker.kb.table("prefixes"))["prefix"].to_pylist() == ["ב"]
    assert found(linker, "היא גרה בירושלים") == [("ירושלים", "ירושלים")]
    assert found(linker, "היא גרה בתל אביב") == [("תל אביב", "תל אביב")]
    # A frequent word that nobody links is not a name with a prefix.
    assert found(linker, "זו בדינה אחת") == []


def test_a_first_letter_that_mutates_is_learnt(build):
    names = ["Caerdydd", "Caernarfon", "Conwy", "Cricieth", "Corwen"]
    pages = places(names, "yw tref.", "Mae ffordd i [[{}]] a [[{}]].")
    pages["Taith"] = " ".join(f"Aeth i [[{name}|G{name[1:]}]]." for name in names[:-1])
    assert found(build(pages, "cy"), "Aeth hi i Gorwen.") == [("Gorwen", "Corwen")]


def test_english_learns_neither_prefixes_nor_inflected_surnames(demo_kb):
    kb = KnowledgeBase(demo_kb)
    assert len(kb.strings("prefixes")) == len(kb.strings("name_endings")) == 0


def test_japanese_in_other_widths_and_with_other_dots(build):
    linker = build(
        places(["イギリス", "ルネ・デカルト", "霞ヶ関", "NHK"], "は有名である。", "[[{}]]と[[{}]]に近い。"), "ja"
    )
    variants = {"ｲｷﾞﾘｽ": "イギリス", "霞ケ関": "霞ヶ関", "ＮＨＫ": "NHK"}
    variants |= {f"ルネ{dot}デカルト": "ルネ・デカルト" for dot in ("＝", "=", "゠", "･", "·", "")}
    for spelling, title in variants.items():
        assert found(linker, f"昨日、{spelling}を見た。") == [(spelling, title)]


def test_chinese_in_both_scripts(build):
    pages = places(["德国", "罗纳德·科斯", "艾萨克·牛顿", "臺灣", "长江"], "很有名。", "见[[{}]]和[[{}]]。")
    linker = build(
        pages | {"欧洲": "包括[[德國]]，不包括[[台湾]]和[[美國]]。", "亚洲": "不包括[[美国]]。"}, "zh", partial=True
    )
    variants = {"羅納德·科斯": "罗纳德·科斯", "德國": "德国", "台湾": "臺灣", "台灣": "臺灣", "⾧江": "长江"}
    variants |= {f"艾萨克{dot}牛顿": "艾萨克·牛顿" for dot in ("•", "‧", "・", "．", "")}
    for spelling, title in variants.items():
        assert found(linker, f"他说{spelling}好。") == [(spelling, title)]
    wiki = wikinym.Wiki(linker.kb.folder)
    assert [link.title for link in wiki.article("欧洲").links][:2] == ["德国", "臺灣"]
    # Two spellings without a page are one entity too.
    assert linker.kb.find_entity("美國") == linker.kb.find_entity("美国") is not None
    assert linker.kb.array("entity_links")[linker.kb.find_entity("德国")] == 3


def test_serbian_in_both_scripts(build):
    pages = places(["Београд", "Љубљана", "Novi Sad", "Чачак", "Ниш"], "је град.", "Близу су [[{}]] и [[{}]].")
    pages |= {"Пут": "Води кроз [[Beograd]], [[Singidunum]] и [[Нови Сад]].", "Сингидунум": "#REDIRECT [[Београд]]"}
    linker = build(pages | {"Niš": "'''Niš''' je drugi članak."}, "sr")
    assert found(linker, "To su Beograd, Ljubljana, Cacak i Нови Сад.") == [
        ("Beograd", "Београд"),
        ("Ljubljana", "Љубљана"),
        ("Cacak", "Чачак"),
        ("Нови Сад", "Novi Sad"),
    ]
    links = wikinym.Wiki(linker.kb.folder).article("Пут").links
    assert [link.title for link in links] == ["Београд", "Београд", "Novi Sad"]
    assert linker.kb.find_entity("Niš") != linker.kb.find_entity("Ниш")


def test_wide_letters_and_ligatures_are_the_usual_spelling(demo_kb):
    linker = wikinym.load(demo_kb)
    assert found(linker, "She left Ｗａｒｓａｗ.") == [("Ｗａｒｓａｗ", "Warsaw")]
    assert linker.lookup("𝐖𝐚𝐫𝐬𝐚𝐰") == linker.lookup("Warsaw")


def people(names, inflected):
    return {
        name: f"{{{{Infobox person|name={name}}}}}\n'''{name}''' — писатель. Он знал [[{other}|{form}]] и [[{other}]]."
        for name, other, form in zip(names[1:] + names[:1], names, inflected, strict=True)
    }


def test_a_surname_in_another_case_joins_its_full_name(build):
    names = ["Сергей Лавров", "Иван Громов", "Антон Зимин", "Олег Носов", "Андрей Белов", "Павел Рощин"]
    forms = ["Сергей Лавров", "Ивана Громова", "Антона Зимина", "Олегом Носовым", "Андреем Беловым", "Павлом Рощиным"]
    linker = build(people(names, forms), "ru")
    for text in (
        "Сергей Лавров прилетел. Министры поблагодарили Лаврова.",
        "Все ждали Ивана Громова. С Громовым говорили долго. Потом Громов уехал.",
    ):
        mentions = linker(text).mentions
        assert len(mentions) == text.count(".")
        assert len({(mention.title, mention.type, mention.cluster) for mention in mentions}) == 1
        assert mentions[0].type == "PER"
    # Nobody has written of these two.
    text = "Пришёл Тихон Ветлугин. Все ждали Тихона Ветлугина и Тихона Ветрова."
    assert [mention.cluster for mention in linker(text, spans=[(7, 21), (33, 49), (52, 66)]).mentions] == [0, 0, 1]


def test_the_language_file_gives_the_order_of_names_and_the_form_of_qualifiers(build):
    pages = {
        "Szalai Réka ‹író›": "{{Infobox person}}\n'''Réka''' író. Barátja [[Bodor Szalai ‹festő›]].",
        "Bodor Szalai ‹festő›": "{{Infobox person}}\n'''Bodor Szalai''' festő. Barátja [[Szalai Réka ‹író›]].",
    }
    linker = build(pages, "hu", 'names.qualifier_brackets = [["‹", "›"]]\ntypes.PER.nouns = ["író", "festő"]')
    assert found(linker, "Ott volt Szalai Réka is.") == [("Szalai Réka", "Szalai Réka ‹író›")]
    assert pq.read_table(linker.kb.table("given_names"))["name"].to_pylist() == ["Réka", "Szalai"]


def test_words_in_a_foreign_script_are_not_unknown_names(make_dump, tmp_path):
    linker = wikinym.load(build_generated(make_dump, tmp_path, "en", ENGLISH, LATIN))
    assert found(linker, "She moved to Quexby with her friend.") == [("Quexby", None)]
    for word in ("Украине", "Θεσσαλονίκη", "Երևան"):
        text = f"She moved to {word} with her friend."
        assert found(linker, text) == []
        assert [mention.text for mention in linker(text, spans=[(13, 13 + len(word))]).mentions] == [word]
