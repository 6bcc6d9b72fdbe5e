"""Gram matrices of the weighted-degree kernel, from runs of matching bits."""

from __future__ import annotations

from collections.abc import Sequence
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


class RunBlocks(LaneBlocks):
    """Σₙ βₙ Σᵢⱼ C[i,j] δ(x[i..i+n−1], y[j..j+n−1]) on these strings."""

    linear = True

    def __init__(self, strings: Encoded, betas: Sequence[Any], weights: Weights) -> None:
        length = max(strings.longest, 1)
        rounded = as_floats(betas, "betas")[:length]
        self.betas = rounded[: np.flatnonzero(rounded).max(initial=0) + 1]
        self.encoded, self.diagonals = strings, float_diagonals(weights, length)
        planes = bit_planes(strings)
        super().__init__(self._add_runs, planes, (planes.shape[1] + 1, LANES))

        shifts, factors, rows, given = self.diagonals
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
        self.cost = (2 * len(shifts) - 1) * length * (0.07 if level.all() else 0.14) + 2

    def product(self, rows: range, columns: range, vectors: Floats) -> Floats | None:
        sizes = len(rows), len(columns), vectors.shape[1]
        cost = product_cost(max(self.encoded.longest, 1), len(self.diagonals.shifts), *sizes)
        if cost > self.cost * pair_total(rows, columns):
            return None
        return run_product(self.encoded, self.betas, self.diagonals, rows, columns, vectors)

    def _add_runs(self, job: Job) -> None:
        from psdverify.kernels.loops.runs import SHORT, TABLE_SHAPE, count_runs, weigh_runs

        if len(self.counted[0]):
            count_runs(job, self.encoded.lengths, self.betas, *self.counted)
        if len(self.weighed[0]):
            with np.errstate(over="ignore"):
                scores = np.cumsum([0, *self.betas, *[0] * (SHORT - len(self.betas))])
            work = np.empty(TABLE_SHAPE), aligned_empty((LANES,), np.float64)
            weigh_runs(job, self.encoded.lengths, scores, self.weighed, work)
