import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving.running import running

import wikinym

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="session")
def server(demo_kb, german_kb):
    allowed = "--allow-host", "Linker.test", "--allow-origin", "https://App.test:443/"
    with running(demo_kb, german_kb, "--max-body", "2MB", *allowed) as server:
        yield server


@pytest.fixture(scope="session")
def linker(demo_kb):
    return wikinym.load(demo_kb)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=QUIET) as browser:
        yield browser


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def page(tab, server):
    """No test may cause a script error, a breach of the content security policy or a request to another site."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: re.search("Policy|Trusted", message.text) and faults.append(message.text),
        "request": lambda request: "//127.0.0.1:" in request.url or faults.append(request.url),
    }
    tab.set_viewport_size({"width": 1200, "height": 800})
    tab.emulate_media(color_scheme="light")
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.goto(server.url)
    expect(tab.locator("#source")).to_contain_text("enwiki")
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.unroute_all(behavior="ignoreErrors")
    if tab.url.startswith(server.url):
        tab.evaluate("sessionStorage.clear()")
    assert not faults
