"""Pages, mail, PDF, Word and Excel files, made by the libraries that people make them with."""

import io
import itertools
import json
import sys
import textwrap
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from email.message import EmailMessage
from pathlib import Path

import docx
import openpyxl
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from wikinym import WikinymError, cli
from wikinym.formats.extraction import extract, has_library
from wikinym.formats.registry import read_documents

PROSE = " ".join(f"The ship number {number} left the old port in the night." for number in range(18))
LINES = textwrap.wrap(PROSE, 28)


def pdf(*pages, **options):
    """A page is a text, a list of strings with their places, or a function that draws."""
    file = io.BytesIO()
    canvas = Canvas(file, **options)
    for page in pages:
        canvas.setFont("Helvetica", 10)
        if callable(page):
            page(canvas)
        else:
            for x, y, text in [(50, 700, page)] if isinstance(page, str) else page:
                canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 500, 700)


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def word(*paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return saved(document)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def mail(body, subject="Hello", **options):
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(body, **options)
    return message


def with_member(data, name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, content if member == name else old.read(member))
    return file.getvalue()


def linked(link, name, data, *options):
    Path(name).write_bytes(data)
    return [json.loads(line) for line in link(name, *options).stdout.splitlines()]


def titles(record):
    assert all(record["text"][each["start"] : each["end"]] == each["text"] for each in record["mentions"])
    return [mention["title"] for mention in record["mentions"]]


SENTENCE = "Marie Curie left Zürich."
FILES = {
    "a.pdf": lambda: pdf(SENTENCE),
    "a.docx": lambda: word(SENTENCE),
    "a.xlsx": lambda: workbook(notes=[[SENTENCE]]),
    "a.eml": lambda: bytes(mail(SENTENCE, subject="", charset="latin-1", cte="quoted-printable")),
}


@pytest.mark.parametrize("name", FILES)
def test_the_output_s_text_is_the_extracted_text(link, name):
    [record] = linked(link, name, FILES[name](), "--markup", "html")
    assert (record["id"], record["text"], titles(record)) == (name, SENTENCE, ["Marie Curie", "Zürich"])
    options = ["--input-format", "mail"] if name == "a.eml" else []
    assert json.loads(link(*options, input=FILES[name]()).stdout) == record | {"id": None}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.html", '<p title="in Berlin">They met in Z&uuml;rich.</p>'),
        ("a.md", "They met in Zürich.\n\n```\nin Berlin\n```\n"),
    ],
)
def test_the_suffix_chooses_the_markup_unless_the_option_does(link, name, text):
    [record] = linked(link, name, text.encode())
    assert (record["text"], titles(record)) == (text, ["Zürich"])
    assert "Berlin" in titles(linked(link, name, text.encode(), "--markup", "none")[0])
    markup = "html" if name == "a.html" else "markdown"
    assert titles(linked(link, "a.jsonl", json.dumps({"text": text}).encode(), "--markup", markup)[0]) == ["Zürich"]


def test_a_page_in_the_encoding_that_it_declares():
    page = '<meta charset="iso-8859-1"><p>“Zürich”</p>'
    assert extract(page.encode("cp1252"), "a.html").text == extract(page.encode(), "a.html").text == page


@pytest.mark.parametrize("output", ["out.jsonl", "out.parquet"])
def test_only_a_pdf_s_mentions_say_their_page(link, output):
    Path("a.pdf").write_bytes(pdf("Oslo froze.", "", "Berlin and Warsaw froze."))
    link("a.pdf", "--text", "Oslo froze.", "-o", output)
    text, document = read_documents(output)
    assert [(each.title, each.page) for each in document.mentions] == [("Oslo", 1), ("Berlin", 3), ("Warsaw", 3)]
    assert not text.mentions[0].page


@pytest.mark.parametrize("columns", [2, 3])
@pytest.mark.parametrize("order", ["by column", "by row", "from the right"])
@pytest.mark.parametrize("is_turned", [False, True])
def test_columns_come_out_in_reading_order(columns, order, is_turned):
    height = -(-len(LINES) // columns)
    body = [(50 + 150 * (number // height), 480 - 12 * (number % height), line) for number, line in enumerate(LINES)]
    body.sort(
        key={"by column": lambda at: at[0], "by row": lambda at: -at[1], "from the right": lambda at: -at[0]}[order]
    )
    title = "A title that runs across both of the columns of this page"

    def draw(canvas):
        if is_turned:
            canvas.transform(0, 1, -1, 0, 590, 0)
        for x, y, text in [(50, 510, title), *body, (50, 40, "7")]:
            canvas.drawString(x, y, text)

    assert extract(pdf(draw), "a.pdf").text == "\n\n".join([title, "\n".join(LINES), "7"])


def test_a_pdf_s_cells_hyphens_and_footnote_marks():
    def draw(canvas):
        for row, cells in enumerate([("Marie Curie", "Warsaw"), ("Barack Obama", "Chicago")] * 2):
            for column, cell in enumerate(cells):
                canvas.drawString(50 + 90 * column, 700 - 12 * row, cell)
        text = canvas.beginText(50, 600)
        text.textLine("They went to Ber-")
        text.textOut("lin and Oslo")
        text.setFont("Helvetica", 6)
        text.setRise(4)
        text.textOut("a")
        canvas.drawText(text)

    table = "Marie Curie\tWarsaw\nBarack Obama\tChicago\n" * 2
    assert extract(pdf(draw), "a.pdf").text == table + "\nThey went to Ber-\nlin and Oslo a"


def typeset(*lines):
    """A page of lines, each a list of fonts and their texts."""

    def draw(canvas):
        text = canvas.beginText(50, 700)
        for line in lines:
            for font, piece in line:
                text.setFont(font, 10)
                text.textOut(piece)
            text.textLine()
        canvas.drawText(text)

    return draw


def typed_in_word(*paragraphs):
    """As `typeset`. The font is given by a run, by its style, or by the base of its paragraph's style."""
    document, ways = docx.Document(), itertools.cycle(["run", "style"])
    document.styles.add_style("Key", WD_STYLE_TYPE.CHARACTER).font.name = "Consolas"
    document.styles.add_style("Typed", WD_STYLE_TYPE.PARAGRAPH).font.name = "Courier New"
    document.styles.add_style("Listing", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Typed"]
    for runs in paragraphs:
        paragraph = document.add_paragraph(style="Listing" if runs[0][0] == "Courier" else None)
        for font, piece in runs:
            run = paragraph.add_run(piece)
            if font == "Courier" != runs[0][0]:
                run.font.name, run.style = ("DejaVu Sans Mono", None) if next(ways) == "run" else (None, "Key")
    return saved(document)


BODY = [("Times-Roman", "The winter was long, and the ships lay in the harbour of Oslo until the spring came.")]
LISTING = [("Courier", "import Warsaw from Berlin")]
INLINE = [("Times-Roman", "Type "), ("Courier", "Warsaw"), ("Times-Roman", " or "), ("Courier", "Berlin")]
LETTER = [("Courier", "We left Warsaw. Then we came to Berlin.")]


@pytest.mark.parametrize("name", ["a.pdf", "a.docx"])
@pytest.mark.parametrize(
    ("lines", "options", "names"),
    [
        ([BODY, LISTING, BODY, INLINE], [], ["Oslo", "Oslo"]),
        ([BODY, LISTING], ["--markup", "none"], ["Oslo", "Warsaw", "Berlin"]),
        ([BODY, LETTER], [], ["Oslo", "Warsaw", "Berlin"]),
        ([[("Times-Roman", "Page 1")], [("Courier", "We went from Warsaw to Berlin")]], [], ["Warsaw", "Berlin"]),
    ],
    ids=["code", "no layout", "a typed letter", "typewritten"],
)
def test_code_in_a_fixed_pitch_font_holds_no_mentions(link, name, lines, options, names):
    [record] = linked(link, name, pdf(typeset(*lines)) if name == "a.pdf" else typed_in_word(*lines), *options)
    assert record["text"].split() == " ".join("".join(piece for _, piece in line) for line in lines).split()
    assert [record["text"][each["start"] : each["end"]] for each in record["mentions"]] == names


def test_code_keeps_its_place_on_a_later_page():
    extracted = extract(pdf("Zoë left.", typeset(BODY, LISTING)), "a.pdf")
    assert [extracted.text[start:end] for start, end in extracted.code] == [LISTING[0][1]]


def test_threads_may_read_pdfs_at_once():
    files = [pdf(*[f"Page of file {number}"] * 5) for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(extract, files, "a" * 16)) == [extract(file, "a") for file in files]


def test_a_word_document_as_its_reader_sees_it():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Head"
    paragraph = document.add_paragraph("Marie ")
    for xml in [
        "<w:del {}><w:r><w:delText>Antoinette</w:delText></w:r></w:del>",
        "<w:r {}><w:pict><w:txbxContent><w:p><w:r><w:t>Box</w:t></w:r></w:p></w:txbxContent></w:pict></w:r>",
        "<w:ins {}><w:r><w:t>Cu</w:t></w:r></w:ins>",
        "<w:sdt {}><w:sdtContent><w:r><w:instrText>PAGE</w:instrText><w:t>rie</w:t></w:r></w:sdtContent></w:sdt>",
    ]:
        paragraph._p.append(parse_xml(xml.format(nsdecls("w"))))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["Oslo", "Rome"], strict=True):
        cell.text = text
    assert extract(saved(document), "a.docx").text == "Marie Curie\n\nBox\n\nOslo\tRome\n\nHead"


def test_a_workbook_is_one_document_or_with_a_field_a_table(link):
    data = workbook(news=[["My news"], [], ["id", "Body"], [7, 'Oslo, "frozen"\nagain']], notes=[["Berlin", None, 2.5]])
    assert extract(data, "a.xlsx").text == 'My news\n\nid\tBody\n\n7\tOslo, "frozen"\nagain\n\nBerlin\t\t2.5'
    [record] = linked(link, "a.xlsx", data, "--field", "body", "--rejects", "bad.jsonl")
    assert (record["id"], record["text"]) == ("7", 'Oslo, "frozen"\nagain')
    assert "sheet 'notes' has no header row" in json.loads(Path("bad.jsonl").read_text())["error"]


def test_a_cell_far_from_the_others_costs_nothing():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD50000"] = "Oslo", "Rome"
    assert extract(saved(book), "a.xlsx").text.split() == ["Oslo", "Rome"]


def test_a_mail_s_people_body_and_forwarded_mail():
    message = mail("See the mail from Oslo.", "Grüße")
    message["From"] = "Åse Brekkan <ase@example.org>"
    message.add_alternative("<p>See the mail from <b>Oslo</b>.</p>", subtype="html")
    message.add_attachment("Not read.", filename="notes.txt")
    message.add_attachment(mail("<style>p {}</style><p>AT&amp;T<p>Oslo", "Inner", subtype="html", cte="base64"))
    assert extract(bytes(message), "a.eml").text.split("\n\n") == [
        "From: Åse Brekkan <ase@example.org>",
        "Subject: Grüße",
        "See the mail from Oslo.",
        "Subject: Inner",
        "AT&T",
        "Oslo",
    ]


@pytest.mark.parametrize("charset", ["utf-8", "iso-2022-jp", "shift_jis", "utf-16"])
def test_a_mail_in_any_encoding(charset):
    data = bytes(mail("東京".encode(charset), "", maintype="text", subtype="plain", params={"charset": charset}))
    assert extract(data, "a.eml").text == "東京"


def nested_mail(depth):
    return b"Content-Type: message/rfc822\n\n" * depth + b"Subject: Oslo\n\n"


def pdf_with_stream(content):
    stream = b"\n99 0 obj\n<< /Filter /FlateDecode >>\nstream\n%b\nendstream\nendobj\n%%%%EOF\n"
    return pdf("Oslo") + stream % content


OFFICE = b"\xd0\xcf\x11\xe0" + bytes(600)
BAD_FILES = [
    ("scan.pdf", lambda: pdf(scan, "Scanned by us", scan), "scanned PDF: 2 of 3 pages"),
    ("blank.pdf", lambda: pdf(""), "without text"),
    ("locked.pdf", lambda: pdf("Oslo", encrypt="secret"), "encrypted"),
    ("cut.pdf", lambda: pdf("Oslo", "Rome")[:-400], "cut short"),
    ("garbled.pdf", lambda: pdf_with_stream(b"no packed data"), "damaged"),
    ("bomb.pdf", lambda: pdf_with_stream(zlib.compress(bytes(51_000_000), 1)), "over the limit"),
    ("page.pdf", lambda: b"<html>Not found</html>", "not a PDF"),
    ("empty.docx", lambda: b"", "empty"),
    ("cut.docx", lambda: word("Oslo")[:-400], "cut short"),
    ("sheet.docx", lambda: workbook(), "not a Word document"),
    ("locked.xlsx", lambda: OFFICE + "EncryptedPackage".encode("utf-16-le"), "workbook that is encrypted"),
    ("old.xls", lambda: OFFICE, "old Office file"),
    ("bomb.docx", lambda: with_member(word(), "word/document.xml", b" " * 6_000_000), "over the limit"),
    ("deep.docx", lambda: with_member(word(), "word/document.xml", b"<a>" * 5000 + b"</a>" * 5000), "depth"),
    ("deep.eml", lambda: nested_mail(5000), "nested 20 deep"),
    ("long.eml", lambda: b"Subject: " + b"a " * 30_000, "over the limit"),
    ("note.eml", lambda: b"Just a note.", "not a mail"),
    ("cut.eml", lambda: b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nOslo", "cut short"),
    ("locked.eml", lambda: b"Content-Type: application/pkcs7-mime\n\nAAAA", "encrypted"),
    ("photo.txt", lambda: b"\x89PNG\r\n", "an image"),
]


@pytest.mark.parametrize(("name", "make", "cause"), BAD_FILES, ids=[name for name, *_ in BAD_FILES])
def test_a_file_that_cannot_be_read_is_a_bad_record_with_its_cause(link, name, make, cause):
    assert len(linked(link, name, make(), "--text", "Oslo", "--rejects", "bad.jsonl")) == 1
    reject = json.loads(Path("bad.jsonl").read_text())
    assert reject["file"] == name
    assert cause in reject["error"]


@pytest.mark.parametrize(("source", "kind"), [("a.pdf", "a PDF"), ("a.xlsx", "workbook")])
def test_where_such_a_file_cannot_be_read_its_kind_is_named(link, source, kind):
    for name in (source, "a.csv", "a.jsonl"):
        Path(name).write_bytes(FILES[source]())
    for command in [
        lambda: link("a.csv"),
        lambda: link("a.jsonl"),
        lambda: link(source, "--input-format", "text"),
        lambda: link("--text", "Oslo", "--entities", source),
        lambda: cli.run(["convert", source]),
    ]:
        with pytest.raises(WikinymError, match=kind):
            command()


def test_without_the_extra_a_named_file_stops_the_run_and_a_folder_s_is_left_out(link, monkeypatch, request):
    Path("in").mkdir()
    Path("in/a.pdf").write_bytes(pdf("Oslo"))
    Path("in/b.txt").write_text("Oslo")
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    has_library.cache_clear()
    request.addfinalizer(has_library.cache_clear)
    with pytest.raises(WikinymError, match="extra 'documents'"):
        link("in/a.pdf", "--rejects", "bad.jsonl")
    assert "Left out 1 file, such as in/a.pdf, for want of the extra" in link("in").stderr
