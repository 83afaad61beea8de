import pytest

import wikinym
from wikinym.linking.layout.reader import LayoutReader


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n", "\n    ", "\u2028", "\n\f"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The speech by Barack\nObama was long.", ["Barack Obama"]),
        ("Barack\nObama", ["Barack Obama"]),
        ("She met Angela\nMerkel on a day when the whole of the town was out in the streets.", ["Angela Merkel"]),
        ("He works for the Bank of\nScotland.", ["Bank of Scotland"]),
        ("A report by\nthe World\nHealth\nOrganization\nsays so.", ["World Health Organization"]),
        ("It was said by Gerald R.\nFord.", ["Gerald Ford"]),
        ("THE SPEECH WAS GIVEN BY BARACK\nOBAMA IN THE CITY OF CHICAGO.", ["Barack Obama", "Chicago"]),
        ("The firm moved to Cali-\nfornia.", ["California"]),
        ("The firm moved to Cali\xad\nfornia.", ["California"]),
        ("The firm moved to Cali\u2010\nfornia.", ["California"]),
        ("It moved to\nCali-\nfor-\nnia.", ["California"]),
        ("It moved to CALI-\nFORNIA.", ["California"]),
        ("They ate at Mc-\nDonald's.", ["McDonald's"]),
        ("Jean-\nPaul Sartre", ["Jean-Paul Sartre"]),
        ("Jean-\n-Paul Sartre", ["Jean-Paul Sartre"]),
        ("They met Ban Ki-\nmoon.", ["Ban Ki-moon"]),
        ("Он уехал в Ниж-\nний Новгород.", ["Нижний Новгород"]),
        ("Это Ростов-\nна-Дону.", ["Ростов-на-Дону"]),
        ("Η Θεσσα-\nλονίκη.", ["Θεσσαλονίκη"]),
        ("वह कल सुबह नई\nदिल्ली गया।", ["नई दिल्ली"]),
        ("سافر أمس إلى تل\nأبيب.", ["تل أبيب"]),
        ("> in San\n> Francisco", ["San Francisco"]),
        (">> > We flew to Cali-\n>> > fornia and to San\n>> > Francisco.", ["California", "San Francisco"]),
        ("| We flew to San\n| Francisco.", ["San Francisco"]),
        ("Oslo\nWarsaw\nNorway\nBerlin", ["Oslo", "Warsaw", "Norway", "Berlin"]),
    ],
)
def test_names_and_line_breaks(linker, text, expected, line_end):
    text = text.replace("\n", line_end)
    mentions = [mention for mention in linker(text).mentions if mention.title]
    assert [mention.title for mention in mentions] == expected
    assert all(text[mention.start : mention.end] == mention.text for mention in mentions)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Oslo\nRome\nTomas Brekkan", "Oslo\n\nRome\n\nTomas Brekkan"),
        ("Oslo\nParis\nHilton\nBergen", "Oslo\n\nParis\n\nHilton\n\nBergen"),
        ("- flights to Paris\n- Hilton hotels.", "- flights to Paris\n\n- Hilton hotels."),
        ("Talks in Paris\nThe leaders met again.", "Talks in Paris\n\nThe leaders met again."),
        ("From: Ida of Ulm\nTo: Per in Oslo.", "From: Ida of Ulm\n\nTo: Per in Oslo."),
        ("With kind regards,\nTomas Brekkan\nNordvik Bank", "With kind regards,\n\nTomas Brekkan\n\nNordvik Bank"),
        ("My dentist Orla\nVintersund called.", "My dentist Orla Vintersund called."),
        ("We met Dr.\nVintersund there.", "We met Dr. Vintersund there."),
        ("in Switzer- land", "in Switzerland"),
        ("We met Vinter-\nsund there.", "We met Vintersund there."),
        ("The Chicago-\nborn singer left.", "The Chicago-born singer left."),
        ("Both pre- and post-war.", "Both pre- and post-war."),
        ("An F-\n16 flew in 1990–\n1995.", "An F-16 flew in 1990–1995."),
        ("Oslo -\nBergen", "Oslo -\n\nBergen"),
        ("It moved to Cali-\n\n\ffornia.", "It moved to California."),
        ("> It is in Oslo.\n>\n> > So is he.\nYes.", "It is in Oslo.\n\nSo is he.\nYes."),
        ("He  met   Barack   Obama  in  Oslo.", "He  met   Barack   Obama  in  Oslo."),
        ("It is Tom &amp; Ida&#39;s &nosuch; a&b.", "It is Tom & Ida's &nosuch; a&b."),
    ],
)
def test_what_a_reader_sees(readable, text, expected):
    assert readable(text) == expected


def test_double_spaced_lines(names):
    lines = ["The long speech that was given", "on that day by the young Barack", "Obama was heard by all of the"]
    lines += ["people who had come there from", "far away on foot and by tram."]
    assert names("\n\n".join(lines)) == ["Barack Obama"]


@pytest.mark.parametrize("gap", ["\t", "    ", "   ", " \t ", "\xa0" * 4, "\t\t"])
def test_columns(names, readable, gap):
    assert names(f"Barack Obama{gap}Chicago") == ["Barack Obama", "Chicago"]
    assert readable(f"Paris{gap}Hilton\nNew{gap}York").split("\n\n") == ["Paris", "Hilton", "New", "York"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @BarackObama: hello #NewZealand", {"BarackObama": "Barack Obama", "NewZealand": "New Zealand"}),
        ("Thanks, @barack_obama and @AngelaMerkel!", {"barack_obama": "Barack Obama", "AngelaMerkel": "Angela Merkel"}),
        ("So good to be here #unitedstates #Oslo", {"unitedstates": "United States", "Oslo": "Oslo"}),
        ("We are in #Oslo #Bergen #Berlin2019", {"Oslo": "Oslo", "Bergen": "Bergen", "Berlin": "Berlin"}),
        ("Lunch at #McDonalds", {"McDonalds": "McDonald's"}),
        ("Это #НижнийНовгород", {"НижнийНовгород": "Нижний Новгород"}),
        ("Cases rose in Germany12 and in Brazil3,4 last year.", {"Germany": "Germany", "Brazil": "Brazil"}),
        (
            "It rose in the United States3–5 and Norway.12 It fell.",
            {"United States": "United States", "Norway": "Norway"},
        ),
        ("It rose in Norway¹² and Sweden[3].", {"Norway": "Norway", "Sweden": "Sweden"}),
        ("They launched Falcon9 today.", {"Falcon9": "Falcon9"}),
        ("It is the road of Norway/Sweden.", {"Norway": "Norway", "Sweden": "Sweden"}),
    ],
)
def test_names_inside_longer_strings(linker, text, expected):
    assert {m.text: m.title for m in linker(text).mentions if m.title or m.text == "RT"} == expected


@pytest.mark.parametrize(
    "address",
    [
        r"C:\Users\Jordan\Documents\Berlin.docx",
        r"D:\Marie Curie\Trips to Norway\My Berlin Notes.pdf",
        r"\\Oslo\Bergen",
        r"%APPDATA%\Jordan",
        r"Jordan\Berlin.xlsx",
        "C:/Users/Jordan",
        "/home/Jordan/Berlin",
        "~/Berlin",
        "../Jordan/Berlin",
        "docs/Berlin/Jordan.md",
        "Berlin.PDF",
        "https://example.org/wiki/Berlin?from=Jordan#Paris",
        "www.example.org/Berlin",
        "example.org/Berlin",
        "Jordan.Ford@Berlin.example.org",
        "Berlin::Jordan",
        "Berlin()",
        "Berlin(x) = Jordan[k] + 1",
    ],
)
@pytest.mark.parametrize("dictionary_only", [False, True])
def test_addresses_and_code_hold_no_names(demo_kb, address, dictionary_only):
    linker = wikinym.load(demo_kb, dictionary_only=dictionary_only)
    assert linker(address).mentions == []
    assert [m.text for m in linker(f"Oslo saw {address}, and so did Norway.").mentions] == ["Oslo", "Norway"]


def test_identifiers_are_code_only_in_a_text_about_code(linker):
    reader, sentence = LayoutReader(linker.kb, None), "She met NordVikBank at McDonald's."
    assert reader.view(sentence, None, True) is None
    view = reader.view(f"Set lastIndex, firstName and MAX_SIZE. {sentence}", None, True)
    assert view.text == "Set \ufffc, \ufffc and MAX_SIZE. She met \ufffc at McDonald's."


@pytest.mark.parametrize("name", ["www.nordvik.example", "nordvik.py", "#NordVik"])
def test_a_known_name_is_kept_whatever_it_looks_like(names, name):
    assert names(f"We like {name}.") == [name]


def test_lines_that_are_items(names):
    assert names("Oslo\nRome\nTomas Brekkan") == ["Oslo", "Rome", "Tomas Brekkan"]
    assert "Paris Hilton" not in names("Oslo\nParis\nHilton\nRome")


def test_scripts_without_spaces(chinese_kb, korean_kb):
    chinese, korean = wikinym.load(chinese_kb), wikinym.load(korean_kb)
    assert [(m.start, m.end, m.title) for m in chinese("我住在北\n京。").mentions] == [(3, 6, "北京市")]
    assert [m.text for m in chinese("请看https://example.org/a北京很大。").mentions] == ["北京"]
    assert chinese("北京\n上海\n北京").readable().text == "北京\n\n上海\n\n北京"
    assert [m.text for m in korean("우리는 어제 서\n울에서 만났다.").mentions] == ["서\n울"]


def test_clean_prose_is_left_alone(linker):
    text = "Curie left Warsaw.  She taught in Paris, e.g. at 3.5 km (1903).\n\nOslo's port froze.\nIt was cold."
    document = linker(text)
    assert document.readable() is document
    assert document == linker(text, markup="none")
