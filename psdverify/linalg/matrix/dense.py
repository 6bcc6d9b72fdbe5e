"""Floating-point work on a dense matrix."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from psdverify.linalg.band import Floats, Integers
from psdverify.linalg.matrix.reading import block
from psdverify.linalg.matrix.scaled import UNIT, Scaled, may_differ, scale_entries

_TILE = 192  # A tile and its mirror image stay in the cache.
_COARSE_BITS = 25
_NOISE_ROWS = 64


class Dense(Scaled):
    """Stored whole, and factored by LAPACK."""

    def unequal_pairs(self, tolerance: float) -> Iterator[tuple[int, int]]:
        values, powers, size = self.values, self.exponents, len(self.values)
        floats = np.empty((size, size))
        roots = np.sqrt(np.abs(scale_entries(self.main, powers, powers)))
        for top in range(0, size, _TILE):
            rows = slice(top, top + _TILE)
            for left in range(0, top + 1, _TILE):
                columns = slice(left, left + _TILE)
                tile, mirror = values[rows, columns], values[columns, rows].T
                here = scale_entries(tile, powers[rows, None], powers[columns])
                if (unequal := tile != mirror).any():
                    there = scale_entries(mirror, powers[rows, None], powers[columns])
                    scale = roots[rows, None] * roots[columns]
                    for i, j in np.argwhere(unequal & may_differ(here, there, scale, tolerance)):
                        yield top + int(i), left + int(j)
                    here = (here + there) / 2
                floats[rows, columns], floats[columns, rows] = here, here.T
        self.order = np.flatnonzero(self.main > 0)
        self.floats = floats if len(self.order) == size else block(floats, self.order)
        self.width = len(self.order)

    def _shifted(self, shift: float) -> Floats:
        shifted: Floats = self.floats.copy()
        shifted.ravel()[:: self.width + 1] *= 1 + shift
        return shifted.T

    def cholesky(self, shift: float) -> tuple[Floats, int | None]:
        from scipy.linalg.lapack import dpotrf

        factor, info = dpotrf(self._shifted(shift), lower=True, overwrite_a=True, clean=False)
        if info == 0 and not (positive := factor.diagonal() > 0).all():  # LAPACK may pass a NaN.
            info = int(positive.argmin()) + 1
        return factor, info - 1 if info else None

    def failing_vector(self, factor: Floats, failure: int) -> Floats:
        from scipy.linalg.lapack import dpotrs

        solved, _ = dpotrs(factor[:failure, :failure], self.floats[failure, :failure], lower=True)
        return np.append(-solved, 1.0)

    def factor_diagonals(self, factor: Floats) -> list[Floats]:
        return [factor.diagonal(-offset) for offset in range(self.width)]

    def fine_slack(self, tolerance: float) -> float:
        """A shift that covers the rounding errors that occur, as against the worst possible."""
        return 32 * (self.width + 4) * UNIT * (1 + tolerance)

    def has_small_residual(self, factor: Floats, tolerance: float) -> bool:
        """Whether the factor at τ − ``fine_slack`` leaves a diagonally dominant residual."""
        slack = self.fine_slack(tolerance)
        sizes = np.abs(_residual(self._shifted(tolerance - slack), np.triu(factor.T).T))
        largest = (sizes.sum(axis=0) + sizes.sum(axis=1)).max()
        return bool(largest + 12 * (self.width + 4) * UNIT * (1 + tolerance) <= 0.49 * slack)

    def pivoted(self) -> tuple[Integers, Floats]:
        """Cholesky with pivoting: its order, and a factor as wide as the numerical rank."""
        from scipy.linalg.lapack import dpstrf

        noise = 8 * self.width * UNIT
        factor, places, rank, _ = dpstrf(self._shifted(0), tol=noise, lower=True, overwrite_a=True)
        return places.astype(np.int64) - 1, np.tril(factor[:, :rank])

    def direction_in_noise(self, places: Integers, factor: Floats) -> Floats:
        """Proposes a negative direction that ``pivoted`` leaves, even one as small as rounding."""
        from scipy.linalg import solve_triangular

        rank = factor.shape[1]
        weights = solve_triangular(factor[:rank], factor[rank:].T, lower=True, trans="T")
        lower = _residual(block(self.floats, places), factor)
        residual = lower + np.tril(lower, -1).T
        # The Schur complement is the residual on the vectors (−weights, 1) that the factor misses.
        applied = residual[:, rank:] - residual[:, :rank] @ weights
        main = applied[rank:].diagonal() - (weights * applied[:rank]).sum(axis=0)
        few = np.argsort(main)[:_NOISE_ROWS]
        schur = applied[np.ix_(rank + few, few)] - weights[:, few].T @ applied[:rank, few]
        least = np.linalg.eigh(schur)[1][:, 0]
        direction = np.zeros(self.width)
        direction[places[:rank]], direction[places[rank + few]] = -weights[:, few] @ least, least
        return direction


def _residual(matrix: Floats, factor: Floats) -> Floats:
    """The lower triangle of M − LLᵀ, each entry to within one rounding of 1."""
    from scipy.linalg.blas import dsyr2k, dsyrk

    # Products of entries with 25 bits after the point add up without rounding.
    coarse = np.rint(factor * 2.0**_COARSE_BITS) / 2.0**_COARSE_BITS
    residual = matrix - dsyrk(1.0, coarse, lower=True)
    residual -= dsyr2k(0.5, factor + coarse, factor - coarse, lower=True)
    return np.asarray(np.tril(residual))
