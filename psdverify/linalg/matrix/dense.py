"""Floating-point work on a dense matrix."""

from __future__ import annotations

import numpy as np

from psdverify.linalg.band import Floats, Integers
from psdverify.linalg.cholesky import (
    FACTOR_BITS,
    UNIT_ROUNDOFF,
    Proposal,
    factor_rule,
    failing_pivot,
    in_fixed_point,
    slack,
    unscaled,
)
from psdverify.linalg.matrix.reading import block
from psdverify.linalg.matrix.symmetric import Symmetric
from psdverify.proof.matrices.factor import Factor

_COARSE_BITS = 25
_NOISE_ROWS = 64


class Dense:
    """The ``Floating`` form of a matrix that is stored whole."""

    def __init__(self, matrix: Symmetric) -> None:
        self.floats, self.halves, self.size = matrix.scaled, matrix.halves, matrix.size
        self.slack = slack(self.size - 1, self.size)
        #: The direction, on the leading rows, in which a factorisation last broke down.
        self.direction: Floats = np.zeros(0)

    def first_failure(self, shift: float) -> int | None:
        """The index at which the factorisation of A + shift·D breaks down."""
        if shift >= self.slack and is_negative(self.floats, self.direction, shift):
            return len(self.direction) - 1  # An earlier breakdown spares this factorisation.
        return self.cholesky(shift)[1]

    def negative_vector(self) -> Proposal | None:
        """Proposes v with vᵀAv < 0."""
        return unscaled(np.arange(len(self.direction)), self.direction, self.halves)

    def factor(self, shift: float) -> Factor | None:
        """The factor of A + shift·D, if the factorisation runs to its end."""
        lower, failure = self.cholesky(shift)
        if failure is not None:
            return None
        diagonals = [in_fixed_point(lower.diagonal(-k)).tolist() for k in range(self.size)]
        return factor_rule((FACTOR_BITS - self.halves).tolist(), 1, diagonals)

    def cholesky(self, shift: float) -> tuple[Floats, int | None]:
        """The factor in the lower triangle, and the row at which it breaks down."""
        from scipy.linalg.lapack import dpotrf, dpotrs

        lower, info = dpotrf(self._shifted(shift), lower=True, overwrite_a=True, clean=False)
        if row := failing_pivot(lower.diagonal(), info):
            solved = dpotrs(lower[:row, :row], self.floats[row, :row], lower=True)[0]
            self.direction = np.append(-solved, 1.0)
        return lower, row

    @property
    def fine_slack(self) -> float:
        """A shift that covers the rounding errors that occur, as against the worst possible."""
        return 32 * (self.size + 4) * UNIT_ROUNDOFF

    def has_small_residual(self, lower: Floats) -> bool:
        """Whether a factor at −``fine_slack`` leaves a diagonally dominant residual."""
        sizes = np.abs(_residual(self._shifted(-self.fine_slack), np.tril(lower)))
        largest = (sizes.sum(axis=0) + sizes.sum(axis=1)).max()
        return bool(largest + 12 * (self.size + 4) * UNIT_ROUNDOFF <= 0.49 * self.fine_slack)

    def pivoted(self) -> tuple[Integers, Floats]:
        """Cholesky with pivoting: its order, and a factor as wide as the numerical rank."""
        from scipy.linalg.lapack import dpstrf

        noise = 8 * self.size * UNIT_ROUNDOFF
        factor, places, rank, _ = dpstrf(self._shifted(0), tol=noise, lower=True, overwrite_a=True)
        return places.astype(np.int64) - 1, np.tril(factor[:, :rank])

    def vector_in_noise(self, places: Integers, factor: Floats) -> Proposal | None:
        """Proposes a negative direction that ``pivoted`` leaves, even one as small as rounding."""
        from scipy.linalg import solve_triangular

        rank = factor.shape[1]
        if rank == self.size:
            return None
        weights = solve_triangular(factor[:rank], factor[rank:].T, lower=True, trans="T")
        lower = _residual(block(self.floats, places), factor)
        residual = lower + np.tril(lower, -1).T
        # The Schur complement is the residual on the vectors (−weights, 1) that the factor misses.
        applied = residual[:, rank:] - residual[:, :rank] @ weights
        main = applied[rank:].diagonal() - (weights * applied[:rank]).sum(axis=0)
        few = np.argsort(main)[:_NOISE_ROWS]
        schur = applied[np.ix_(rank + few, few)] - weights[:, few].T @ applied[:rank, few]
        least = np.linalg.eigh(schur)[1][:, 0]
        indices = np.append(places[:rank], places[rank + few])
        return unscaled(indices, np.append(-weights[:, few] @ least, least), self.halves)

    def _shifted(self, shift: float) -> Floats:
        shifted: Floats = self.floats.copy()
        shifted.ravel()[:: self.size + 1] *= 1 + shift
        return shifted.T


def is_negative(floats: Floats, direction: Floats, shift: float | Floats) -> bool:
    """Whether xᵀ(A + shift·D)x < 0 in floats. A shift of the slack or more makes this a proof."""
    count = len(direction)
    if not count:
        return False
    part, x = floats[:count, :count], direction / np.abs(direction).max()
    return bool(x @ (part @ x + shift * part.diagonal() * x) < 0)


def _residual(matrix: Floats, factor: Floats) -> Floats:
    """The lower triangle of M − LLᵀ, each entry to within one rounding of 1."""
    from scipy.linalg.blas import dsyr2k, dsyrk

    # Products of entries with 25 bits after the point add up without rounding.
    coarse = np.rint(factor * 2.0**_COARSE_BITS) / 2.0**_COARSE_BITS
    residual = matrix - dsyrk(1.0, coarse, lower=True)
    residual -= dsyr2k(0.5, factor + coarse, factor - coarse, lower=True)
    return np.asarray(np.tril(residual))
