"""Unlabelled walks, which factorise: 1ᵀEⁿ1 is the product of the two graphs' own walk counts."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.graphs import Graphs, Integers
from psdverify.kernels.inner_products import InnerProducts
from psdverify.kernels.memory import require_memory
from psdverify.kernels.walk_products import ProductWalks, Series

_FIRST_STEPS = 1023
_MOST_STEPS = 2**16 - 1


class CountedWalks(Blocks):
    """Inner products of the counts √λₙ·1ᵀAⁿ1.

    Graphs whose terms have not died out are counted further, apart from the rest. If that is still
    too short, their product graphs are solved. Terms that one stage has and another lacks are below
    rounding, so the stage that a pair falls in does not show in its value.
    """

    symmetric = True

    def __init__(self, graphs: Graphs, series: Series, chosen: Integers | None = None) -> None:
        from psdverify.kernels.loops.walks import NEGLIGIBLE, count_walks

        self.graphs, self.series, self.last = graphs, series, chosen is not None
        self.chosen = np.arange(len(graphs)) if chosen is None else chosen
        factors = np.full(_MOST_STEPS, series.decay) if series.resolvent else series.factors
        roots = np.sqrt(factors if self.last else factors[:_FIRST_STEPS])
        require_memory(16 * len(roots) * len(self.chosen), "counting the walks")
        counts = np.zeros((len(roots) + 1, len(self.chosen)))
        #: A pair's relative error is at most the product of its two tails.
        self.tails = np.zeros(len(self.chosen))
        filled = count_walks(graphs.arrays, self.chosen, roots, counts, self.tails)
        self.products = InnerProducts(counts[:filled])
        self.cost, self.negligible = self.products.cost, NEGLIGIBLE
        complete = series.finite and len(roots) == len(factors)
        with np.errstate(over="ignore", invalid="ignore"):
            self.slow = np.flatnonzero(
                (self.tails * self.tails.max() > NEGLIGIBLE) & (not complete)
            )

    def overflowed(self) -> Integers:
        """The graphs whose value with themselves is too large for a float."""
        values = self.products.diag(range(len(self.chosen)))
        if self.last or not len(self.slow) or not np.isfinite(values).all():
            return self.chosen[~np.isfinite(values)]
        return self._further.overflowed()

    def block(self, rows: range, columns: range) -> Floats:
        values = self.products.block(rows, columns)
        down, across = self._slow_among(rows), self._slow_among(columns)
        if down and across:
            i, j = self.slow[down], self.slow[across]
            if self.last:
                a, b = np.nonzero(np.outer(self.tails[i], self.tails[j]) > self.negligible)
                values[i[a] - rows.start, j[b] - columns.start] = self._solved(i[a], j[b])
            else:
                values[np.ix_(i - rows.start, j - columns.start)] = self._further.block(
                    down, across
                )
        return values

    def diag(self, rows: range) -> Floats:
        values = self.products.diag(rows)
        if down := self._slow_among(rows):
            i = self.slow[down]
            if self.last:
                i = i[self.tails[i] ** 2 > self.negligible]
            values[i - rows.start] = self._solved(i, i) if self.last else self._further.diag(down)
        return values

    def _slow_among(self, inputs: range) -> range:
        return range(*np.searchsorted(self.slow, [inputs.start, inputs.stop]))

    def _solved(self, lefts: Integers, rights: Integers) -> Floats:
        return self._pairwise.pairs(self.chosen[lefts], self.chosen[rights])

    @cached_property
    def _further(self) -> CountedWalks:
        return CountedWalks(self.graphs, self.series, self.chosen[self.slow])

    @cached_property
    def _pairwise(self) -> ProductWalks:
        return ProductWalks(self.graphs, self.series)
