# cython: language_level=3
"""The two places at which a user's model acts in the engine."""

import cython
from cython.cimports.wikinym.linking.spans import SpanList


class Steps:
    def find(self, spans: SpanList) -> cython.int:
        """Between the tagger and the ranker: make `spans` the user's mentions."""
        return 0

    def label(self, spans: SpanList, given: cython.bint) -> cython.int:
        """After all else: settle each span's label and sense."""
        return 0
