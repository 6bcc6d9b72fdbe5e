"""Classes or numbers as centred columns, which a kernel can be aligned with."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from psdverify.kernels.driver import Floats

Task = Literal["auto", "classes", "regression"]

_MOST_GUESSED_CLASSES = 20


def label_columns(
    y: Any, count: int, sample_weight: Any, task: Task
) -> tuple[NDArray[np.intp], Floats]:
    """The rows that have weight, and their labels as columns that each add up to 0."""
    if task not in ("auto", "classes", "regression"):
        raise ValueError(f'task must be "auto", "classes" or "regression", not {task!r:.40}')
    labels = np.asarray(y)
    if labels.shape not in ((count,), (count, 1)):
        raise ValueError(f"y must list one label for each of the {count} strings of X")
    weights = np.ones(count) if sample_weight is None else np.array(sample_weight, float)
    if not (weights.shape == (count,) and np.isfinite(weights).all() and (weights >= 0).all()):
        raise ValueError("sample_weight must hold a finite number ≥ 0 for each input")
    kept = np.flatnonzero(weights)
    values = labels.ravel()[kept].tolist()
    for row, value in zip(kept, values, strict=True):
        if str(value) in ("nan", "inf", "-inf", "<NA>") or value is None:
            raise ValueError(f"y[{row}] is {value}: leave out the strings that have no label")
    if len(set(values)) < 2:
        raise ValueError("there is nothing to learn: y needs two different labels that have weight")
    columns = _numbers(values) if _is_regression(values, task) else _indicators(values)
    weights = weights[kept] / weights.max()
    columns = (columns - np.average(columns, axis=0, weights=weights)) * weights[:, None]
    return kept, columns / np.abs(columns).max()


def _is_regression(values: list[Any], task: Task) -> bool:
    if task != "auto" or any(isinstance(value, str | bytes) for value in values):
        is_regression = task == "regression"
    else:
        is_regression = any(value % 1 for value in values)
    if task == "auto" and not is_regression and len(set(values)) > _MOST_GUESSED_CLASSES:
        raise ValueError(
            f"y has {len(set(values))} different values, which may be classes or measurements: "
            'pass task="classes" or task="regression"'
        )
    return is_regression


def _numbers(values: list[Any]) -> Floats:
    try:
        return np.array(values, float)[:, None]
    except ValueError as error:
        raise ValueError(f"for regression, y must hold numbers: {error}") from None


def _indicators(values: list[Any]) -> Floats:
    """A column for each class. Of two, the second would only repeat the first."""
    codes = {label: code for code, label in enumerate(dict.fromkeys(values))}
    columns = np.arange(len(codes) if len(codes) > 2 else 1)
    return np.equal.outer([codes[value] for value in values], columns).astype(np.float64)
