"""Fits the reviser, which weighs the rest of a text, on articles that the CRF has not seen."""

from collections.abc import Iterable

import numpy as np

from wikinym.corpus.labeller import LABELLED_STATE
from wikinym.kb.writing import Array
from wikinym.linking.tagging.tagger import Tagger
from wikinym.training.softmax import fit_softmax
from wikinym.training.tagger_examples import Example

# Where examples are few, the weights stay near these, which leave the CRF's view as it is. The others stay near 0.
UNREVISED = {"own_type": 1.0, "own_odds": 1.0}


def fit_reviser(tagger: Tagger, examples: Iterable[Example]) -> dict[str, float]:
    """The weight of each kind of evidence."""
    names, split = tagger.reviser.names, tagger.reviser.first_of_confidence
    rows, types = _judged_spans(tagger, examples)
    if not rows:
        return UNREVISED
    evidence = np.frombuffer(b"".join(rows), np.float32).reshape(len(rows), len(names), -1).astype(float)
    prior = np.array([UNREVISED.get(name, 0) for name in names])
    type_weights = fit_softmax(evidence[types > 0, :split], types[types > 0] - 1, prior[:split])
    # To be a name or not is a choice between a span's evidence and none.
    of_names = evidence[:, split:, :1]
    name_weights = fit_softmax(np.dstack([0 * of_names, of_names]), (types >= 0).astype(int), prior[split:])
    return dict(zip(names, np.concatenate([type_weights, name_weights]).round(3).tolist(), strict=True))


def _judged_spans(tagger: Tagger, examples: Iterable[Example]) -> tuple[list[bytes], Array]:
    """The evidence on each span that the labels can judge, and its type: 0 if that is in doubt, -1 for no name."""
    rows, types = [], []
    for text, labels in examples:
        marked = labels.tolist()
        names = {(start, end): type for start, end, state, type in marked if state == LABELLED_STATE}
        doubts = [(start, end) for start, end, state, _ in marked if state != LABELLED_STATE]
        for start, end, evidence in tagger.evidence(text):
            if (start, end) in names or not any(start < last and first < end for first, last in doubts):
                rows.append(evidence)
                types.append(names.get((start, end), -1))
    return rows, np.array(types)
