"""Transformers from strings, trees or graphs to the arrays that other estimators take."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from psdverify.kernels.algebra import Kernel
from psdverify.kernels.driver import Floats
from psdverify.kernels.inputs import as_inputs
from psdverify.numbers import whole_number
from psdverify.sklearn.base import KernelEstimator, checked_copy

_ROUNDING = 1e-12  # Eigenvalues below this share of the largest are noise.
_CLEARLY_NEGATIVE = 1e-8
_STRIP_ROWS = 4096


class _KernelTransformer(TransformerMixin, KernelEstimator):  # type: ignore[misc]
    def _start_fit(self, X: Iterable[Any]) -> list[Any]:
        inputs = as_inputs(X, "X")
        self.kernel_ = checked_copy(self.kernel, inputs)
        return inputs

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """A name for each column."""
        check_is_fitted(self)
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{i}" for i in range(len(self.inputs_))], dtype=object)


class Gram(_KernelTransformer):
    """Kernel values against the training inputs, for estimators with ``kernel="precomputed"``."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Check and keep the training inputs."""
        self.inputs_ = self._start_fit(X)
        return self

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> Floats:
        """The symmetric Gram matrix of the training inputs."""
        return self.fit(X).kernel_(self.inputs_)

    def transform(self, X: Iterable[Any]) -> Floats:
        """The kernel's values, with a row for each input and a column for each training input."""
        check_is_fitted(self)
        return self.kernel_(X, self.inputs_)


class Nystroem(_KernelTransformer):
    """Features whose inner products approximate the kernel, for linear learners.

    With landmarks Z drawn from the training inputs, x maps to k(x, Z) k(Z, Z)^(-1/2). There are
    ``n_components`` of them, or as many as there are inputs.
    """

    def __init__(self, kernel: Kernel, n_components: int = 100, random_state: Any = None) -> None:
        self.kernel, self.n_components, self.random_state = kernel, n_components, random_state

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Draw the landmarks and factor their Gram matrix."""
        count = whole_number(self.n_components, "n_components")
        inputs = self._start_fit(X)
        chosen = check_random_state(self.random_state).permutation(len(inputs))[:count]
        self.component_indices_, self.inputs_ = chosen, [inputs[index] for index in chosen]
        values, vectors = np.linalg.eigh(self.kernel_(self.inputs_))
        if values[0] < -_CLEARLY_NEGATIVE * np.abs(values).max():
            raise ValueError(
                f"the landmarks' Gram matrix has the eigenvalue {values[0]:.3g}, and no features "
                "give an indefinite kernel: repair its weights first"
            )
        kept = values > _ROUNDING * values[-1]
        self.normalization_ = (vectors[:, kept] / np.sqrt(values[kept])) @ vectors[:, kept].T
        return self

    def transform(self, X: Iterable[Any]) -> Floats:
        """One row of features for each input."""
        check_is_fitted(self)
        features = self.kernel_(X, self.inputs_)
        for start in range(0, len(features), _STRIP_ROWS):  # In place, to need no second array.
            strip = features[start : start + _STRIP_ROWS]
            strip[:] = strip @ self.normalization_
        return features
