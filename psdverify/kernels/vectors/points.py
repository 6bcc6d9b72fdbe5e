"""Inputs as the rows of an array."""

from __future__ import annotations

from typing import Any

import numpy as np

from psdverify.kernels.driver import Floats
from psdverify.kernels.errors import KernelError
from psdverify.kernels.inputs import record_name


def read_points(inputs: list[Any]) -> Floats:
    """One row for each input, which is a vector of real numbers or one number."""
    try:
        points = _floats(inputs).reshape(len(inputs), -1)
        if np.ndim(inputs[0]) < 2 and points.size and np.isfinite(points).all():
            return points
    except (TypeError, ValueError, OverflowError):
        pass
    rows = [_read_point(inputs, index) for index in range(len(inputs))]
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]):
            first = record_name(inputs, 0), f" has {len(rows[0])}"
            raise KernelError(record_name(inputs, index), f" has {len(row)} numbers, but ", *first)
    return np.array(rows)


def _floats(values: Any) -> Floats:
    """Fractions and the like are converted, and text and complex numbers are refused."""
    array = np.asarray(values)
    return array.astype(float, casting="unsafe" if array.dtype == object else "same_kind")


def _read_point(inputs: list[Any], index: int) -> Floats:
    record = inputs[index]
    try:
        row = np.atleast_1d(
            _floats(record.toarray().ravel() if hasattr(record, "toarray") else record)
        )
    except (TypeError, ValueError, OverflowError):
        row = np.empty(0)
    if row.ndim > 1 or not row.size:
        raise KernelError(record_name(inputs, index), " is not a vector of real numbers")
    if not np.isfinite(row).all():
        raise KernelError(record_name(inputs, index), " has a number that is missing or infinite")
    return row
