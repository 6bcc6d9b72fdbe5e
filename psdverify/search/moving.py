"""The real numbers inside a point, whatever holds them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np


def map_floats(point: Any, function: Callable[[float], float]) -> Any:
    """A copy of the point with ``function`` applied to each float."""
    if isinstance(point, float | np.floating):
        return type(point)(function(float(point)))
    if isinstance(point, np.ndarray) and point.dtype.kind == "f":
        numbers = [function(number) for number in point.ravel().tolist()]
        return np.array(numbers, dtype=point.dtype).reshape(point.shape)
    if type(point) in (tuple, list):
        return type(point)([map_floats(part, function) for part in point])
    if type(point) is dict:
        return {key: map_floats(part, function) for key, part in point.items()}
    return point


def floats_in(point: Any) -> list[float]:
    """The floats that ``map_floats`` reaches."""
    found: list[float] = []

    def record(number: float) -> float:
        found.append(number)
        return number

    map_floats(point, record)
    return found
