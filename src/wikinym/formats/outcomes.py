"""What became of a mention, in the words that the terminal, the HTML format and the page show."""

from typing import Literal

from wikinym.documents import Mention

Outcome = Literal["linked", "not sure", "no article"]

# Under this, even the best link is all but ruled out.
_PLAUSIBLE_SCORE = 0.05


def outcome(mention: Mention) -> Outcome:
    if mention.id or mention.title or mention.url or mention.wikidata:
        return "linked"
    # No threshold holds back a score of 1. It is what a mention has that was read from a file without scores.
    return "not sure" if _PLAUSIBLE_SCORE <= mention.score < 1 else "no article"
