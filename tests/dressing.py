"""Sets clean text as documents are set. Each line of the text is a paragraph. For the tests and the benchmark."""

import html
import io
import re
import unicodedata

_VOWELS = "aeiouyаеиоуыэюяαεηιουω"
_UNSPACED = re.compile("[\u3000-\u9fff]")


def paragraphs(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def _breaks(word):
    """Each way to break a word, the latest first: after its own hyphen, or before a syllable."""
    bare = [unicodedata.normalize("NFD", letter)[0].lower() for letter in word]
    for at in range(len(word) - 2, 1, -1):
        if word[at - 1] == "-" and word[at - 2].isalpha() and word[at].isalpha():
            yield word[:at], word[at:]
        elif word[at - 2 : at + 3].isalpha() and at + 3 <= len(word):
            starts_syllable = bare[at] not in _VOWELS and bare[at + 1] in _VOWELS
            if starts_syllable and any(letter in _VOWELS for letter in bare[:at]):
                yield word[:at] + "-", word[at:]


def wrapped(paragraph, width, hyphenate=False, measure=len):
    if 2 * len(_UNSPACED.findall(paragraph)) > len(paragraph):
        return [paragraph[at : at + width] for at in range(0, len(paragraph), width)]
    lines, line, words = [], "", paragraph.split()[::-1]
    while words:
        word, start = words.pop(), line and line + " "
        if measure(start + word) <= width:
            line = start + word
            continue
        ways = _breaks(word) if hyphenate else ()
        head, tail = next(((head, tail) for head, tail in ways if measure(start + head) <= width), ("", word))
        if not line and not head:
            head, tail = word, ""
        lines.append(start + head if head else line)
        line = ""
        words += [tail] if tail else []
    return [*lines, line] if line else lines


def column(text, draw, width=40, between="\n\n"):
    return between.join("\n".join(wrapped(each, width, hyphenate=True)) for each in paragraphs(text)) + "\n"


def mail(text, draw, width=70):
    marks, line_end = draw.choice([">", "> >", ">>"]), draw.choice(["\n", "\r\n"])
    lines = [line for each in paragraphs(text) for line in [*wrapped(each, width), ""]]
    return "".join(f"{marks} {line}".rstrip() + line_end for line in lines)


def _marked(paragraph, draw, escape, styles):
    """One word in ten starts a style, which holds for up to three words."""
    words, pieces = paragraph.split(), []
    while words:
        count = draw.randint(1, 3)
        some, words = " ".join(words[:count]), words[count:]
        is_styled = draw.random() < 0.2 and some[0].isalnum() and some[-1].isalnum()
        pieces.append(draw.choice(styles).format(escape(some)) if is_styled else escape(some))
    return pieces


def page(text, draw):
    def escape(words):
        escaped = html.escape(words)
        return escaped.encode("ascii", "xmlcharrefreplace").decode() if draw.random() < 0.5 else escaped

    styles = ["<b>{}</b>", '<a href="/Warsaw" title="Marie > Curie">{}</a>', "<span class=Paris><em>{}</em></span>"]
    between = ["", "<!-- Paris -->", "<script>if (Warsaw < 1) Paris('</p>')</script>", '<img alt="Paris" src="a.png">']
    blocks = []
    for each in paragraphs(text):
        content = "".join(piece + draw.choice([" "] * 5 + ["\n    "]) for piece in _marked(each, draw, escape, styles))
        tag = draw.choice(["p", "p", "div", "li", "td", "h2"])
        blocks.append(f"<{tag}>{content.rstrip()}</{tag}>{draw.choice(between)}")
    return f"<!DOCTYPE html>\n<html><head><style>Paris {{}}</style></head><body>{''.join(blocks)}</body></html>\n"


def markdown(text, draw):
    def escape(words):
        return re.sub(
            r"([\\`*_\[\]<>&$|~#{]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]|(?<=^\d{3})[.)]|(?<=^\d{4})[.)])", r"\\\1", words
        )

    styles = ["**{}**", "_{}_", "[{}](https://example.org/Warsaw 'Paris')", "<b>{}</b>"]
    between = ["", "", "```python\nraise Paris(Warsaw)\n```\n\n", "![Paris](Warsaw.png)\n\n", "<!-- Paris -->\n\n"]
    blocks = []
    for each in paragraphs(text):
        first, later = draw.choice([("", ""), ("", ""), ("> ", "> "), ("- ", "  ")])
        lines = [""]
        for piece in _marked(each, draw, escape, styles):
            lines += [piece] if len(lines[-1]) > 70 else [f"{lines.pop()} {piece}".lstrip()]
        blocks.append(first + f"\n{later}".join(lines) + "\n\n" + draw.choice(between))
    return "---\nauthor: Marie Curie\n---\n" + "".join(blocks)


def pdf(text, draw):
    """Two justified and hyphenated columns of a proportional font, with page numbers. The font has only Latin-1."""
    from reportlab.pdfgen.canvas import Canvas

    file = io.BytesIO()
    canvas, width, rows = Canvas(file, pagesize=(595, 842)), 230, 58

    def measure(words):
        return canvas.stringWidth(words, "Times-Roman", 10)

    lines = []
    for each in paragraphs(text):
        *full, last = wrapped(each, width, hyphenate=True, measure=measure)
        lines += [(line, (width - measure(line)) / max(1, line.count(" "))) for line in full] + [(last, 0), ("", 0)]
    for first in range(0, len(lines), 2 * rows):
        canvas.setFont("Times-Roman", 10)
        for number, (line, stretch) in enumerate(lines[first : first + 2 * rows]):
            pen = canvas.beginText(55 + number // rows * (width + 25), 780 - number % rows * 12)
            pen.setWordSpace(stretch)
            pen.textOut(line)
            canvas.drawText(pen)
        canvas.drawCentredString(297, 50, str(first // (2 * rows) + 1))
        canvas.showPage()
    canvas.save()
    return file.getvalue()
