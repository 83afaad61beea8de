"""What a user does on the web page."""

from playwright.sync_api import expect

MENTIONS = "#result .mention"

expect.set_options(timeout=30_000)


def shown(page):
    expect(page.locator("#output")).to_have_attribute("aria-busy", "false")
    return page.locator(MENTIONS).all_text_contents()


def enter(page, text):
    page.get_by_label("Text to link").fill(text)
    return shown(page)


def texts(document):
    return [mention.text for mention in document.mentions]


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name, exact=True).click()
    return download.value.path().read_text("utf-8")


def drop(page, name, content):
    script = """([name, bytes]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(script, [name, list(content)])


def open_file(page, name, content):
    page.locator("#file").set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def look_up(page, name):
    page.get_by_role("link", name="Browse names").click()
    page.get_by_role("searchbox").fill(name)
    page.keyboard.press("Enter")
