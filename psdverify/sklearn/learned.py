"""An estimator whose kernel gets its weights from the training data of each fit."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from copy import deepcopy
from functools import partial
from typing import Any, Self

from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier, is_regressor
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from psdverify.kernels.algebra import Kernel
from psdverify.kernels.inputs import as_inputs
from psdverify.kernels.strings.letters import as_letters
from psdverify.learning.labels import Task
from psdverify.learning.learn import learn_weights, learnable_path


def _estimator_has(method: str) -> Callable[[Any], Any]:
    return available_if(lambda self: hasattr(self.estimator, method))  # type: ignore[no-any-return]


def _start(length: int | None, string: Any) -> Any:
    return as_letters([string], 0)[:length]


class LearnedWeights(MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """Calls ``learn_weights`` on the training data, and then fits ``estimator`` with the result.

    ``estimator`` has a psdverify kernel as its parameter ``kernel``, as ``SVC``, ``SVR``, ``Gram``
    and ``Nystroem`` do. A classifier's labels are classes, and a regressor's are measurements. The
    other parameters are those of ``learn_weights``. After ``fit``, ``weights_`` holds the weights,
    ``kernel_`` the kernel that has them, and ``estimator_`` the fitted copy of the estimator.
    """

    def __init__(
        self,
        estimator: Any,
        max_shift: int = 5,
        *,
        task: Task = "auto",
        by_position: bool | None = None,
    ) -> None:
        self.estimator, self.max_shift = estimator, max_shift
        self.task, self.by_position = task, by_position

    def fit(self, X: Iterable[Any], y: Any, sample_weight: Any = None) -> Self:
        """Learn the weights, and fit. ``sample_weight`` counts in both steps."""
        inputs = as_inputs(X, "X")
        estimator, options = self._prepared(inputs, y, sample_weight)
        self.estimator_ = estimator.fit(inputs, y, **options)
        return self

    @_estimator_has("fit_transform")
    def fit_transform(self, X: Iterable[Any], y: Any, sample_weight: Any = None) -> Any:
        """Learn the weights, fit, and transform the training inputs."""
        inputs = as_inputs(X, "X")
        estimator, options = self._prepared(inputs, y, sample_weight)
        transformed = estimator.fit_transform(inputs, y, **options)
        self.estimator_ = estimator
        return transformed

    def _prepared(self, inputs: list[Any], y: Any, sample_weight: Any) -> tuple[Any, Any]:
        """A copy of the estimator with the learned weights, and the options for its ``fit``."""
        if not isinstance(kernel := getattr(self.estimator, "kernel", None), Kernel):
            raise TypeError(
                f"{self.estimator!r:.40} has no psdverify kernel as its parameter kernel: pass an "
                "estimator such as SVC(kernel=k), and in a pipeline wrap the step that has it"
            )
        weights = learn_weights(
            kernel,
            inputs,
            y,
            self.max_shift,
            sample_weight=sample_weight,
            task=self._task(),
            by_position=self.by_position,
        )
        estimator, name = clone(self.estimator), "__".join(["kernel", *learnable_path(kernel)])
        part = estimator.get_params()[name]
        part.set_params(positions=weights.positions, shifts=weights.shifts)
        if part.align:  # New strings may be longer than all that the weights were learned from.
            estimator.set_params(**{name: part.on(partial(_start, weights.length))})
        self.weights_, self.kernel_ = weights, estimator.kernel
        # Gram and Nystroem have no use for the samples' weights. A predictor must not lose them.
        is_used = hasattr(estimator, "predict") or has_fit_parameter(estimator, "sample_weight")
        is_passed = is_used and sample_weight is not None
        return estimator, {"sample_weight": sample_weight} if is_passed else {}

    def _task(self) -> Task:
        if self.task == "auto" and is_classifier(self.estimator):
            return "classes"
        return "regression" if self.task == "auto" and is_regressor(self.estimator) else self.task

    @property
    def _fitted(self) -> Any:
        check_is_fitted(self, "estimator_")
        return self.estimator_

    @property
    def classes_(self) -> Any:
        """The classes of a fitted classifier."""
        return self._fitted.classes_

    @_estimator_has("predict")
    def predict(self, X: Iterable[Any]) -> Any:
        """The fitted estimator's predictions."""
        return self._fitted.predict(X)

    @_estimator_has("decision_function")
    def decision_function(self, X: Iterable[Any]) -> Any:
        """The fitted estimator's decision values."""
        return self._fitted.decision_function(X)

    @_estimator_has("predict_proba")
    def predict_proba(self, X: Iterable[Any]) -> Any:
        """The fitted estimator's probabilities."""
        return self._fitted.predict_proba(X)

    @_estimator_has("transform")
    def transform(self, X: Iterable[Any]) -> Any:
        """The fitted estimator's rows for these inputs."""
        return self._fitted.transform(X)

    @_estimator_has("get_feature_names_out")
    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """A name for each column of ``transform``."""
        return self._fitted.get_feature_names_out(input_features)

    @_estimator_has("score")
    def score(self, X: Iterable[Any], y: Any, sample_weight: Any = None) -> float:
        """The fitted estimator's score: its accuracy, or R²."""
        return float(self._fitted.score(X, y, sample_weight=sample_weight))

    def __sklearn_tags__(self) -> Any:
        tags = deepcopy(get_tags(self.estimator))
        tags.target_tags.required = True
        return tags
