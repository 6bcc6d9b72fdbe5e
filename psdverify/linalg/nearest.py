"""The nearest positive semidefinite matrix."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

from psdverify.linalg.band import Floats
from psdverify.linalg.cholesky import slack
from psdverify.linalg.correlation import factor_with_diagonal
from psdverify.linalg.matrix.decision import Attempt
from psdverify.linalg.matrix.distances import largest_entry
from psdverify.linalg.matrix.forgiving import FINEST
from psdverify.linalg.matrix.reading import Square, densified, is_dense, is_frame, read_square
from psdverify.linalg.matrix.symmetric import Allowance
from psdverify.numbers import exact

MAX_SPARSE_SIZE = 5000
_TOO_LARGE = "matrix is too large in magnitude for float64: scale it down"


def nearest_psd(matrix: Any, *, keep_diagonal: bool = False, min_eigenvalue: Any = 0) -> Any:
    """The PSD matrix nearest in the Frobenius norm, as an array of float64 or as a data frame.

    With ``keep_diagonal`` it is the nearest that has exactly the same diagonal, which repairs a
    correlation matrix. With a positive ``min_eigenvalue`` it is the nearest with no eigenvalue
    below that, and it passes ``numpy.linalg.cholesky``. The result is proved PSD before it is
    returned. A symmetric matrix that already meets these conditions keeps its values.
    """
    if not isinstance(keep_diagonal, bool | np.bool_):
        raise TypeError(f"keep_diagonal must be True or False, not {keep_diagonal!r:.40}")
    if not 0 <= (least := exact(min_eigenvalue, "min_eigenvalue")) < sys.float_info.max:
        raise ValueError(
            f"min_eigenvalue must be a float of at least 0, not {min_eigenvalue!s:.40}"
        )
    square = read_square(matrix)
    with np.errstate(all="ignore"):
        nearest: Any = _nearest(_symmetric_floats(square), keep_diagonal, float(least))
    if square.is_complex:
        first, second = slice(square.size), slice(square.size, None)
        real = (nearest[first, first] + nearest[second, second]) / 2
        nearest = real + 0.5j * (nearest[second, first] - nearest[first, second])
    return type(matrix)(nearest, matrix.index, matrix.columns) if is_frame(matrix) else nearest


def _symmetric_floats(square: Square) -> Floats:
    values = (square if is_dense(square.values) else densified(square, MAX_SPARSE_SIZE)).values
    if largest_entry(values) > sys.float_info.max:
        raise ValueError(_TOO_LARGE)
    floats = (values if square.unit == 1 else values.astype(object) * square.unit).astype(float)
    symmetric: Floats = np.where(floats == floats.T, floats, floats / 2 + floats.T / 2)
    return symmetric


def _nearest(floats: Floats, keep_diagonal: bool, least: float) -> Floats:
    size, main = len(floats), floats.diagonal()
    if keep_diagonal and main.min() < least:
        row = int(main.argmin())
        raise ValueError(
            f"the diagonal cannot be kept: matrix[{row}, {row}] is {main[row]:g}, and no diagonal "
            f"entry is below the least eigenvalue, which must be at least {least:g}"
        )
    excess = floats - least * np.eye(size)
    # A matrix that must pass Cholesky's algorithm gets no tolerance.
    allowance = Allowance(0 if least else FINEST.tolerance(size, size))
    if Attempt(excess, allowance).prove():
        return floats
    power = math.frexp(np.abs(excess).max())[1]
    project = _with_diagonal if keep_diagonal else _positive_part
    nearest: Floats = np.ldexp(project(np.ldexp(excess, -power)), power)
    if keep_diagonal or least:  # Room for rounding, so that the very bits are positive definite.
        nearest *= 1 - (1 - np.eye(size)) * 4 * slack(size - 1, size)
    if keep_diagonal:
        np.fill_diagonal(nearest, main)
    else:
        used = np.flatnonzero(nearest.any(axis=1))
        nearest[used, used] += len(used) * math.ldexp(math.ulp(0.0), max(power, 0))  # Underflow.
        nearest += least * np.eye(size)
    if not np.isfinite(nearest).all():
        raise ValueError(_TOO_LARGE)
    if not Attempt(nearest, allowance).prove():
        raise ValueError("matrix has entries too small in magnitude for float64: scale it up")
    return nearest


def _positive_part(matrix: Floats) -> Floats:
    eigenvalues, vectors = np.linalg.eigh(matrix)
    kept = eigenvalues > 0
    return _gram(vectors[:, kept] * np.sqrt(eigenvalues[kept]))


def _with_diagonal(matrix: Floats) -> Floats:
    nearest = np.zeros_like(matrix)
    if len(rows := np.flatnonzero(matrix.diagonal() > 0)):  # A zero there makes its row zero.
        # With the large rows first, an eigendecomposition loses least of the small ones.
        rows = rows[np.argsort(-matrix[rows, rows], kind="stable")]
        used = np.ix_(rows, rows)
        nearest[used] = _gram(factor_with_diagonal(matrix[used], matrix[rows, rows]))
    return nearest


def _gram(factor: Floats) -> Floats:
    """FFᵀ, exactly symmetric. Its rounding errors are small beside its own diagonal."""
    upper = np.triu(factor @ factor.T)
    gram: Floats = upper + np.triu(upper, 1).T
    return gram
