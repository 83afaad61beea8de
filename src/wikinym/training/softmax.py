"""Fits a few weights, for calibration and the like."""

import numpy as np

from wikinym.kb.writing import Array

_PRIOR_STRENGTH = 5


def fit_softmax(evidence: Array, chosen: Array, prior: Array) -> Array:
    """The weights of a softmax, by Newton's method. `evidence` is by example, kind of evidence and choice."""
    weights = prior.copy()
    observed = evidence[np.arange(len(chosen)), :, chosen].sum(axis=0)
    for _ in range(15):
        scores = np.einsum("nec,e->nc", evidence, weights)
        shares = np.exp(scores - scores.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        expected = np.einsum("nec,nc->ne", evidence, shares)
        deviations = (evidence - expected[:, :, None]) * np.sqrt(shares)[:, None, :]
        curvature = np.tensordot(deviations, deviations, ((0, 2), (0, 2))) + _PRIOR_STRENGTH * np.eye(len(prior))
        gradient = expected.sum(axis=0) - observed + _PRIOR_STRENGTH * (weights - prior)
        step = np.linalg.solve(curvature, gradient)
        weights -= step / max(1, np.abs(step).max())
    return weights
