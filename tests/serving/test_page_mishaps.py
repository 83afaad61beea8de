"""The web page in the hands of a new user, who clicks the wrong thing, reloads and goes back."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from serving.browsing import MENTIONS, downloaded, drop, enter, look_up, open_file
from serving.documents import FILES, NAMES
from serving.running import running

import wikinym
from wikinym.formats import registry

TYPED = "My own words on Marie Curie."
SENSES = 25


@pytest.fixture(scope="module")
def other_server(make_dump, chinese_kb, tmp_path_factory):
    towns = [f"Newton, County {number}" for number in range(SENSES)]
    pages = {town: f"'''Newton''' is a town. It lies near [[{town}|Newton]]." for town in towns}
    pages["Towns"] = " ".join(f"One is [[{town}|Newton]]." for town in towns)
    folder = tmp_path_factory.mktemp("towns") / "kb"
    wikinym.build(make_dump(pages), folder, workers=1)
    with running(folder, chinese_kb) as server:
        yield server


def give_spans(page, spans):
    """The demo wiki is too small for a tagger, so only spans that it is given can stay without a link."""

    def add_spans(route):
        route.continue_(post_data=json.dumps(route.request.post_data_json | {"spans": spans}))

    page.route("**/{render,download}?*", add_spans)


def test_a_typed_text_can_be_had_back(page):
    box, back = page.get_by_label("Text to link"), page.get_by_role("button", name="Bring back my text")
    enter(page, TYPED)
    page.get_by_role("switch", name="Concepts").check()
    expect(back).to_be_hidden()
    open_file(page, "empty.txt", b"")
    expect(page.get_by_role("alert")).to_contain_text("empty.txt holds no text")
    page.reload()
    expect(box).to_have_value(TYPED)
    expect(page.locator(MENTIONS)).to_have_text(["Marie Curie"])
    expect(page.get_by_role("switch", name="Concepts")).to_be_checked()

    page.get_by_role("button", name="Example").dblclick()
    open_file(page, "a.md", b"Oslo")
    expect(box).to_have_value("Oslo")
    page.reload()
    back.click()
    expect(box).to_have_value(TYPED)
    expect(page.get_by_label("Read as")).to_have_value("")
    expect(back).to_be_hidden()

    page.get_by_role("button", name="Example").click()
    enter(page, "A second text")
    for expected in (TYPED, "A second text"):
        back.click()
        expect(box).to_have_value(expected)


def test_a_reload_and_back_keep_the_knowledge_base(page):
    page.get_by_label("Knowledge base").select_option("de")
    look_up(page, "Berlin")
    article = page.locator("#entity").get_by_role("link", name="de.wikipedia.org")
    expect(article).to_be_visible()
    page.reload()
    expect(article).to_be_visible()
    page.get_by_label("Knowledge base").select_option("en")
    expect(article).to_be_hidden()
    page.go_back()
    expect(article).to_be_visible()
    expect(page.get_by_label("Knowledge base")).to_have_value("de")


def test_all_senses_can_be_reached(page, other_server):
    page.goto(f"{other_server.url}/#browse?name=Newton")
    links = page.locator("#names section").first.get_by_role("link")
    expect(links).to_have_count(20)
    page.get_by_role("button", name=f"Show all {SENSES} senses").click()
    expect(links).to_have_count(SENSES)
    expect(links.nth(20)).to_be_focused()
    title = links.last.text_content()
    links.last.click()
    expect(page.locator("#entity h2")).to_have_text(title)
    expect(links).to_have_count(SENSES)


def test_references_are_off_for_a_language_without_them(page, other_server):
    page.goto(other_server.url)
    switch = page.get_by_role("switch", name="References")
    switch.check()
    page.get_by_label("Knowledge base").select_option("zh")
    expect(switch).to_be_disabled()
    expect(switch).to_have_accessible_description("Not for this language: its pronouns are not known.")
    assert enter(page, "我住在北京。") == ["北京"]
    page.get_by_label("Knowledge base").select_option("en")
    expect(switch).to_be_enabled()


def test_a_pronoun_says_whom_it_refers_to_also_without_a_link(page):
    give_spans(page, [[0, 15], [24, 27]])
    page.get_by_role("switch", name="References").check()
    assert enter(page, "Orla Vintersund called. She left.") == ["Orla Vintersund", "She"]
    page.locator(MENTIONS).last.click()
    expect(page.locator("#chosen h2")).to_have_text("Orla Vintersund")
    page.locator("#chosen").get_by_role("button", name="Orla Vintersund").click()
    expect(page.locator(MENTIONS).first).to_be_focused()


@pytest.mark.parametrize("mention", ["Curie", "He"])
def test_the_mention_link_leads_to_the_mention_s_own_entity(page, linker, mention):
    assert linker.lookup("Curie")[0].senses[0].title == "Marie Curie"
    page.get_by_role("switch", name="References").check()
    enter(page, "Pierre Curie taught. Curie wrote. He left.")
    page.locator("#result").get_by_text(mention, exact=True).click()
    page.locator("#chosen dl").get_by_role("link", name=mention, exact=True).click()
    expect(page.locator("#entity h2")).to_have_text("Pierre Curie")


@pytest.mark.parametrize("width", [1200, 360])
def test_counts_downloads_and_errors_stay_in_view_of_a_long_text(page, width):
    page.set_viewport_size({"width": width, "height": 740})
    open_file(page, "long.txt", f"Marie Curie left.\n{'and so on, ' * 20}\n".encode() * 100)
    expect(page.locator("#summary")).to_contain_text("100 mentions")
    for index in (0, 50):
        if index:
            page.locator(MENTIONS).nth(index).scroll_into_view_if_needed()
        expect(page.locator("#summary")).to_be_in_viewport(ratio=1)
        expect(page.get_by_role("button", name="CoNLL")).to_be_in_viewport(ratio=1)
    drop(page, "empty.txt", b"")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_look_up_can_be_tried_again_when_the_server_is_back(page, demo_kb):
    with running(demo_kb) as first:
        page.goto(first.url)
        expect(page.locator("#source")).to_contain_text("enwiki")
    look_up(page, "Oslo")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.get_by_role("button", name="Try again")).to_be_visible()
    with running(demo_kb, port=first.base_url.port):
        page.get_by_role("button", name="Look up").click()
        expect(page.locator("#entity h2")).to_have_text("Oslo")
        expect(page.get_by_role("alert")).to_be_hidden()


def test_it_shows_that_it_is_waiting_and_offers_to_try_again(page):
    held = []
    page.route("**/render?*", lambda route: held.append(route), times=1)
    page.get_by_label("Text to link").fill("Oslo")
    expect(page.get_by_text("Linking…")).to_be_visible()
    held[0].abort()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(MENTIONS)).to_have_text(["Oslo"])
    expect(page.get_by_text("Linking…")).to_be_hidden()


def test_by_keyboard_to_a_runner_up_and_back(page):
    enter(page, "It is in Paris.")
    page.locator(MENTIONS).focus()
    page.keyboard.press("Enter")
    runner_up = page.locator("#details .ranking a").first
    title = runner_up.text_content()
    runner_up.focus()
    page.keyboard.press("Enter")
    expect(page.locator("#entity h2")).to_have_text(title)
    page.keyboard.press("Tab")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.go_back()
    expect(runner_up).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#chosen")).to_be_empty()
    expect(page.locator(MENTIONS)).to_be_focused()


def style(locator):
    return locator.evaluate("e => ['borderTopStyle', 'borderBottomStyle'].map(name => getComputedStyle(e)[name])")


def test_the_page_and_a_file_tell_not_sure_from_no_article(page, browser, linker, tmp_path):
    text, spans = "Marie Curie met Orla Vintersund in Paris.", [[0, 11], [16, 31], [35, 40]]
    curie, _, paris = linker(text, spans=spans).mentions
    assert paris.score < curie.score
    give_spans(page, spans)
    page.get_by_label("Threshold").fill(f"{(paris.score + curie.score) / 2:.2f}".rstrip("0"))
    enter(page, text)
    expect(page.locator("#summary")).to_contain_text("1 linked, 1 not sure, 1 no article")
    for index, expected in [(1, "No article"), (2, "Not sure"), (2, f"Best score{paris.score:.2f}")]:
        page.locator(MENTIONS).nth(index).click()
        expect(page.locator("#chosen")).to_contain_text(expected)
    for label in ("Concepts", "References", "Threshold"):
        expect(page.get_by_label(label)).not_to_have_accessible_description("")

    file = tmp_path / "linked.html"
    file.write_text(downloaded(page, "HTML"), "utf-8")
    assert [document.text for document in registry.read_documents(file)] == [text]
    with browser.new_page() as saved:
        saved.goto(file.as_uri())
        for each in (page, saved):
            marks, legend = each.locator(".mention").all(), each.get_by_label("Legend")
            keys = [style(legend.get_by_text(name, exact=True)) for name in ("linked", "no article", "not sure")]
            assert list(map(style, marks)) == keys
            assert len(set(map(tuple, keys))) == 3
            assert [mark.get_attribute("title")[:8] for mark in marks] == ["Marie Cu", "no artic", "not sure"]


@pytest.mark.parametrize("name", FILES)
def test_any_kind_of_file_can_be_dropped(page, name):
    drop(page, name, FILES[name])
    expect(page.locator(MENTIONS)).to_have_text(NAMES)
    if name in ("a.html", "a.md"):
        assert page.locator("#result article").text_content() == FILES[name].decode()
        assert page.locator("#result article :not(.mention)").count() == 0
    if name == "a.pdf":
        page.locator(MENTIONS).last.click()
        expect(page.locator("#chosen")).to_contain_text("on page 2")


def test_a_name_in_markup_is_looked_up_as_it_reads(page):
    page.get_by_label("Read as").select_option("html")
    assert enter(page, "<p>We met Marie&#32;Curie there.") == ["Marie&#32;Curie"]
    page.locator(MENTIONS).click()
    page.locator("#chosen dl").get_by_role("link", name="Marie Curie").click()
    expect(page.locator("#names h2").first).to_have_text("Marie Curie")


def test_a_page_on_another_site_needs_to_be_allowed(tab, server, demo_kb, tmp_path):
    script = """async url => {
        const options = { method: "POST", body: '{"text": "Oslo"}', headers: { "Content-Type": "application/json" } };
        return fetch(url + "/link", options).then(reply => reply.status, () => "blocked");
    }"""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{site.server_port}"
        tab.goto(origin)
        site.shutdown()
    with running(demo_kb, "--allow-origin", origin) as allowing:
        assert [tab.evaluate(script, each.url) for each in (allowing, server)] == [200, "blocked"]
