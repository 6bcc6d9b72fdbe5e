"""A kernel as the covariance of scikit-learn's Gaussian processes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.gaussian_process import kernels

from psdverify.kernels.algebra import Kernel
from psdverify.kernels.driver import Floats


class GaussianProcessKernel(kernels.GenericKernelMixin, kernels.Kernel):  # type: ignore[misc]
    """A covariance function for scikit-learn that computes ``kernel``, with fixed parameters.

    Multiply it by a ``ConstantKernel`` and add a ``WhiteKernel`` to learn its scale and the noise.
    """

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def __call__(
        self, X: Iterable[Any], Y: Iterable[Any] | None = None, eval_gradient: bool = False
    ) -> Floats | tuple[Floats, Floats]:
        """The Gram matrix, and if asked its gradient in the hyperparameters, of which none."""
        values = self.kernel(X, Y)
        return (values, np.empty((*values.shape, 0))) if eval_gradient else values

    def diag(self, X: Iterable[Any]) -> Floats:
        """k(x, x) for each x."""
        return self.kernel.diag(X)

    def is_stationary(self) -> bool:
        """Never: strings, trees and graphs have no translations."""
        return False

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.kernel!r})"
