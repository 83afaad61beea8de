"""Text for a person to read, with each mention followed by its entity."""

import os
import re
from functools import partial

from wikinym.documents import Document, Mention
from wikinym.formats.annotated import Writer
from wikinym.formats.outcomes import outcome

_COLOURS = {"PER": "1;34", "ORG": "1;33", "LOC": "1;32", "MISC": "1;35"}
_BOLD, _DIM = "1", "2"
_FEATURES_SHOWN = 8
# A document must not be able to move the cursor or send commands to the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def writer(on_terminal: bool) -> Writer:
    return Writer(partial(_encode, colour=on_terminal and not os.environ.get("NO_COLOR")))


def _encode(document: Document, colour: bool) -> bytes:
    def styled(text: str, style: str | None = None) -> str:
        text = _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))
        return f"\x1b[{style}m{text}\x1b[0m" if colour and style else text

    pieces = [] if document.id is None else [styled(f"{document.id}: ", _DIM)]
    position, shown = 0, document.readable(keep_plain=True)
    for mention in shown.mentions:
        name = shown.text[mention.start : mention.end]
        pieces.append(styled(shown.text[position : mention.start]))
        pieces.append(styled(name if colour else f"[{name}]", _COLOURS.get(mention.type or "", _BOLD)))
        entity = (mention.title or mention.id) if outcome(mention) == "linked" else outcome(mention)
        label = ", ".join(filter(None, [entity, mention.type]))
        pieces.append(styled(f" [{label}]" if colour else f"({label})", _DIM))
        position = mention.end
    pieces.append(styled(shown.text[position:].rstrip("\r\n")) + "\n")
    pieces.extend(styled(line, _DIM) + "\n" for mention in document.mentions for line in _details(mention))
    return "".join(pieces).encode()


def _details(mention: Mention) -> list[str]:
    """The candidates and the explanation, for a mention that has them."""
    lines = [f"    {candidate.score:.3f}  {candidate.title}" for candidate in mention.candidates or ()]
    if mention.explanation:
        features = sorted(mention.explanation.items(), key=lambda feature: -abs(feature[1]))[:_FEATURES_SHOWN]
        lines.append("    " + ", ".join(f"{name} {value:.3g}" for name, value in features))
    return [f"  {' '.join(mention.text.split())} ({mention.start}-{mention.end})", *lines] if lines else []
