"""scikit-learn's support vector machines, made safe and fast for psdverify's kernels."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import combinations
from typing import Any, Self

import numpy as np
from sklearn import svm
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import _ovr_decision_function
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from psdverify.io.gram_files import require_single_precision
from psdverify.kernels.algebra import Kernel
from psdverify.kernels.driver import Floats
from psdverify.kernels.inputs import as_inputs
from psdverify.scale.lazy import gram_operator
from psdverify.sklearn.base import KernelEstimator, checked_copy


class _SupportVectorMachine(KernelEstimator):
    """scikit-learn's machine is trained on the Gram matrix, and its coefficients are kept."""

    def _train(self, kind: Any, X: Iterable[Any], y: Any, sample_weight: Any) -> Any:
        inputs, y = as_inputs(X, "X"), column_or_1d(y, warn=True)
        kernel = checked_copy(self.kernel, inputs)
        weights = np.ones(len(y)) if sample_weight is None else np.array(sample_weight, float)
        check_consistent_length(inputs, y, weights)
        if not (weights.ndim == 1 and np.isfinite(weights).all() and weights.min() >= 0):
            raise ValueError("sample_weight must hold a finite number ≥ 0 for each input")
        options = self.get_params(deep=False) | {"kernel": "precomputed"}
        if class_weight := options.pop("class_weight", None):
            weights[weights > 0] *= compute_sample_weight(class_weight, y[weights > 0])
        # LIBSVM drops these rows too, but then reads the wrong columns of the Gram matrix.
        if not (kept := np.flatnonzero(weights)).size:
            raise ValueError("every input has the weight 0, so there is nothing to learn from")
        gram = kernel([inputs[index] for index in kept])
        require_single_precision(gram)
        machine = kind(**options).fit(gram, y[kept], weights[kept])
        self.kernel_, self.support_ = kernel, kept[machine.support_]
        self.support_vectors_ = [inputs[index] for index in self.support_]
        self.dual_coef_, self.intercept_ = machine.dual_coef_, machine.intercept_
        self.n_support_, self.n_iter_ = machine.n_support_, machine.n_iter_
        return machine

    def _values(self, X: Iterable[Any], coefficients: Floats) -> Floats:
        """A column of decision values for each column of coefficients."""
        products = gram_operator(self.kernel_, as_inputs(X, "X"), self.support_vectors_)
        values: Floats = products @ coefficients + self.intercept_
        return values


class SVC(ClassifierMixin, _SupportVectorMachine):  # type: ignore[misc]
    """A support vector classifier on any kernel, with the parameters of ``sklearn.svm.SVC``.

    An input whose weight is 0 is left out, and kernel values too large for LIBSVM are refused.
    Prediction uses only the support vectors, through ``scale.gram_operator``. For probabilities,
    wrap it in scikit-learn's ``CalibratedClassifierCV``.
    """

    def __init__(
        self,
        kernel: Kernel,
        *,
        C: float = 1.0,
        class_weight: dict[Any, float] | str | None = None,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.kernel, self.C, self.class_weight, self.tol = kernel, C, class_weight, tol
        self.shrinking, self.cache_size, self.max_iter = shrinking, cache_size, max_iter
        self.decision_function_shape, self.break_ties = decision_function_shape, break_ties
        self.random_state, self.verbose = random_state, verbose

    def fit(self, X: Iterable[Any], y: Any, sample_weight: Any = None) -> Self:
        """Train on a list of inputs and their classes."""
        self.classes_ = self._train(svm.SVC, X, y, sample_weight).classes_
        return self

    def decision_function(self, X: Iterable[Any]) -> Floats:
        """One value for each input, or with several classes a column for each class or pair."""
        values = self._pairwise(X)
        if len(self.classes_) == 2:
            return values[:, 0]
        return values if self.decision_function_shape == "ovo" else self._ranks(values)

    def predict(self, X: Iterable[Any]) -> Any:
        """The class of each input. With several classes, each pair of them casts a vote."""
        values = self._pairwise(X)
        if len(self.classes_) == 2:
            return self.classes_[(values[:, 0] >= 0).astype(int)]
        ranks = self._ranks(values)
        return self.classes_[(ranks if self.break_ties else ranks.round()).argmax(axis=1)]

    def _pairwise(self, X: Iterable[Any]) -> Floats:
        """LIBSVM lists support vectors by class, with a row of coefficients for each rival."""
        check_is_fitted(self)
        classes = np.repeat(np.arange(len(self.classes_)), self.n_support_)
        columns = [
            (classes == first) * self.dual_coef_[second - 1]
            + (classes == second) * self.dual_coef_[first]
            for first, second in combinations(range(len(self.classes_)), 2)
        ]
        return self._values(X, np.transpose(columns))

    def _ranks(self, values: Floats) -> Floats:
        """Each class's wins, plus less than a third for how clearly it won."""
        ranks: Floats = _ovr_decision_function(values <= 0, -values, len(self.classes_))
        return ranks


class SVR(RegressorMixin, _SupportVectorMachine):  # type: ignore[misc]
    """Support vector regression on any kernel, with the parameters of ``sklearn.svm.SVR``.

    Weights, large values and prediction are handled as in ``SVC``.
    """

    def __init__(
        self,
        kernel: Kernel,
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        max_iter: int = -1,
        verbose: bool = False,
    ) -> None:
        self.kernel, self.C, self.epsilon, self.tol = kernel, C, epsilon, tol
        self.shrinking, self.cache_size, self.max_iter = shrinking, cache_size, max_iter
        self.verbose = verbose

    def fit(self, X: Iterable[Any], y: Any, sample_weight: Any = None) -> Self:
        """Train on a list of inputs and a number for each."""
        self._train(svm.SVR, X, y, sample_weight)
        return self

    def predict(self, X: Iterable[Any]) -> Floats:
        """The fitted function's value at each input."""
        check_is_fitted(self)
        return self._values(X, self.dual_coef_.T)[:, 0]
