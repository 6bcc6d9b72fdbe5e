"""Which positions of a sequence a fitted model relies on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from psdverify.kernels.driver import Floats
from psdverify.kernels.inputs import as_inputs
from psdverify.kernels.strings.letters import as_letters, encode
from psdverify.numbers import whole_number
from psdverify.sklearn.learned import LearnedWeights


def position_importance(
    model: Any,
    X: Iterable[Any],
    *,
    samples: int = 200,
    per_output: bool = False,
    random_state: Any = 0,
) -> Floats:
    """For each position, the root-mean-square change in the decision value when it is redrawn.

    ``model`` is a fitted ``SVC`` or ``SVR`` on any string kernel, or a pipeline or search around
    one. Up to ``samples`` sequences are drawn from ``X``, usually the training set, and each
    position in turn gets its letter from another sequence of ``X``. A multi-class SVM has a
    decision value for each pair of classes: they are pooled, or with ``per_output`` kept apart as
    rows, in scikit-learn's one-against-one order.
    """
    decide = _decision_values(model)
    if len(inputs := as_inputs(X, "X")) < 2:
        raise ValueError("X must hold at least two sequences, such as the training set")
    encoded, random = encode(inputs), check_random_state(random_state)
    chosen = random.permutation(len(inputs))[: whole_number(samples, "samples")]
    originals: list[Any] = [as_letters(inputs, index) for index in chosen]
    before = decide(originals)
    squares = np.zeros((before.shape[1], encoded.longest))
    for position in range(encoded.longest):
        letters = encoded.codes[encoded.offsets[:-1][encoded.lengths > position] + position]
        changed, mutants = [], []
        for row, code in enumerate(random.choice(letters, len(originals))):
            x, letter = originals[row], encoded.alphabet[code]
            if position < len(x) and x[position] != letter:
                middle = letter if isinstance(x, str) else (letter,)
                changed.append(row)
                mutants.append(x[:position] + middle + x[position + 1 :])
        if mutants:
            squares[:, position] = np.square(decide(mutants) - before[changed]).sum(axis=0)
    importance: Floats = np.sqrt((squares if per_output else squares.mean(axis=0)) / len(chosen))
    return importance


def _decision_values(model: Any) -> Callable[[list[Any]], Floats]:
    """A function from sequences to a column for each of the model's real-valued outputs."""
    check_is_fitted(model)
    model = getattr(model, "best_estimator_", model)
    model = deepcopy(model.estimator_ if isinstance(model, LearnedWeights) else model)
    # The default, one against the rest, counts votes and hides how far the values moved.
    shapes = [name for name in model.get_params() if name.endswith("decision_function_shape")]
    model.set_params(**dict.fromkeys(shapes, "ovo"))
    if getattr(model, "kernel", None) == "precomputed":
        raise ValueError(
            'a model with kernel="precomputed" cannot read sequences: '
            "fit SVC(kernel=k), or a pipeline that starts with Gram(k)"
        )
    methods = ("decision_function", "predict_proba", "predict")
    method = next(getattr(model, name) for name in methods if hasattr(model, name))
    return lambda sequences: np.reshape(method(sequences), (len(sequences), -1))
