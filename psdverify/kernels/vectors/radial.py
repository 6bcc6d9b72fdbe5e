"""A formula in the distance alone. Polynomials stand for it where they are as good, and faster."""

from __future__ import annotations

from functools import cache, lru_cache

import numpy as np
from numpy.polynomial import chebyshev, polynomial

from psdverify.kernels.driver import Floats
from psdverify.kernels.vectors.exact import ExactValues
from psdverify.kernels.vectors.floats import EPSILON, TOLERANCE, Rounded, cannot_cancel, trusted
from psdverify.terms.formulas import Formula, Space

#: A series between two powers of 2 has these nodes. With the ends among them, no knot escapes.
_SERIES_NODES = chebyshev.chebpts2(32)
#: A table cuts each of the 32 octaves below the greatest r² into 128 cells.
_OCTAVES, _CELL_BITS = 32, 7
_SHIFT = 52 - _CELL_BITS
_CELL_NODES, _CELL_CHECKS = np.array([0, 2, 6, 10, 14, 16]) / 16, np.array([1, 4, 8, 12, 15]) / 16


class Profile:
    """Its values are NaN where the formula has none."""

    def __init__(self, formula: Formula) -> None:
        self.exact = ExactValues(formula, Space(None))
        self.at_zero = self.exact((0.0,), (0.0,))
        self._series, self._table = cache(self._fit_series), lru_cache(4)(self._fit_table)

    def values(self, squares: Floats) -> Floats:
        """At these squared distances."""

        def variable(name: str) -> Rounded:
            if name == "r":  # It counts as exact, since its error only moves the points a little.
                return Rounded(np.sqrt(squares))
            return Rounded(squares, EPSILON * squares)

        values = trusted(self.exact.expression, variable, lambda: abs(self.at_zero), squares.shape)
        if (lost := ~np.isfinite(values)).any():
            values[lost] = self._recomputed(np.sqrt(squares[lost]))
        return values

    def _recomputed(self, distances: Floats) -> Floats:
        """In ball arithmetic. Many distances of one size take the values of a fitted series."""
        distinct, places = np.unique(distances, return_inverse=True)
        shares, exponents = np.frexp(distinct)
        values = np.empty(len(distinct))
        for exponent in np.unique(exponents).tolist():
            band = exponents == exponent
            if band.sum() > 4 and (series := self._series(exponent)) is not None:
                fitted = band & (distinct > 0)
                values[fitted] = chebyshev.chebval(4 * shares[fitted] - 3, series)
                band &= ~fitted
            values[band] = self._exact_at(distinct[band])
        return values[places]

    def _exact_at(self, distances: Floats) -> Floats:
        return np.array([self.exact((r,), (0.0,)) for r in distances.tolist()])

    def _fit_series(self, exponent: int) -> Floats | None:
        """The Chebyshev series between 2^(exponent − 1) and 2^exponent, if it converges."""
        values = self._exact_at(np.ldexp((_SERIES_NODES + 3) / 4, exponent))
        if not np.isfinite(values).all():
            return None
        series = chebyshev.chebfit(_SERIES_NODES, values, len(values) - 1).astype(np.float64)
        size = max(np.abs(series).max(), abs(self.at_zero))
        return series if np.abs(series[-8:]).max() <= TOLERANCE / 64 * size else None

    def looked_up(self, squares: Floats, greatest: float) -> Floats:
        """``values`` by a compiled loop, for squares that are at most ``greatest``."""
        from psdverify.kernels.loops.distances import look_up

        # Only sums and products of positive parts are tabulated: they have no narrow peak.
        if not (cannot_cancel(self.exact.expression) and 1e-200 < greatest < 1e200):
            return self.values(squares)
        first, table = self._table(int(np.frexp(greatest)[1]))
        values = np.empty(squares.shape)
        look_up(squares.ravel().view(np.int64), table, first, _SHIFT, values.ravel())
        if len(missed := np.flatnonzero(np.isnan(values))):
            values.ravel()[missed] = self.values(squares.ravel()[missed])
        return values

    def _fit_table(self, top: int) -> tuple[int, Floats]:
        """The first cell below 2^top, and each cell's polynomial, or NaN if it fails a check."""
        first = int(np.ldexp(1.0, top - _OCTAVES).view(np.int64)) >> _SHIFT
        ends = ((first + np.arange((_OCTAVES << _CELL_BITS) + 1)) << _SHIFT).view(np.float64)

        def sampled(shares: Floats) -> Floats:
            return self.values(ends[:-1] + np.outer(shares, np.diff(ends)))

        with np.errstate(all="ignore"):
            at_nodes, wanted = sampled(_CELL_NODES), sampled(_CELL_CHECKS)
            table = np.linalg.solve(polynomial.polyvander(_CELL_NODES, 5), at_nodes - at_nodes[0])
            table[0] = at_nodes[0]
            errors = np.abs(polynomial.polyval(_CELL_CHECKS, table).T - wanted)
            sizes = np.abs(wanted)
            # Even a tiny value keeps its first digits.
            allowed = np.minimum(
                TOLERANCE / 64 * np.maximum(sizes, abs(self.at_zero)), 1e-6 * sizes
            )
        table[:, ~(errors <= allowed).all(axis=0)] = np.nan
        return first, np.r_[table.T, np.full((1, 6), np.nan)].copy()
