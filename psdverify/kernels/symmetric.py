"""Reading a symmetric matrix that is a kernel's parameter."""

from __future__ import annotations

from typing import Any

import numpy as np

_ROUNDING = 1e-12


def read_symmetric(given: Any, name: str) -> Any:
    """A dense or sparse matrix as a new sparse one, with rounding's asymmetry averaged out."""
    from scipy.sparse import csr_array, issparse

    try:
        matrix = given if issparse(given) else np.asarray(given)
        if matrix.dtype.kind == "c":
            raise TypeError
        matrix = matrix.astype(np.float64)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a matrix of real numbers, not {given!r:.40}") from None
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{name} must be a square matrix, but has the shape {matrix.shape}")
    matrix = csr_array(matrix)
    if not np.isfinite(matrix.data).all():
        raise ValueError(f"{name} holds NaN or infinity: every entry must be finite")
    skew = (matrix.T - matrix).tocoo()
    if not skew.nnz:
        return matrix
    worst = abs(skew.data).argmax()
    if abs(skew.data[worst]) > _ROUNDING * abs(matrix.data).max():
        i, j = int(skew.row[worst]), int(skew.col[worst])
        raise ValueError(
            f"{name} must be symmetric, but [{i}, {j}] is {matrix[i, j]} and [{j}, {i}] is "
            f"{matrix[j, i]}: average it with its transpose"
        )
    return matrix / 2 + matrix.T / 2
