"""Korean words cut into morphemes."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from wikinym.corpus.articles import Numbers
from wikinym.text.morphemes import analyser


def cut_into_morphemes(
    texts: list[str], sentences: Numbers, tokens: Numbers, mentions: Numbers, titles: list[str]
) -> Numbers:
    """Return the tokens cut at morphemes. Token counts and mentions are corrected in place.

    The arrays are as `Collector` makes them, and `titles` has the title of each mention's entity.
    """
    cut: list[tuple[int, int]] = []
    first_token = first_mention = 0
    for row, morphemes in enumerate(analyser().tokenize(texts)):
        _, token_count, mention_count = sentences[row]
        particles = {each.end: each.start for each in morphemes if each.tag.startswith("J") and each.len}
        cuts = {each.start for each in morphemes}
        for number in range(first_mention, first_mention + mention_count):
            start, end = mentions[number, :2].tolist()
            # An editor may take the particle into the link. One that the title has too is part of the name.
            while particles.get(end, start) > start and texts[row][start:end] not in titles[number]:
                end = particles[end]
            mentions[number, 1] = end
            cuts.add(end)
        before = len(cut)
        cut += _pieces(tokens[first_token : first_token + token_count].tolist(), cuts)
        first_token, first_mention = first_token + token_count, first_mention + mention_count
        sentences[row, 1] = len(cut) - before
    return np.array(cut, np.int32).reshape(-1, 2)


def _pieces(words: list[list[int]], cuts: set[int]) -> Iterator[tuple[int, int]]:
    for start, end in words:
        yield from pairwise([start, *(at for at in range(start + 1, end) if at in cuts), end])
