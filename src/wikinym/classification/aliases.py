"""A title with no page may be only another name of an entity, as "CPU" is of "Central processing unit".

A whole wiki has a redirect for that. In a part of one the two are separate entities, and the short title, which says
nothing and has few links, would be typed by its capitals.
"""

import duckdb
import numpy as np

from wikinym.classification.labels import Known, Source
from wikinym.classification.training import Floats
from wikinym.kb.sql import columns_of

# Each abbreviation, and each longer form of a title, with the entity that it is often the anchor of. Any other title
# may well be a namesake, a surname or an adjective.
_ALIASES = r"""
    WITH anchored AS (
        SELECT own.entity, title, own.links, arg_max(senses.entity, (count, -senses.entity)) AS other
        FROM entities own JOIN names ON replace(title, '.', '') = replace(name, '.', '') JOIN senses USING (name_id)
        WHERE article IS NULL AND senses.entity != own.entity AND count >= 2 AND 4 * count >= own.links
        GROUP BY ALL
    )
    SELECT own.entity, other FROM anchored own JOIN entities others ON other = others.entity
    WHERE others.links > own.links AND (
        regexp_full_match(own.title, '(?:\p{Lu}\.?){2,}') OR starts_with(own.title, others.title || ' ')
    ) ORDER BY 1"""


def lend_scores(sql: duckdb.DuckDBPyConnection, known: Known, scores: Floats) -> None:
    """Let each alias be decided as its entity is, unless a source has named its class."""
    for columns in columns_of(sql, _ALIASES):
        aliases, others = (column.to_numpy() for column in columns)
        (rows,) = np.nonzero(known.sources[aliases].max(axis=1) == Source.CLASSIFIER.value)
        scores[aliases[rows]] = scores[others[rows]] + known.votes[others[rows]] - known.votes[aliases[rows]]
