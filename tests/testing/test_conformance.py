"""Each check must be able to fail."""

import os
from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel

from psdverify.testing import CHECKS, check_kernel

POINTS = np.random.default_rng(0).normal(size=(7, 2))


@dataclass
class Linear:
    """X Yᵀ, with the one fault that is named."""

    fault: str = ""
    scale: float = 2.0

    def __call__(self, X, Y):
        values = self.scale * X @ Y.T
        faulty = {
            "symmetry": values + X[:, :1],
            "blocks": values + (X is not Y),
            "batches": values / len(X),
            "threads": values + (os.environ.get("PSDVERIFY_THREADS") == "3"),
            "oracle": values * 1.000001,
            "psd": values - 0.1,
        }
        return faulty.get(self.fault, values)

    def diag(self, X):
        return self(X, X).diagonal() + (self.fault == "diag")

    def pair(self, x, y):
        return self.scale * x @ y + (self.fault == "pair")

    def get_params(self, deep=True):
        return {"fault": self.fault} | ({} if self.fault == "clone" else {"scale": self.scale})

    def set_params(self, **params):
        vars(self).update(params)

    def __reduce__(self):
        return Linear, (self.fault, 1.0 if self.fault == "pickle" else self.scale)


def oracle(x, y):
    return 3 * sum(a * b for a, b in zip(x, y, strict=True))


@pytest.mark.parametrize("fault", CHECKS)
def test_each_fault_is_caught_by_its_check(fault):
    check_kernel(Linear(scale=3), POINTS, oracle, checks=[fault])
    with pytest.raises(AssertionError, match=f"\n{fault}: .* on np.array"):
        check_kernel(Linear(fault, 3), POINTS, oracle)


@pytest.mark.parametrize("kernel", [RBF(), rbf_kernel, lambda x, y: np.exp(-(x - y) @ (x - y) / 2)])
def test_other_kinds_of_kernel_conform(kernel):
    check_kernel(kernel, POINTS, RBF())


def test_single_precision_gets_its_own_tolerance():
    check_kernel(rbf_kernel, POINTS.astype(np.float32), RBF())
    check_kernel(lambda X, Y: rbf_kernel(np.float32(X), np.float32(Y)), load_iris().data[:20])


def test_threads_are_not_blamed_for_the_rounding_of_repeated_inputs():
    def laplace(X, Y):
        return np.exp(-euclidean_distances(X, Y))

    check_kernel(laplace, list(load_iris().data[:20]), checks=["threads"])


def test_a_small_gap_points_to_the_tolerance():
    with pytest.raises(AssertionError, match=r"up to 1\.0e-06 are rounding, raise tolerance="):
        check_kernel(Linear("oracle", 3), POINTS, oracle)


def test_white_noise_is_named_as_the_difference():
    with pytest.raises(AssertionError, match=r"diag: k\(X\) and k\(X, X\) differ"):
        check_kernel(RBF() + WhiteKernel(), POINTS)


def test_an_unknown_check_is_refused():
    with pytest.raises(ValueError, match="checks must be"):
        check_kernel(RBF(), POINTS, checks=["symetry"])
