"""An entity is of the class of those that it is listed with, as in "Chile, Peru and Bolivia".

What makes a list is learnt. It is any gap between two links, such as a comma, whose sides are mostly of one class.
The linear model sees the same gaps, but among a dozen other features of each link, and so never enough to overrule
a misleading title.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wikinym.classification.features import FEATURE_COUNT
from wikinym.classification.labels import CLASSES, Labels, Rows

_LEAST_AGREEMENT = 0.65
# Each gap starts with this many disagreements, so that a rare one is no list.
_DOUBT = 10
# In log odds, of one neighbour across a gap that always agrees.
_WEIGHT = 2.0
# Lists are copied from page to page, so ten neighbours prove less than ten times what one does.
_LENGTH_POWER = 0.35


class Company(NamedTuple):
    """A row for each link and each side of it on which another link stands."""

    # The link's entity, as a position among the `size` entities that were asked for.
    owners: Rows
    # The feature that stands for the gap, and the entity beyond it.
    gaps: Rows
    neighbours: Rows
    size: int


def gap_weights(company: Company, classes: Labels, beliefs: Labels) -> NDArray[np.float32]:
    """By feature. `classes` goes by owner and `beliefs` by entity. Both are 1 + a class's position, or 0."""
    own, others = classes[company.owners], beliefs[company.neighbours]
    known = (own != 0) & (others != 0)
    agreeing, seen = (
        np.bincount(company.gaps[rows], minlength=FEATURE_COUNT) for rows in (known & (own == others), known)
    )
    agreement = agreeing / (seen + _DOUBT)
    return np.where(agreement >= _LEAST_AGREEMENT, _WEIGHT * agreement, 0).astype(np.float32)


def company_scores(company: Company, weights: NDArray[np.float32], beliefs: Labels) -> NDArray[np.float32]:
    """A row of class scores for each owner."""
    weights, others = weights[company.gaps], beliefs[company.neighbours]
    (rows,) = np.nonzero((weights > 0) & (others != 0))
    owners = company.owners[rows].astype(np.intp)
    sums = np.bincount(owners * len(CLASSES) + others[rows] - 1, weights[rows], company.size * len(CLASSES))
    counts = np.maximum(np.bincount(owners, minlength=company.size), 1)
    return (sums.reshape(-1, len(CLASSES)) / counts[:, None] ** _LENGTH_POWER).astype(np.float32)
