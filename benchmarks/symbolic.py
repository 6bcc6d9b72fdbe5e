"""``kernels.Symbolic`` beside scikit-learn's own ``RBF`` and ``Matern``, on normal points.

The guard decides a formula on its first call, which is not among those that count.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.gaussian_process.kernels import RBF, Matern

from benchmarks.timing import Row, best_time, print_table
from psdverify.kernels import Symbolic

GAUSSIAN = "exp(-r**2/2)"
MATERN = "(1 + sqrt(5)*r + 5*r**2/3) * exp(-sqrt(5)*r)"

#: The formula, its peer, the number of points, their dimension, and the target.
JOBS = [
    (GAUSSIAN, RBF(), 5000, 3, 2),
    (GAUSSIAN, RBF(), 5000, 50, 2),
    ("exp(-r)", Matern(nu=0.5), 5000, 2, 2),
    (MATERN, Matern(nu=2.5), 5000, 3, 2),
    (MATERN, Matern(nu=2.5), 5000, 50, 2),
    ("sqrt(2)*r * besselk(1, sqrt(2)*r)", Matern(nu=1.0), 2000, 2, 2),
    (GAUSSIAN, RBF(), 100, 3, None),
]


def rows() -> Iterator[Row]:
    for formula, peer, size, dimension, target in JOBS:
        X = np.random.default_rng(0).normal(size=(size, dimension))
        kernel = Symbolic(formula)
        assert np.allclose(kernel(X[:50]), peer(X[:50]), rtol=0, atol=1e-12)
        theirs, ours = (best_time(partial(one, X), 0.5) for one in (peer, kernel))
        job = f"`{formula}`, {size:,} points in {dimension} dimensions"
        yield Row(job, f"scikit-learn's `{peer}`", theirs, ours, target)


if __name__ == "__main__":
    print_table(rows())
