# cython: language_level=3
"""Evaluates boosted trees from flat arrays, so that linking needs no LightGBM."""

from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memcpy
from cython.cimports.wikinym.linking.ranking import forest as records
from cython.cimports.wikinym.linking.ranking.forest import MOST_FEATURES
from cython.cimports.wikinym.text.memory import address_of

from wikinym.kb.models import StoredModel

if TYPE_CHECKING:
    # The module also holds the `cpdef` enums of its .pxd, which type checkers do not read.
    def __getattr__(name: str) -> Any: ...


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _rank(value: cython.float) -> uint32_t:
    """An integer that sorts as the float does. Comparing integers takes half the instructions."""
    bits = cython.declare(uint32_t)
    memcpy(cython.address(bits), cython.address(value), 4)
    return bits ^ (-(bits >> 31) | cython.cast(uint32_t, 0x80000000))


class Forest:
    def __init__(self, model: StoredModel, known_features: Sequence[str]) -> None:
        """A tree has 2**DEPTH places among the splits, and twice as many among the values: one for each node."""
        values = model.array("values", "f", None, 2 << records.DEPTH)
        self.trees = len(values) >> (records.DEPTH + 1)
        if self.trees % records.TREES_AT_ONCE:
            raise model.damaged("values", f"has {self.trees} trees")
        # After so many trees, the others seldom move the log-odds by much.
        self.settled_blocks = int(model.setting("settled_trees", self.trees)) // records.TREES_AT_ONCE
        # A copy, in which features have the numbers that this version gives them.
        splits = array("I", model.array("splits", "I", self.trees, 1 << records.DEPTH, 2).tobytes())
        numbers = model.numbers(known_features)
        if max(splits[::2], default=0) >= len(numbers):
            raise model.damaged("splits", "uses a feature that the model does not list")
        splits[::2] = array("I", [numbers[feature] for feature in splits[::2]])
        # Adding 0 turns -0 into 0, which has another rank.
        splits[1::2] = array("I", [_rank(threshold + 0.0) for threshold in array("f", splits[1::2].tobytes())])
        self.arrays, self.width = (splits, values), len(known_features)
        assert self.width <= MOST_FEATURES
        self.splits = cython.cast(cython.pointer[records.Split], address_of(splits))
        self.values = cython.cast(cython.p_float, address_of(values))

    def predict(
        self, features: cython.pointer[cython.const[cython.float]], hopeless: cython.float, sure: cython.float
    ) -> cython.float:
        """The log-odds. They are only rough if the first trees already put them below `hopeless` or above `sure`."""
        total: cython.float = 0
        ranks = cython.declare(uint32_t[MOST_FEATURES])
        feature: cython.Py_ssize_t
        for feature in range(self.width):
            ranks[feature] = _rank(features[feature])
        # Here nodes count from 1, so that a step is one addition with carry.
        nodes = cython.declare(cython.size_t[8])
        block: cython.Py_ssize_t
        tree: cython.Py_ssize_t
        for block in range(self.trees // records.TREES_AT_ONCE):
            first: cython.Py_ssize_t = block * records.TREES_AT_ONCE
            if block >= 2 and total < hopeless:
                break
            if block >= self.settled_blocks and not hopeless + 1 <= total <= sure:
                break
            # Several trees are walked in step, so that the processor has work while one waits for its next split.
            splits: cython.pointer[cython.const[records.Split]] = self.splits + (first << records.DEPTH) - 1
            values: cython.pointer[cython.const[cython.float]] = self.values + (first << records.DEPTH + 1) - 1
            for tree in range(records.TREES_AT_ONCE):
                nodes[tree] = 1
            for _ in range(records.DEPTH):
                for tree in range(records.TREES_AT_ONCE):
                    split: cython.pointer[cython.const[records.Split]] = splits + (tree << records.DEPTH) + nodes[tree]
                    nodes[tree] += nodes[tree] + (split.threshold < ranks[split.feature])
            for tree in range(records.TREES_AT_ONCE):
                total += (values + (tree << records.DEPTH + 1))[nodes[tree]]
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
                child: cython.Py_ssize_t = 2 * node + 1 + (_rank(features[split.feature]) > split.threshold)
                shares[split.feature] += sign * (values[child] - values[node])
                node = child
