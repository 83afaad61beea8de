"""The one message for a file that did not arrive whole."""

from pathlib import Path

from wikinym.errors import WikinymError


def damaged(path: Path, reason: object) -> WikinymError:
    return WikinymError(f"{path} is cut short or damaged ({reason}). Download it again.")
