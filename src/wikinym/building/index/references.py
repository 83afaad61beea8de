"""The stage `references`: what pronouns and descriptions need of given names, infoboxes, head nouns and classes."""

import numpy as np

from wikinym.building.build import Build
from wikinym.kb.sql import batches
from wikinym.kb.words import WordIndex, find_words
from wikinym.kb.writing import array_writer, new_array
from wikinym.linking.genders import FEW_BEARERS
from wikinym.linking.references.lexicon import head_word
from wikinym.linking.references.referents import FEMALE_PRIOR
from wikinym.text.tokens import Tokens

# For each given name, out of 255: how many of its bearers are women, and how often it is a given name and no surname.
# A name with few bearers of known gender leans on the names that end in its last three letters, and these on two.
# With none, it never counts as plainly of one gender, since that would overrule a "Ms" in the text.
_SHARES = f"""
    WITH given AS MATERIALIZED (SELECT *, men + women AS known FROM given_names),
    by_two AS (
        SELECT right(name, 2) AS two, (fsum(women / known) + 2 * {FEMALE_PRIOR}) / (count(*) + 2) AS share
        FROM given WHERE known > 0 GROUP BY two),
    by_three AS (
        SELECT right(name, 3) AS three, fsum(women / known) AS women, count(*) AS known
        FROM given WHERE known > 0 GROUP BY three),
    guessed AS (
        SELECT given.*, (coalesce(by_three.women, 0) + 2 * coalesce(share, {FEMALE_PRIOR}))
            / (coalesce(by_three.known, 0) + 2) AS guess, if(given.known = 0, {FEW_BEARERS}, 1) AS margin
        FROM given LEFT JOIN by_two ON two = right(name, 2) LEFT JOIN by_three ON three = right(name, 3))
    SELECT name, least(256 - margin, greatest(margin, 256 * (women + guess / 2) / (known + 0.5)))::UTINYINT,
        (255 * bearers / (bearers + as_surname + 0.5))::UTINYINT
    FROM guessed ORDER BY bearers, name"""


def make_references(build: Build) -> None:
    if not build.language.references.subjects:
        return
    kb, tokens = build.kb(), Tokens(build.language)
    # The word by which a description may refer to each, such as "artist" for the infobox "musical artist".
    for name in ("infoboxes", "head_nouns", "fine_types"):
        phrases = kb.strings(name)
        with array_writer(build.folder, f"{name}_words", np.uint64) as append:
            append(
                [head_word(tokens, phrases[row], build.language.references.head_first) for row in range(len(phrases))]
            )

    words = WordIndex(kb)
    size = kb.word_slots
    with (
        build.sql() as database,
        new_array(build.folder, "word_female_share", np.uint8, size) as female,
        new_array(build.folder, "word_given_share", np.uint8, size) as given,
    ):
        # "Rene" and "René" are one word, and the commoner wins by coming later.
        for batch in batches(database, _SHARES):
            slots = np.asarray(find_words(words, tokens, batch[0].to_pylist())[0])
            female[slots[slots >= 0]] = batch[1].to_numpy()[slots >= 0]
            given[slots[slots >= 0]] = batch[2].to_numpy()[slots >= 0]
