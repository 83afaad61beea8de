"""The same two sentences in each kind of file, made by the libraries that people use."""

import io
from email.message import EmailMessage

import docx
import openpyxl
from reportlab.pdfgen.canvas import Canvas

SENTENCES = ["Marie Curie left early.", "She was born in Warsaw."]
NAMES = ["Marie Curie", "Warsaw"]


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def pdf(file):
    canvas = Canvas(file)
    for sentence in SENTENCES:
        canvas.drawString(72, 500, sentence)
        canvas.showPage()
    canvas.save()


def word(file):
    document = docx.Document()
    for sentence in SENTENCES:
        document.add_paragraph(sentence)
    document.save(file)


def workbook(file):
    book = openpyxl.Workbook()
    book.active.append(SENTENCES)
    book.save(file)


def mail():
    message = EmailMessage()
    message["Subject"] = "a note"
    message.set_content("\n".join(SENTENCES), cte="base64")
    return bytes(message)


FILES = {
    "a.html": b'<p class="Paris">Marie Curie left.<img src=x onerror="x()"><script>Oslo</script><p>Born in Warsaw.',
    "a.md": b"**Marie Curie** left early, by `Paris`.\n\n<b>She</b> was born in [Warsaw](https://a.test/Oslo).",
    "a.eml": mail(),
    "a.pdf": saved(pdf),
    "a.docx": saved(word),
    "a.xlsx": saved(workbook),
}
