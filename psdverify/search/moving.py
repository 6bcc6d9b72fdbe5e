"""The real numbers inside a point, whatever holds them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np


def map_floats(point: Any, function: Callable[[float], float], whole: bool = False) -> Any:
    """A copy of the point with ``function`` applied to floats; if ``whole``, to integers too."""
    if whole and (type(point) is int or isinstance(point, np.integer)) and abs(int(point)) < 2**64:
        point = float(point)
    if whole and isinstance(point, np.ndarray) and point.dtype.kind in "iu":
        point = point.astype(np.float64)
    if isinstance(point, float | np.floating):
        return type(point)(function(float(point)))
    if isinstance(point, np.ndarray) and point.dtype.kind == "f":
        numbers = [function(number) for number in point.ravel().tolist()]
        return np.array(numbers, dtype=point.dtype).reshape(point.shape)
    if type(point) in (tuple, list):
        return type(point)([map_floats(part, function, whole) for part in point])
    if type(point) is dict:
        return {key: map_floats(part, function, whole) for key, part in point.items()}
    return point


def floats_in(point: Any, whole: bool = False) -> list[float]:
    """The floats that ``map_floats`` reaches."""
    found: list[float] = []

    def record(number: float) -> float:
        found.append(number)
        return number

    map_floats(point, record, whole)
    return found


def widened(point: Any) -> Any:
    """An array of integers as floats, in which nothing wraps around; any other point as it is."""
    is_whole = isinstance(point, np.ndarray) and point.dtype.kind in "iu"
    return point.astype(np.float64) if is_whole else point
