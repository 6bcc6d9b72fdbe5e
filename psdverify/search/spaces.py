"""Whole spaces, spheres and intervals."""

from __future__ import annotations

import math
from fractions import Fraction
from random import Random
from typing import Any

from psdverify.numbers import exact
from psdverify.search.domain import Domain
from psdverify.search.reals import Point, random_direction, read_dimension

_INFINITIES = {"oo", "inf", "infinity", "∞"}


class Space(Domain):
    """All vectors of ``dim`` real numbers. A ``dim`` of None stands for every dimension."""

    def __init__(self, dim: int | None) -> None:
        self.dim = None if dim is None else read_dimension(dim)

    def __repr__(self) -> str:
        return f"space({self.dim})"

    def draw(self, rng: Random) -> Point:
        return tuple(rng.gauss(0, 1) for _ in range(self.dim or 3))


class Sphere(Domain):
    """The unit vectors of ``dim`` real numbers. A ``dim`` of None stands for every dimension."""

    def __init__(self, dim: int | None) -> None:
        self.dim = None if dim is None else read_dimension(dim, 2)

    def __repr__(self) -> str:
        return f"sphere({self.dim})"

    def draw(self, rng: Random) -> Point:
        return random_direction(rng, self.dim or 3)


class Interval(Domain):
    """The numbers from ``low`` to ``high``. An end is a ``Fraction``, or ±``math.inf``."""

    def __init__(self, low: Any, high: Any) -> None:
        self.low, self.high = _read_end(low, "low"), _read_end(high, "high")
        if not self.low < self.high:
            raise ValueError(f"an interval needs low < high, not {low} and {high}")

    def __repr__(self) -> str:
        return f"interval({_spelled(self.low)}, {_spelled(self.high)})"

    def draw(self, rng: Random) -> float:
        origin = min(max(0, self.low), self.high)
        return rng.uniform(float(max(self.low, origin - 3)), float(min(self.high, origin + 3)))


def _read_end(end: Any, name: str) -> Fraction | float:
    text = str(end).strip().lower().replace("−", "-")
    if text.lstrip("+-") in _INFINITIES:
        return -math.inf if text.startswith("-") else math.inf
    return exact(end, name)


def _spelled(end: Fraction | float) -> str:
    text = str(end).replace("inf", "oo")
    return text if text.lstrip("-").isdigit() else repr(text)
