"""Gram matrices of the weighted-degree kernel, from runs of matching bits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from psdverify.kernels.driver import Floats
from psdverify.kernels.parameters import as_floats
from psdverify.kernels.products import pair_total
from psdverify.kernels.strings.aligned import LANES, Job, LaneBlocks, aligned_empty, bit_planes
from psdverify.kernels.strings.diagonals import float_diagonals
from psdverify.kernels.strings.letters import Encoded
from psdverify.kernels.strings.run_products import product_cost, run_product
from psdverify.theory.weights import Weights

_COUNTED, _WEIGHED = 0.07, 0.14  # Rough nanoseconds for each position and direction of a shift.


class RunWeights:
    """The betas and C in floats, as the loops take them for strings up to this length."""

    def __init__(self, betas: Sequence[Any], weights: Weights, longest: int) -> None:
        self.length = max(longest, 1)
        rounded = as_floats(betas, "betas")[: self.length]
        self.betas = rounded[: np.flatnonzero(rounded).max(initial=0) + 1]
        self.diagonals = shifts, factors, rows, given = float_diagonals(weights, self.length)
        profiles = np.zeros((len(given), -(-given.shape[1] // 64) * 64))
        profiles[:, : given.shape[1]] = given
        # Counting bits will do for a profile with one value besides 0. All of its weights are
        # looked at, and not just those that the strings reach, so no value depends on the batch.
        used = profiles != 0
        levels = profiles[np.arange(len(profiles)), used.argmax(axis=1)]
        level = ((profiles == levels[:, None]) == used).all(axis=1)[rows]
        masks = np.packbits(used, axis=1, bitorder="little").view("<u8")
        with np.errstate(over="ignore"):
            self.counted = shifts[level], (factors * levels[rows])[level], masks[rows[level]]
        self.weighed = shifts[~level], factors[~level], rows[~level], profiles
        each = _COUNTED if level.all() else _WEIGHED
        self.cost = 2 + (2 * len(shifts) - 1) * self.length * each

    def add_runs(self, job: Job, lengths: Any) -> None:
        """Add every shift's terms to the job's output."""
        from psdverify.kernels.loops.runs import SHORT, TABLE_SHAPE, count_runs, weigh_runs

        if len(self.counted[0]):
            count_runs(job, lengths, self.betas, *self.counted)
        if len(self.weighed[0]):
            with np.errstate(over="ignore"):
                scores = np.concatenate([[0], self.betas, np.zeros(SHORT)]).cumsum()
            work = np.empty(TABLE_SHAPE), aligned_empty((LANES,), np.float64)
            weigh_runs(job, lengths, scores[: 1 + max(len(self.betas), SHORT)], self.weighed, work)


def run_weights(betas: Sequence[Any], weights: Weights) -> Callable[[int], RunWeights]:
    """``RunWeights`` by length. They are remembered, as they take half of a small call to make."""
    return lru_cache(maxsize=2)(partial(RunWeights, betas, weights))


class RunBlocks(LaneBlocks):
    """Σₙ βₙ Σᵢⱼ C[i,j] δ(x[i..i+n−1], y[j..j+n−1]) on these strings."""

    linear = True

    def __init__(self, strings: Encoded, weights: RunWeights) -> None:
        planes = bit_planes(strings)
        super().__init__(weights.add_runs, planes, (planes.shape[1] + 1, LANES), strings.lengths)
        self.encoded, self.weights, self.cost = strings, weights, weights.cost

    def product(self, rows: range, columns: range, vectors: Floats) -> Floats | None:
        betas, diagonals = self.weights.betas, self.weights.diagonals
        sizes = self.weights.length, len(diagonals.shifts), len(rows), len(columns)
        if product_cost(*sizes, vectors.shape[1]) > self.cost * pair_total(rows, columns):
            return None
        return run_product(self.encoded, betas, diagonals, rows, columns, vectors)
