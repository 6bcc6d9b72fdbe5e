"""Blocks of the exponential of a symmetric matrix, whole if it is small and else by columns."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

from psdverify.kernels.driver import Blocks, Floats
from psdverify.kernels.memory import require_memory
from psdverify.linalg.band import Integers
from psdverify.runtime import in_threads

_ALWAYS_WHOLE = 64  # Vertices.
_WIDTH = 32  # Columns that share one pass over the matrix.
_SLACK = 0.5
_ROUNDING = 4 * sys.float_info.epsilon  # Of either method, relative to the matrix's norm.
_ACCURACY = 1e-8  # Of each value, relative to √(k(x, x) k(y, y)).


def exponential_blocks(matrix: Any, indices: Integers, conserving: bool) -> Blocks:
    """exp(matrix) between ``indices``. A ``conserving`` matrix is a negative graph Laplacian.

    The method depends on the matrix alone, so that it is the same for every block.
    """
    size = matrix.shape[0]
    if not abs(matrix.data).max(initial=0) < sys.float_info.max / (4 + 4 * matrix.nnz):
        raise ValueError("beta times the generator overflows: use a smaller beta")
    if size <= _ALWAYS_WHOLE:
        return _Whole(matrix, indices, conserving)
    diagonal = matrix.diagonal()
    radii = abs(matrix).sum(axis=1) - abs(diagonal)
    low, high = float((diagonal - radii).min()), float((diagonal + radii).max())
    if _term_count((high - low) / 2) * matrix.nnz > 12 * size**2:
        return _Whole(matrix, indices, conserving)
    return _Columns(matrix, indices, low, 0.0 if conserving else _top(matrix, high))


def _term_count(radius: float) -> int:
    """The k from which e⁻ʳIₖ(r) is far below rounding."""
    return math.ceil(9.5 * math.sqrt(radius)) + 20


def _top(matrix: Any, bound: float) -> float:
    """Just above the largest eigenvalue: the series is accurate relative to exp of this."""
    from scipy.sparse.linalg import eigsh

    size = matrix.shape[0]
    if bound - max(matrix.diagonal().max(), matrix.sum() / size) <= 2 * _SLACK:
        return bound
    start = np.random.default_rng(0).standard_normal(size)
    tolerance = min(1e-3, _SLACK / 100 / abs(matrix).sum(axis=1).max())
    (largest,) = eigsh(matrix, 1, which="LA", v0=start, tol=tolerance, return_eigenvectors=False)
    return min(bound, float(largest) + _SLACK)


def _refuse_overflow(exponent: float) -> None:
    if exponent > math.log(sys.float_info.max):
        raise ValueError(
            f"exp(beta * generator) overflows, as its exponent reaches {exponent:.4g}: use a "
            "smaller beta, or subtract a constant from the generator's diagonal"
        )


def _refuse_inaccurate(diagonal: Floats, least: float) -> None:
    """``least`` is the k(x, x) beside which the bound on the error is just ``_ACCURACY``."""
    if (diagonal < max(least, sys.float_info.min)).any():
        raise ValueError(
            "floats cannot give exp(beta * generator) accurately on these vertices, as its scales "
            "differ too much or it underflows: use a smaller beta, or pass only the connected "
            "component that holds them"
        )


class _Whole(Blocks):
    symmetric = True
    cost = 5.0

    def __init__(self, matrix: Any, indices: Integers, conserving: bool) -> None:
        from scipy.sparse.csgraph import connected_components

        size = matrix.shape[0]
        require_memory(40 * size**2, "the whole exponential", "use a smaller beta")
        values, vectors = np.linalg.eigh(matrix.toarray())
        error = _ROUNDING * (1 + abs(values).max())
        if conserving and values[0] < -100:
            # Each component has the eigenvalue 0, whose rounding would grow with beta.
            zeros = connected_components(matrix != 0, directed=False)[0]
            values[-zeros:] = 0
            error /= max(1, -values[-zeros - 1] - error)  # The gap steadies their eigenvectors.
            values = np.minimum(values, 0)
        _refuse_overflow(values[-1])
        vectors *= np.exp(values / 2)
        self.values, self.indices = vectors @ vectors.T, indices
        # Changing the matrix by δ changes a value by δ·√(exp(top)/k(x, x)) of its scale at most.
        with np.errstate(over="ignore"):
            least = np.exp(values[-1] + 2 * math.log(error / _ACCURACY))
        _refuse_inaccurate(self.values.diagonal()[indices], least)

    def block(self, rows: range, columns: range) -> Floats:
        down, across = (self.indices[part.start : part.stop] for part in (rows, columns))
        block: Floats = self.values.take(down, axis=0).take(across, axis=1)
        return block

    def diag(self, rows: range) -> Floats:
        diagonal: Floats = self.values.diagonal()[self.indices[rows.start : rows.stop]]
        return diagonal


class _Columns(Blocks):
    """exp(r(x − 1)) = e⁻ʳI₀(r) + 2Σₖ e⁻ʳIₖ(r)Tₖ(x), with the spectrum mapped to −1 ≤ x ≤ 1."""

    tile = None

    def __init__(self, matrix: Any, indices: Integers, low: float, high: float) -> None:
        from scipy.sparse import eye_array
        from scipy.special import ive

        _refuse_overflow(high)
        self.size, self.indices = matrix.shape[0], indices
        radius = max((high - low) / 2, 2.0**-100)
        twice = (matrix - (high - radius) * eye_array(self.size)).tocsr() * (2 / radius)
        self.matrix = twice.indptr.astype(np.int64), twice.indices.astype(np.uint32), twice.data
        coefficients = ive(np.arange(_term_count(radius)), radius)
        coefficients[1:] *= 2
        needed = np.cumsum(coefficients[::-1])[::-1] > 2.0**-55
        self.coefficients = coefficients[needed] * math.exp(high)
        self.cost = len(self.coefficients) * twice.nnz / len(indices)
        least = _ROUNDING * (1 + radius + abs(high)) / _ACCURACY * math.exp(high)
        # Lower bounds spare most vertices a column of their own. The first is Jensen's.
        diagonal, sums = matrix.diagonal(), matrix.sum(axis=1)
        floors = np.exp(diagonal[indices])
        if (matrix.data < 0).sum() == (diagonal < 0).sum() and high - sums.min() < 1:
            # Heat is about conserved, so k(x, x) ≳ exp(top)/n, and errors spread out as it does.
            floors = np.maximum(floors, math.exp(high) / math.sqrt(self.size))
        if len(doubtful := np.unique(indices[floors < max(least, sys.float_info.min)])):
            _refuse_inaccurate(self._diagonal(doubtful), least)

    def block(self, rows: range, columns: range) -> Floats:
        down, across = (self.indices[part.start : part.stop] for part in (rows, columns))
        if len(down) < len(across):
            return self.block(columns, rows).T
        values = np.empty((len(down), len(across)))

        def fill(start: int) -> None:
            values[:, start : start + _WIDTH] = self._columns(down, across[start : start + _WIDTH])

        in_threads(fill, range(0, len(across), _WIDTH))
        return values

    def diag(self, rows: range) -> Floats:
        return self._diagonal(self.indices[rows.start : rows.stop])

    def _diagonal(self, chosen: Integers) -> Floats:
        groups = [chosen[start : start + _WIDTH] for start in range(0, len(chosen), _WIDTH)]
        return np.concatenate(in_threads(lambda g: self._columns(g, g).diagonal(), groups))

    def _columns(self, targets: Integers, sources: Integers) -> Floats:
        from psdverify.kernels.loops.diffusion import chebyshev_columns

        require_memory(16 * self.size * len(sources), "diffusing over the graph")
        old, new = np.zeros((2, self.size, len(sources)))
        values = np.zeros((len(targets), len(sources)))
        chebyshev_columns(self.matrix, self.coefficients, sources, targets, old, new, values)
        return values
