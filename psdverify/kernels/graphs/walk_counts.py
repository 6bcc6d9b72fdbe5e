"""Unlabelled walks, which factorise: 1ᵀEⁿ1 is the product of the two graphs' own walk counts."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.graphs.encoding import Graphs
from psdverify.kernels.graphs.walk_products import ProductWalks, Series
from psdverify.kernels.inner_products import InnerProducts
from psdverify.kernels.memory import require_memory
from psdverify.linalg.band import Integers

_FIRST_STEPS = 1023
_MOST_STEPS = 2**16 - 1


class CountedWalks(Blocks):
    """Inner products of the counts √λₙ·1ᵀAⁿ1.

    Pairs whose terms have not died out are counted further, apart from the rest. If that is still
    too short, their product graphs are solved. A pair's way depends on its two graphs alone, and
    terms that only another batch would add are below rounding.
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
            has_tail = self.tails * self.tails.max() > NEGLIGIBLE
        self.slow = np.empty(0, np.intp) if complete else np.flatnonzero(has_tail)

    def overflowed(self) -> Integers:
        """The graphs whose value with themselves is too large for a float."""
        finite = np.isfinite(self.products.diag(range(len(self.chosen))))
        if len(self.slow) and not self.last and finite.all():
            return self._further.overflowed()
        return self.chosen[~finite]

    def block(self, rows: range, columns: range) -> Floats:
        values = self.products.block(rows, columns)
        down, across = self._slow_among(rows), self._slow_among(columns)
        if down and across:
            slow = np.ix_(self.slow[down] - rows.start, self.slow[across] - columns.start)
            if self.last:
                values[slow] = self._solved(values[slow], *np.meshgrid(down, across, indexing="ij"))
            else:
                values[slow] = self._further.block(down, across)
        return values

    def diag(self, rows: range) -> Floats:
        values = self.products.diag(rows)
        if down := self._slow_among(rows):
            slow = self.slow[down] - rows.start
            if self.last:
                values[slow] = self._solved(values[slow], np.array(down), np.array(down))
            else:
                values[slow] = self._further.diag(down)
        return values

    def _solved(self, sums: Floats, lefts: Integers, rights: Integers) -> Floats:
        """``sums`` between slow graphs, with the unfinished ones taken from the product graphs."""
        tails, chosen = self.tails[self.slow], self.chosen[self.slow]
        if (unfinished := tails[lefts] * tails[rights] > self.negligible).any():
            pairs = chosen[lefts[unfinished]], chosen[rights[unfinished]]
            sums[unfinished] = self._pairwise.pairs(*pairs)
        return sums

    def _slow_among(self, inputs: range) -> range:
        return range(*np.searchsorted(self.slow, [inputs.start, inputs.stop]))

    @cached_property
    def _further(self) -> CountedWalks:
        return CountedWalks(self.graphs, self.series, self.chosen[self.slow])

    @cached_property
    def _pairwise(self) -> ProductWalks:
        return ProductWalks(self.graphs, self.series)
