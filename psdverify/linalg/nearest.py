"""The nearest positive semidefinite matrix."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

from psdverify.linalg.band import Floats
from psdverify.linalg.matrix.reading import is_dense, rational, read_square
from psdverify.linalg.matrix.verdict import verify_matrix

MAX_SPARSE_SIZE = 5000


def nearest_psd(matrix: Any) -> Floats:
    """The PSD matrix nearest in the Frobenius norm, as a dense array of float64.

    It is the symmetric part with its negative eigenvalues set to zero. A symmetric matrix that
    ``verify`` accepts in float64 comes back unchanged.
    """
    from scipy.linalg import eigh
    from scipy.linalg.blas import dsyrk

    square = read_square(matrix)
    values = square.values if square.unit == 1 else square.values.astype(object) * square.unit
    if not is_dense(values):
        if values.shape[0] > MAX_SPARSE_SIZE:
            raise ValueError(
                f"the nearest PSD matrix is dense, so a sparse matrix may have {MAX_SPARSE_SIZE} "
                f"rows, not {values.shape[0]}: pass matrix.toarray() if it fits in memory"
            )
        values = values.toarray()
    too_large = ValueError("matrix is too large in magnitude for float64: scale it down")
    if max(rational(values.max()), -rational(values.min())) > sys.float_info.max:
        raise too_large
    floats: Floats = values.astype(np.float64, copy=False)
    floats = np.where(floats == floats.T, floats, floats / 2 + floats.T / 2)
    if verify_matrix(floats).status == "psd":
        return floats
    power = math.frexp(np.abs(floats).max())[1]
    eigenvalues, vectors = eigh(np.ldexp(floats, -power), driver="evd", check_finite=False)
    if not (kept := eigenvalues > 0).any():
        return np.zeros_like(floats)
    # As a Gram matrix, the result has rounding errors that are small beside its own diagonal.
    upper = dsyrk(1.0, vectors[:, kept] * np.sqrt(eigenvalues[kept]))
    with np.errstate(over="ignore", under="ignore"):
        nearest: Floats = np.ldexp(upper + np.triu(upper, 1).T, power)
        used = np.flatnonzero(nearest.any(axis=1))
        nearest[used, used] += len(used) * math.ldexp(math.ulp(0.0), max(power, 0))  # Underflow.
    if not np.isfinite(nearest).all():
        raise too_large
    return nearest
