"""``verify`` and ``nearest_psd`` on one matrix, beside routines that prove nothing."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import sympy
from scipy import sparse
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import cdist

import psdverify as pv
from benchmarks.timing import Row, best_time, compare, print_table


def _least(matrix: Any) -> bool:
    eigenvalues = np.linalg.eigvalsh(matrix)
    return bool(eigenvalues[0] > -1e-12 * eigenvalues[-1])


def _shift_invert(matrix: Any) -> bool:
    return bool(eigsh(matrix, 1, sigma=-1e-3, tol=1e-6)[0][0] > -1e-9)


def _sympy(matrix: Any) -> bool:
    return bool(sympy.Matrix(matrix).is_positive_semidefinite)


_BASELINES = {_least: "`eigvalsh`", _shift_invert: "`eigsh`, shift-invert", _sympy: "SymPy"}


def _row(
    job: str, matrix: Any, target: float | None = None, baseline: Callable[[Any], bool] = _least
) -> Row:
    answers = set()
    theirs = best_time(lambda: answers.add("psd" if baseline(matrix) else "not_psd"), 0.3)
    ours = best_time(lambda: answers.add(pv.verify(matrix).status), 0.3)
    assert len(answers) == 1, f"{job}: the answers differ: {answers}"
    return Row(f"verify, {job}", _BASELINES[baseline], theirs, ours, target)


def _rbf(size: int, dimension: int) -> Any:
    points = np.random.default_rng(0).standard_normal((size, dimension))
    return np.exp(-cdist(points, points, "sqeuclidean") / dimension)


def _noisy_correlations(size: int) -> Any:
    rng = np.random.default_rng(0)
    factors = rng.standard_normal((size, 10))
    factors /= np.linalg.norm(factors, axis=1, keepdims=True)
    noise = np.triu(rng.uniform(-0.1, 0.1, (size, size)), 1)
    matrix = factors @ factors.T + noise + noise.T
    np.fill_diagonal(matrix, 1)
    return matrix


def _repairs() -> Iterator[Row]:
    from statsmodels.stats.correlation_tools import corr_nearest

    large, small = _noisy_correlations(1000), _noisy_correlations(50)
    job = "nearest correlation matrix, 10 factors and noise"
    ours = partial(pv.nearest_psd, keep_diagonal=True)
    eigh = partial(np.linalg.eigh, large)
    yield compare(f"{job}, 1000 × 1000", "one `eigh`", eigh, partial(ours, large), 1 / 8)
    with warnings.catch_warnings(action="ignore"):  # It warns that it reached its iteration limit.
        theirs = partial(corr_nearest, small)
        assert np.abs(theirs() - ours(small)).max() < 1e-5, "the answers differ"
        yield compare(f"{job}, 50 × 50", "statsmodels", theirs, partial(ours, small), 2)


def rows() -> Iterator[Row]:
    """Dense, exact and sparse matrices."""
    rng = np.random.default_rng(0)
    yield _row("positive definite, 4000 × 4000", _rbf(4000, 20), 3)
    features = rng.standard_normal((4000, 100))
    yield _row("floats of rank 100, 4000 × 4000", features @ features.T, 1)
    counts = rng.poisson(1.0, (4000, 64)).astype(float)
    yield _row("integers of rank 64, 4000 × 4000, exactly", (counts @ counts.T).astype(int), 1)
    yield _row("indefinite tanh, 2000 × 2000", np.tanh(features[:2000] @ features[:2000].T / 50))
    hidden = _rbf(2000, 20)
    hidden[-1, -1] /= 20
    yield _row("indefinite in the last row only, 2000 × 2000", hidden)
    for size in (500, 100, 10):
        yield _row(f"positive definite, {size} × {size}", _rbf(size, 20))
    hilbert = [[sympy.Rational(1, i + j + 1) for j in range(30)] for i in range(30)]
    yield _row("Hilbert, 30 × 30, exactly", hilbert, baseline=_sympy)
    path = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(120, 120))
    grid = sparse.kronsum(path, path, format="csr")
    yield _row("sparse grid Laplacian, 14,400 rows", grid, baseline=_shift_invert)
    shifted = grid @ grid - sparse.eye_array(grid.shape[0]) / 1e4
    yield _row("sparse and barely indefinite, 14,400 rows", shifted, baseline=_shift_invert)
    yield from _repairs()


if __name__ == "__main__":
    print_table(rows())
