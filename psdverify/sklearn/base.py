"""What the estimators that hold a kernel share."""

from __future__ import annotations

from copy import deepcopy
from typing import Any

from sklearn.base import BaseEstimator

from psdverify.kernels.algebra import Kernel, require_kernel
from psdverify.kernels.inputs import Inputs
from psdverify.scale.job import check_inputs


class KernelEstimator(BaseEstimator):  # type: ignore[misc]
    """Takes a list of whatever its kernel compares, where other estimators take an array."""

    kernel: Kernel

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def checked_copy(kernel: Kernel, inputs: list[Any]) -> Kernel:
    """The kernel for a fitted model: a copy, which a later change of parameters cannot alter."""
    require_kernel(kernel)
    if not inputs:
        raise ValueError("X is empty: fit needs at least one input")
    kernel = deepcopy(kernel)
    check_inputs(kernel, Inputs(inputs))
    return kernel
