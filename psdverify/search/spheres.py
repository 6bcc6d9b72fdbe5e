"""Unit vectors."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from random import Random
from typing import Any

import numpy as np

from psdverify.search.domain import Domain, Request, Speed, Tactic
from psdverify.search.forms import Floats
from psdverify.search.reals import Point, random_direction, read_dimension

#: The dimensions that are searched for a claim about all of them.
_DIMENSIONS = (2, 3, 32)
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


class Sphere(Domain):
    """The unit vectors of ``dim`` real numbers. A ``dim`` of None stands for every dimension."""

    continuous = movable = True

    def __init__(self, dim: int | None) -> None:
        self.dim = None if dim is None else read_dimension(dim, 2)
        self._length = self.dim or 3

    def __repr__(self) -> str:
        return f"sphere({self.dim})"

    def __contains__(self, point: Any) -> bool:
        return self.dim in (None, len(point)) and abs(math.hypot(*point) - 1) < 1e-14

    def draw(self, rng: Random) -> Point:
        return _unit(random_direction(rng, self._length))

    def moved(self, point: Any, step: float, speed: Speed) -> Point:
        return _unit(a + step * speed(a) for a in point)

    def parts(self) -> list[Domain]:
        return [self] if self.dim else list(map(Sphere, _DIMENSIONS))

    def tactics(self) -> dict[str, Tactic]:
        return {
            "evenly spread": self._spread,
            "great circle": self._circle,
            "grid in a cap": self._cap,
            "random": self._random,
            "opposite pairs": self._opposites,
        }

    def _axes(self, rng: Random, number: int) -> Floats:
        """Random orthonormal rows."""
        directions = [random_direction(rng, self._length) for _ in range(number)]
        return np.asarray(np.linalg.qr(np.transpose(directions))[0].T, dtype=np.float64)

    def _circle(self, request: Request) -> Iterator[Point]:
        angles = np.linspace(0, math.tau, request.size - request.turn % 2, endpoint=False)
        return map(_unit, np.c_[np.cos(angles), np.sin(angles)] @ self._axes(request.rng, 2))

    def _spread(self, request: Request) -> Iterator[Point]:
        """A spiral over an ordinary sphere, or in more dimensions points that repel each other."""
        if self._length == 2:
            return self._circle(request)
        if self._length == 3:
            places = np.arange(request.size)
            height, turn = 1 - (2 * places + 1) / request.size, _GOLDEN_ANGLE * places
            radius = np.sqrt(1 - height**2)
            spiral = np.c_[radius * np.cos(turn), radius * np.sin(turn), height]
            return map(_unit, spiral @ self._axes(request.rng, 3))
        points = np.array([self.draw(request.rng) for _ in range(request.size)])
        for _ in range(30):
            push = np.maximum(2 - 2 * points @ points.T, 1e-3) ** -3
            np.fill_diagonal(push, 0)
            points -= 0.5 * (push / push.sum(axis=1, keepdims=True)) @ points
            points /= np.linalg.norm(points, axis=1, keepdims=True)
        return map(_unit, points)

    def _cap(self, request: Request) -> Iterator[Point]:
        rank = min(self._length - 1, request.rng.choice([1, 2, 2, 3, 4]))
        side = max(2, int(request.size ** (1 / rank)))
        pole, *across = self._axes(request.rng, rank + 1)
        cells = np.indices((side,) * rank).reshape(rank, -1).T / (side - 1) - 0.5
        return map(_unit, pole + 10 ** request.rng.uniform(-2, 0.5) * cells @ np.array(across))

    def _opposites(self, request: Request) -> Iterator[Point]:
        while True:
            yield (point := self.draw(request.rng))
            yield tuple(-a for a in point)


def _unit(vector: Iterable[float]) -> Point:
    """The direction, a little short, so that no x·y rounds past ±1 and fails an arccosine."""
    point = np.fromiter(vector, np.float64)
    return tuple((point / (math.hypot(*point) * (1 + 2.0**-51))).tolist())
