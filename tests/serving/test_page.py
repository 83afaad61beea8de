"""The web page, in headless Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect
from serving.browsing import MENTIONS, downloaded, drop, enter, shown, texts
from serving.running import as_json

from wikinym.demo import PARAGRAPH


def test_names_are_coloured_and_a_click_shows_the_entity(page, linker):
    document = linker(PARAGRAPH, candidates=6)
    assert enter(page, PARAGRAPH) == texts(document)
    colour = "element => getComputedStyle(element).backgroundColor"
    assert (
        len({page.locator(f"#result [data-type={type}]").first.evaluate(colour) for type in ("PER", "ORG", "LOC")}) == 3
    )

    page.locator(MENTIONS, has_text="Barack Obama").click()
    [obama] = [entity for entity in document.entities if entity.id == "Q76"]
    for fact in (obama.first_sentence, "Q76", f"{obama.mentions[0].score:.2f}"):
        expect(page.locator("#details")).to_contain_text(fact)
    expect(page.locator("#result .lit")).to_have_text(["Barack Obama", "Obama"])

    page.locator(MENTIONS, has_text="Paris").click()
    [paris] = [mention for mention in document.mentions if mention.text == "Paris"]
    assert len(paris.candidates) > 1
    expect(page.locator("#details .ranking a")).to_have_text([each.title for each in paris.candidates[1:]])


def test_the_switches_and_the_slider(page, linker):
    text = f"{PARAGRAPH} He studied physics and chemistry."
    plain = enter(page, text)
    page.get_by_role("switch", name="Concepts").check()
    with_concepts = shown(page)
    assert with_concepts == texts(linker(text, concepts=True)) != plain
    page.get_by_role("switch", name="References").check()
    assert shown(page) == texts(linker(text, concepts=True, references=True)) != with_concepts
    links = page.locator("#result a").count()
    page.get_by_label("Threshold").fill("1")
    assert shown(page) == texts(linker(text, concepts=True, references=True, threshold=1))
    assert page.locator("#result a").count() < links


def test_markup_stays_text_and_offsets_are_code_points(page):
    text = '😀𝒳 <img src=x onerror="document.title=1"> &amp; </article><script>x()</script> Marie Curie'
    assert enter(page, text)[-1] == "Marie Curie"
    assert page.locator("#result article").text_content() == text
    assert page.locator("#result img, #result script").count() == 0
    page.locator(MENTIONS).last.click()
    expect(page.locator("#details")).to_contain_text(f"{len(text) - 11}–{len(text)}")
    page.evaluate("location.hash = '#browse?name=<b>x</b>'")
    expect(page.locator("#names")).to_contain_text("<b>x</b>")


def test_a_lone_surrogate_is_no_error(page):
    page.locator("#text").evaluate(
        r"box => { box.value = '\ud83d Marie Curie'; box.dispatchEvent(new Event('input')) }"
    )
    assert shown(page) == ["Marie Curie"]


def test_by_keyboard(page):
    enter(page, "Marie Curie left Warsaw.")
    page.get_by_role("button", name="Open file").focus()
    title = page.locator("#chosen h2")
    for key, expected in [("Tab", []), ("Enter", ["Marie Curie"]), ("ArrowRight", ["Warsaw"]), ("Escape", [])]:
        page.keyboard.press(key)
        expect(title).to_have_text(expected)
    expect(page.locator(MENTIONS).last).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="JSON")).to_be_focused()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_dropped_file_keeps_its_offsets_in_the_download(page, linker, encoding):
    text = "Zoë 😀 \ufffd\r\n\r\nMarie Curie left Warsaw.\r\n"
    drop(page, "news.txt", text.encode(encoding))
    expect(page.locator(MENTIONS)).to_have_text(texts(linker(text)))
    assert json.loads(downloaded(page, "JSON")) == {"id": None, **as_json(linker(text))}


def test_the_other_downloads(page):
    page.get_by_role("button", name="Example").click()
    assert shown(page)
    enter(page, "Marie Curie left.")
    for name, expected in [("HTML", "</a> left."), ("NIF", "nif:isString"), ("CoNLL", "B-PER")]:
        assert expected in downloaded(page, name)


def test_what_cannot_be_linked_says_why(page):
    for content, cause in [("café".encode("latin-1"), "a.txt: the byte 0xE9"), (b"a" * 2_000_001, "over the limit")]:
        page.locator("#file").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": content})
        expect(page.get_by_role("alert")).to_contain_text(cause)
    enter(page, "Oslo")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_browsing_names_and_entities(page, linker):
    page.get_by_role("link", name="Browse names").click()
    page.get_by_role("searchbox").fill("Paris")
    page.keyboard.press("Enter")
    senses = linker.lookup("Paris")[0].senses
    links = page.locator("#names section").first.get_by_role("link")
    expect(links).to_have_text([sense.title for sense in senses])
    expect(page.locator("#entity h2")).to_have_text(senses[0].title)
    links.nth(1).click()
    expect(page.locator("#entity h2")).to_have_text(senses[1].title)
    page.go_back()
    expect(page.locator("#entity h2")).to_have_text(senses[0].title)
    page.get_by_role("searchbox").fill("Q7186")
    page.get_by_role("button", name="Look up").click()
    expect(page.locator("#entity h2")).to_have_text("Marie Curie")


def test_choosing_a_knowledge_base(page):
    enter(page, "Sie wohnt in Berlin.")
    page.get_by_label("Knowledge base").select_option("de")
    expect(page.locator(MENTIONS).last).to_have_attribute("href", "https://de.wikipedia.org/wiki/Berlin")


def test_a_dark_phone_with_right_to_left_text(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    assert enter(page, f"ولدت Marie Curie في Warsaw {'و' * 90}") == ["Marie Curie", "Warsaw"]
    first = page.locator(MENTIONS).first
    assert page.locator("#result article").evaluate("text => getComputedStyle(text).direction") == "rtl"
    first.click()
    expect(page.locator("#chosen h2")).to_be_in_viewport()
    mark, sheet = first.bounding_box(), page.locator("#details").bounding_box()
    assert mark["y"] + mark["height"] <= sheet["y"]
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#chosen h2")).to_have_text("Warsaw")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 64
