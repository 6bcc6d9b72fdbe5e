"""The nearest PSD matrix with a given diagonal, by Newton's method on the dual problem.

The method is that of Qi and Sun (2006). The nearest matrix to G is the positive part of G + diag(y)
for the y that minimises the convex function ½‖(G + diag(y))₊‖² − bᵀy, whose gradient is the error
in the diagonal b. After each step we also minimise along y + t·1, which keeps the eigenvectors and
so costs nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from psdverify.linalg.band import Floats
from psdverify.linalg.cholesky import UNIT_ROUNDOFF

_ERROR_PER_ROW = 1e-10
_MAX_DECOMPOSITIONS = 500
_MAX_GRADIENT_STEPS = 200
_SINGLE_FROM_SIZE = 200
_STAGE = 4
_LEAST_DIAGONAL = 1e-13
_ILL_SCALED = (
    "some diagonal entries are too small, beside the largest entry, to find the nearest matrix in "
    "float64: scale the matrix to a unit diagonal, repair that, and scale it back"
)


class _Point:
    """The dual function at the best point of the line y + t·1."""

    def __init__(self, matrix: Floats, diagonal: Floats, y: Floats) -> None:
        # NumPy's, as the products are: SciPy has its own BLAS threads, and the two would contend.
        values, self.vectors = np.linalg.eigh(matrix + np.diag(y))
        # The t at which the positive eigenvalues add up to the trace that is asked for.
        t = ((diagonal.sum() - np.cumsum(values[::-1])) / np.arange(1, len(y) + 1)).min()
        self.y, self.values = y + t, values + t
        kept = self.values > 0
        self.factor: Floats = self.vectors[:, kept] * np.sqrt(self.values[kept])
        self.gradient = np.einsum("ij,ij->i", self.factor, self.factor) - diagonal
        self.value = np.square(self.values[kept]).sum() / 2 - diagonal @ self.y
        #: What rounding in the decomposition can do to an entry.
        self.noise = 64 * UNIT_ROUNDOFF * np.abs(values).max()
        self.error = float((np.abs(self.gradient) / diagonal).max())
        self.error_beyond_noise = float(((np.abs(self.gradient) - self.noise) / diagonal).max())


def factor_with_diagonal(matrix: Floats, diagonal: Floats) -> Floats:
    """F such that FFᵀ is the PSD matrix nearest to a symmetric one that has this diagonal > 0."""
    y, largest = diagonal - matrix.diagonal(), np.abs(matrix).max()
    if diagonal.min() < _LEAST_DIAGONAL * largest:
        raise ValueError(_ILL_SCALED)
    # Newton's method crawls if the correlations are far above 1: lower the diagonal by stages.
    roots = np.sqrt(diagonal)
    excess = np.abs(matrix / roots / roots[:, None]).max()
    while (excess := excess / _STAGE) > 2:
        y = _minimum(matrix, excess * diagonal, y, 0.1).y
    factor = _minimum(matrix, diagonal, y, _ERROR_PER_ROW * len(y)).factor
    result: Floats = factor * (roots / np.linalg.norm(factor, axis=1))[:, None]
    return result


def _minimum(matrix: Floats, diagonal: Floats, y: Floats, accuracy: float) -> _Point:
    point = best = _Point(matrix, diagonal, y)
    step = np.zeros(len(y))
    for _ in range(_MAX_DECOMPOSITIONS):
        gain = best.value - point.value + 1e-4 * (best.gradient @ step)
        # Near the end, rounding hides the gain, and the error in the diagonal decides.
        is_hidden = gain >= -point.noise * np.abs(point.values).sum()
        # Small rows are often far less noisy than large ones, so go on while steps still pay.
        is_settled = point is not best and best.error_beyond_noise <= accuracy
        is_better = gain >= 0 or (is_hidden and point.error < best.error)
        if point.error < best.error / 2 if is_settled else is_better:
            best = point
            if best.error <= accuracy:
                return best
            step = _newton_step(best, diagonal)
        elif is_settled:
            return best
        else:
            step = step / 2
        point = _Point(matrix, diagonal, best.y + step)
    raise ValueError(_ILL_SCALED)


def _newton_step(point: _Point, diagonal: Floats) -> Floats:
    from scipy.sparse.linalg import LinearOperator, cg

    size, error = len(diagonal), point.error
    share = np.count_nonzero(point.values > 0) / size
    # The step need not be exact, so a large problem that is well scaled takes it in float32.
    is_easy = size >= _SINGLE_FROM_SIZE and share > 0.05 and diagonal.max() < 100 * diagonal.min()
    apply, main = _hessian(point, np.float32 if is_easy else np.float64)
    damping = min(error, 1) * 1e-3 * main  # The Hessian can be singular.
    hessian = LinearOperator((size, size), lambda h: apply(h) + damping * h, dtype=float)
    inverse = LinearOperator((size, size), lambda h: h / (main + damping), dtype=float)
    accuracy = max(min(error / 10, 1e-2), _ERROR_PER_ROW * size / error / 10, 1e-5)
    step: Floats = cg(
        hessian, -point.gradient, rtol=min(accuracy, 0.1), maxiter=_MAX_GRADIENT_STEPS, M=inverse
    )[0]
    return step


def _hessian(point: _Point, dtype: Any) -> tuple[Callable[[Floats], Floats], Floats]:
    """h ↦ diag(P(Ω ∘ Pᵀdiag(h)P)Pᵀ), and its diagonal; Ω holds the divided differences of λ₊.

    Ω is 1 between positive eigenvalues and 0 between the others. So the work can be confined to
    the smaller of the two groups, by using 1 − Ω if that is the negative one.
    """
    values, vectors = point.values, point.vectors.astype(dtype)
    is_positive = values > 0
    is_flipped = 2 * np.count_nonzero(is_positive) > len(values)
    is_few = is_positive != is_flipped
    weights = np.ones((np.count_nonzero(is_few), len(values)), dtype)
    weights[:, ~is_few] = 2 * values[is_few, None] / (values[is_few, None] - values[~is_few])
    few = vectors[:, is_few]

    def apply(h: Floats) -> Floats:
        inner = weights * ((few.T * h.astype(dtype)) @ vectors)
        image: Floats = np.einsum("ij,ij->i", few, vectors @ inner.T).astype(float)
        return h - image if is_flipped else image

    main = np.einsum("ij,ij->i", few**2, vectors**2 @ weights.T).astype(float)
    return apply, np.maximum(1 - main if is_flipped else main, 1e-12)
