# cython: language_level=3
"""Evaluates boosted trees from flat arrays, so that linking needs no LightGBM."""

from typing import Any

import cython
from cython.cimports.wikinym.kb.names import address_of
from cython.cimports.wikinym.linking import forest as records


class Forest:
    def __init__(self, splits: Any, values: Any) -> None:
        """A tree has 2**DEPTH places among the splits, and twice as many among the values: one for each node."""
        self.arrays = splits, values
        self.splits = cython.cast(cython.pointer[records.Split], address_of(splits))
        self.values = cython.cast(cython.p_float, address_of(values))
        self.trees = len(values) >> (records.DEPTH + 1)

    def predict(self, features: cython.pointer[cython.const[cython.float]]) -> cython.float:
        """The log-odds."""
        total: cython.float = 0
        tree: cython.int
        for tree in range(self.trees):
            splits: cython.pointer[cython.const[records.Split]] = self.splits + (tree << records.DEPTH)
            node: cython.Py_ssize_t = 0
            for _ in range(records.DEPTH):
                node = 2 * node + 1 + (features[splits[node].feature] > splits[node].threshold)
            total += self.values[(tree << (records.DEPTH + 1)) + node]
        return min(max(total, -records.MOST_LOG_ODDS), records.MOST_LOG_ODDS)

    def attribute(
        self, features: cython.pointer[cython.const[cython.float]], sign: cython.float, shares: cython.p_float
    ) -> cython.void:
        """Add to each feature's share, times `sign`, what the splits on it changed of the expected log-odds."""
        tree: cython.int
        for tree in range(self.trees):
            values: cython.pointer[cython.const[cython.float]] = self.values + (tree << (records.DEPTH + 1))
            node: cython.Py_ssize_t = 0
            for _ in range(records.DEPTH):
                split: records.Split = self.splits[(tree << records.DEPTH) + node]
                child: cython.Py_ssize_t = 2 * node + 1 + (features[split.feature] > split.threshold)
                shares[split.feature] += sign * (values[child] - values[node])
                node = child
