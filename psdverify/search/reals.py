"""Vectors and series: points made of real numbers between two bounds."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import count, product
from numbers import Real
from random import Random
from typing import Any

import numpy as np

from psdverify.numbers import whole_number
from psdverify.search.domain import MAX_SIZE, Domain, Request, Tactic, read_sizes
from psdverify.search.sequences import Sequences

Point = tuple[float, ...]


class Reals(Domain):
    """Tuples of floats in [low, high].

    Tactics stay off the bounds and off zero, where many valid formulas divide 0 by 0.
    """

    width: float
    continuous = True

    def __init__(self, low: Any, high: Any) -> None:
        for name, bound in (("low", low), ("high", high)):
            if not isinstance(bound, Real):
                raise TypeError(f"{name} must be a number, not {bound!r:.40}")
        self.low, self.high = float(low), float(high)
        self.width = self.high - self.low
        if not 0 < self.width < math.inf:
            raise ValueError(f"low and high must be finite, with low < high, not {low} and {high}")
        self.slack = min(self.slack, 0.1 * self.width / max(-self.low, self.high))

    def _inside(self, point: Sequence[float]) -> bool:
        return all(self.low <= number <= self.high for number in point)

    def _letter(self, rng: Random) -> float:
        return min(self.high, rng.uniform(self.low, self.high))

    def _fold(self, number: float) -> float:
        """The number, reflected at the bounds until it lies between them."""
        if self.low <= number <= self.high:
            return number
        offset = (number - self.low) % (2 * self.width)
        return min(self.high, self.low + min(offset, 2 * self.width - offset))

    def move(self, number: float, step: float) -> float:
        return self._fold(number + step * self.width)

    def stretched(self, point: Any, share: float) -> Point:
        return tuple(min(max(self.low, a + share * a), self.high) for a in point)

    def _centre(self, request: Request, length: int) -> Point:
        """A random point, at times near the origin, where kernels of x·y change fastest."""
        rng = request.rng
        shrink = 10 ** rng.uniform(-3, 0) if rng.random() < 0.3 else 1
        origin = min(max(0.0, self.low), self.high)
        return tuple(
            self._fold(origin + shrink * (self._letter(rng) - origin)) for _ in range(length)
        )

    def _step(self, request: Request, centre: Point) -> float:
        """A spacing: mostly near the distance at which the kernel falls to a half."""
        rng = request.rng
        if rng.random() < 0.25 or not centre:
            return self.width * 10 ** rng.uniform(-3.5, -0.5)
        direction = _direction(rng, len(centre))
        steps = [self.width / 2 * 0.4**power for power in range(min(request.size, 16))]
        near = request.similarity(centre, [self._at(centre, direction, step) for step in steps])
        far = [step for step, value in zip(steps, near, strict=True) if value < 0.5]
        reach = far[-1] if far else steps[1]
        return reach * 10 ** rng.uniform(-1.3 if rng.random() < 0.4 else -0.6, 0.15)

    def _at(self, centre: Point, direction: Sequence[float], step: float) -> Point:
        return tuple(self._fold(a + step * b) for a, b in zip(centre, direction, strict=True))

    def _rounder(self, points: list[Point]) -> Iterator[list[Point]]:
        """The points moved to the origin, flattened along one axis, or rounded."""
        origin = min(max(0.0, self.low), self.high)
        changes = [
            [tuple(a - b + origin for a, b in zip(p, points[0], strict=False)) for p in points]
        ]
        for axis in range(min(32, max(map(len, points)))):
            changes.append(
                [(*p[:axis], *[origin][: len(p) - axis], *p[axis + 1 :])[: len(p)] for p in points]
            )
        coarsest = -math.floor(math.log10(self.width))
        for digits in range(coarsest, coarsest + 7):
            changes.append([tuple(round(a, digits) + 0.0 for a in point) for point in points])
        for changed in changes:
            if all(
                self._inside(b) and len(a) == len(b) for a, b in zip(points, changed, strict=True)
            ):
                yield changed


def _direction(rng: Random, length: int) -> list[float]:
    direction = [rng.gauss(0, 1) for _ in range(length)]
    norm = math.hypot(*direction)
    return [number / norm for number in direction]


class Vectors(Reals):
    """The box [low, high]^dim."""

    def __init__(self, dim: int, low: float, high: float) -> None:
        super().__init__(low, high)
        self.dim = whole_number(dim, "dim")
        if self.dim > MAX_SIZE:
            raise ValueError(f"dim is {dim}, and the limit is {MAX_SIZE}")

    def __repr__(self) -> str:
        return f"vectors({self.dim}, {self.low!r}, {self.high!r})"

    def __contains__(self, point: Any) -> bool:
        return len(point) == self.dim and self._inside(point)

    def draw(self, rng: Random) -> Point:
        return tuple(self._letter(rng) for _ in range(self.dim))

    def simpler(self, points: list[Any]) -> Iterator[list[Any]]:
        return self._rounder(points)

    def tactics(self) -> dict[str, Tactic]:
        return {
            "grid": self._grid,
            "cluster": self._cluster,
            "random": self._random,
            "grid in a subspace": self._flat_grid,
            "single mutations": self._mutations,
            "line": self._line,
            "near the corners": self._corners,
        }

    def _lattice(self, request: Request, rank: int) -> Iterator[Point]:
        """A square or a staggered grid along ``rank`` of the axes, inside the box."""
        rng, centre = request.rng, self._centre(request, self.dim)
        staggered = rank > 1 and rng.random() < 0.4
        side = max(2, int(((1 + staggered) * request.size) ** (1 / rank) + 0.5))
        axes, widest = (
            rng.sample(range(self.dim), rank),
            self.width * rng.uniform(0.9, 1) / (side - 1),
        )
        cells = np.indices((side,) * rank).reshape(rank, -1).T
        used = np.flatnonzero(cells.sum(axis=1) % (1 + staggered) == 0)[: request.size]

        def grid(step: float) -> list[Point]:
            points = np.tile(centre, (len(cells), 1))
            shares = (points[0, axes] - self.low) / self.width
            points[:, axes] = self.low + shares * (self.width - step * (side - 1)) + step * cells
            return list(map(tuple, points.clip(self.low, self.high).tolist()))

        def forecast(step: float) -> float:
            """The least eigenvalue if the kernel depends on distances alone; it costs one row."""
            points = grid(step)
            row = np.reshape(request.similarity(points[0], points), (side,) * rank)
            gaps = np.abs(cells[used].T[:, :, None] - cells[used].T[:, None, :])
            return float(np.linalg.eigvalsh(row[tuple(gaps)])[0])

        step = min(widest, self._step(request, centre) / (math.sqrt(2) if staggered else 1))
        if request.size > 100 and rank <= 4:
            others = [min(widest, step * 1.25**power) for power in range(-3, 7)]
            least, best = min((forecast(other), other) for other in dict.fromkeys(others))
            step = best if least < -1e-3 else step
        return iter(map(grid(step).__getitem__, used))

    def _grid(self, request: Request) -> Iterator[Point]:
        return self._lattice(request, min(self.dim, request.size.bit_length() - 1))

    def _flat_grid(self, request: Request) -> Iterator[Point]:
        return self._lattice(request, min(self.dim, request.rng.choice([1, 2, 2, 3, 4])))

    def _cluster(self, request: Request) -> Iterator[Point]:
        """A ball of random points, or a sphere about its centre."""
        rng, centre = request.rng, self._centre(request, self.dim)
        radius = self._step(request, centre)
        hollow = self.dim > 1 and request.turn % 2
        yield centre
        while True:
            spread = 1 if hollow else (request.size * rng.random()) ** (1 / self.dim) / 2
            yield self._at(centre, _direction(rng, self.dim), radius * spread)

    def _mutations(self, request: Request) -> Iterator[Point]:
        """Steps along one axis at a time."""
        centre = self._centre(request, self.dim)
        step = self._step(request, centre)
        yield centre
        for multiple in count(1):
            for axis, sign in product(range(self.dim), (1, -1)):
                moved = self._fold(centre[axis] + sign * multiple * step)
                yield (*centre[:axis], moved, *centre[axis + 1 :])

    def _line(self, request: Request) -> Iterator[Point]:
        """Even steps between two points, or steps toward the origin that shrink by one factor."""
        start, size = self.draw(request.rng), request.size
        if request.turn % 2:
            end, fractions = self.draw(request.rng), [i / size for i in range(size)]
        else:
            end = (min(max(0.0, self.low), self.high),) * self.dim
            fractions = [1 - 1e-3 ** (i / size) for i in range(size)]
        direction = [b - a for a, b in zip(start, end, strict=True)]
        return (self._at(start, direction, fraction) for fraction in fractions)

    def _corners(self, request: Request) -> Iterator[Point]:
        """Each coordinate just inside a bound, or next to zero."""
        rng = request.rng
        marks = [self.low, self.high] + [0.0] * (self.low < 0 < self.high)
        levels = [self.move(mark, 1e-3 * rng.uniform(-1, 1)) for mark in marks]
        while True:
            yield tuple(rng.choices(levels, k=self.dim))


class Series(Reals, Sequences):
    """Real sequences of varying length. The tactics of strings run on a few levels at a time."""

    def __init__(self, min_size: int, max_size: int, low: float, high: float) -> None:
        super().__init__(low, high)
        self.sizes = read_sizes(min_size, max_size)

    def __repr__(self) -> str:
        return f"series({self.sizes[0]}, {self.sizes[-1]}, {self.low!r}, {self.high!r})"

    def __contains__(self, point: Any) -> bool:
        return len(point) in self.sizes and self._inside(point)

    def _letters(self, request: Request, number: int) -> Sequence[float]:
        (level,) = self._centre(request, 1)
        step = self._step(request, (level,) * self.sizes[-1])
        return [self._fold(level + step * index) for index in range(number)]

    def simpler(self, points: list[Any]) -> Iterator[list[Any]]:
        yield from self._shorter(points)
        yield from self._rounder(points)
