"""Unlabelled walks, which factorise: 1ᵀEⁿ1 is the product of the two graphs' own walk counts."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.graphs.encoding import Graphs, Integers
from psdverify.kernels.graphs.walk_products import ProductWalks, Series
from psdverify.kernels.graphs.walk_quadrature import Quadrature
from psdverify.kernels.inner_products import InnerProducts
from psdverify.kernels.memory import require_memory

_FIRST_STEPS = 1023
_MOST_STEPS = 2**16 - 1


class CountedWalks(Blocks):
    """Inner products of the counts √λₙ·1ᵀAⁿ1.

    Pairs whose terms have not died out go to quadrature if they are undirected. The others are
    counted further, apart from the rest, and if that is still too short their product graphs are
    solved. A pair's way depends on its two graphs alone, and terms that only another batch would
    add are below rounding.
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
        self.undirected = ~graphs.arrays.directed[self.chosen[self.slow]] & series.resolvent
        self.goes_further = not self.last and not self.undirected.all()

    def overflowed(self) -> Integers:
        """The graphs whose value with themselves is too large for a float."""
        finite = np.isfinite(self.products.diag(range(len(self.chosen))))
        if self.goes_further and finite.all():
            return self._further.overflowed()
        return self.chosen[~finite]

    def block(self, rows: range, columns: range) -> Floats:
        values = self.products.block(rows, columns)
        down, across = self._slow_among(rows), self._slow_among(columns)
        if down and across:
            slow = np.ix_(self.slow[down] - rows.start, self.slow[across] - columns.start)
            sums = self._further.block(down, across) if self.goes_further else values[slow]
            values[slow] = self._finished(sums, *np.meshgrid(down, across, indexing="ij"))
        return values

    def diag(self, rows: range) -> Floats:
        values = self.products.diag(rows)
        if down := self._slow_among(rows):
            slow = self.slow[down] - rows.start
            sums = self._further.diag(down) if self.goes_further else values[slow]
            values[slow] = self._finished(sums, np.array(down), np.array(down))
        return values

    def _finished(self, sums: Floats, lefts: Integers, rights: Integers) -> Floats:
        """``sums`` between slow graphs, with this stage's share of the unfinished ones replaced."""
        tails, chosen = self.tails[self.slow], self.chosen[self.slow]
        unfinished = tails[lefts] * tails[rights] > self.negligible
        undirected = self.undirected[lefts] & self.undirected[rights]
        if self.last:
            if (some := unfinished & ~undirected).any():
                sums[some] = self._pairwise.pairs(chosen[lefts[some]], chosen[rights[some]])
        elif (some := unfinished & undirected).any():
            places = self.undirected.cumsum() - 1
            sums[some] = self._quadrature.pairs(places[lefts[some]], places[rights[some]])
        return sums

    def _slow_among(self, inputs: range) -> range:
        return range(*np.searchsorted(self.slow, [inputs.start, inputs.stop]))

    @cached_property
    def _quadrature(self) -> Quadrature:
        return Quadrature(self.graphs, self.chosen[self.slow[self.undirected]], self.series.decay)

    @cached_property
    def _further(self) -> CountedWalks:
        return CountedWalks(self.graphs, self.series, self.chosen[self.slow])

    @cached_property
    def _pairwise(self) -> ProductWalks:
        return ProductWalks(self.graphs, self.series)
