"""Vectors and series: points made of real numbers between bounds."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, cycle, product
from random import Random
from typing import Any

import numpy as np

from psdverify.numbers import exact, whole_number
from psdverify.search.domain import MAX_SIZE, Domain, Frame, Request, Speed, Tactic, read_sizes
from psdverify.search.sequences import Sequences

Point = tuple[float, ...]


@dataclass(frozen=True)
class Axis:
    """The floats from ``low`` to ``high``."""

    low: float
    high: float

    def __post_init__(self) -> None:
        if not 0 < self.width < math.inf:
            raise ValueError(
                f"low and high must be finite, with low < high, not {self.low} and {self.high}"
            )

    @classmethod
    def within(cls, low: Fraction, high: Fraction) -> Axis:
        """The floats between two exact ends."""
        try:
            first, last = float(low), float(high)
        except OverflowError:
            raise ValueError("low and high must be finite as floats") from None
        return cls(
            first if first >= low else math.nextafter(first, math.inf),
            last if last <= high else math.nextafter(last, -math.inf),
        )

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def origin(self) -> float:
        """The number that is nearest to zero."""
        return self.clip(0.0)

    def clip(self, number: float) -> float:
        return min(max(self.low, number), self.high)

    def draw(self, rng: Random) -> float:
        return self.clip(rng.uniform(self.low, self.high))

    def move(self, number: float, share: float) -> float:
        """The number plus this share of the width, reflected at the ends until it is inside."""
        number += share * self.width
        if self.low <= number <= self.high:
            return number
        offset = (number - self.low) % (2 * self.width)
        return self.clip(self.low + min(offset, 2 * self.width - offset))


def read_dimension(dim: Any, least: int = 1) -> int:
    """A number of coordinates."""
    if whole_number(dim, "dim", least) > MAX_SIZE:
        raise ValueError(f"dim is {dim}, and the limit is {MAX_SIZE}")
    return int(dim)


def random_direction(rng: Random, length: int) -> Point:
    """A unit vector."""
    direction = [rng.gauss(0, 1) for _ in range(length)]
    norm = math.hypot(*direction)
    return tuple(number / norm for number in direction)


class Reals(Domain):
    """Tuples of floats, each on its axis. A step is a share of the width of each axis.

    Tactics stay off the bounds and off zero, where many valid formulas divide 0 by 0.
    """

    continuous = movable = True

    def __init__(self, axes: Sequence[Axis]) -> None:
        #: The axes are repeated for points that have more numbers.
        self.axes = axes
        room = min(axis.width / max(-axis.low, axis.high) for axis in axes)
        self.slack = min(self.slack, 0.1 * room)

    def _on_axes(self, point: Iterable[float]) -> Iterator[tuple[Axis, float]]:
        return zip(cycle(self.axes), point)

    def _inside(self, point: Sequence[float]) -> bool:
        return all(axis.low <= a <= axis.high for axis, a in self._on_axes(point))

    def moved(self, point: Any, step: float, speed: Speed) -> Point:
        return tuple(axis.move(a, step * speed(a)) for axis, a in self._on_axes(point))

    def stretched(self, point: Any, share: float) -> Point:
        return tuple(axis.clip(a + share * a) for axis, a in self._on_axes(point))

    def _centre(self, request: Request, axes: Sequence[Axis]) -> Point:
        """A random point, at times near the origin, where kernels of x·y change fastest."""
        rng = request.rng
        shrink = 10 ** rng.uniform(-3, 0) if rng.random() < 0.3 else 1
        return tuple(
            axis.clip(axis.origin + shrink * (axis.draw(rng) - axis.origin)) for axis in axes
        )

    def _step(self, request: Request, centre: Point) -> float:
        """A spacing: mostly near the distance at which the kernel falls to a half."""
        rng = request.rng
        if rng.random() < 0.25 or not centre:
            return 10 ** rng.uniform(-3.5, -0.5)
        direction = random_direction(rng, len(centre))
        steps = [0.5 * 0.4**power for power in range(min(request.size, 16))]
        near = request.similarity(centre, [self._at(centre, direction, step) for step in steps])
        far = [step for step, value in zip(steps, near, strict=True) if value < 0.5]
        reach = far[-1] if far else steps[1]
        return reach * 10 ** rng.uniform(-1.3 if rng.random() < 0.4 else -0.6, 0.15)

    def _at(self, centre: Point, direction: Sequence[float], step: float) -> Point:
        along = zip(self._on_axes(centre), direction, strict=True)
        return tuple(axis.move(a, step * speed) for (axis, a), speed in along)

    def _rounder(self, points: list[Point]) -> Iterator[list[Point]]:
        """The points moved to the origin, flattened along one axis, or rounded."""
        longest = max(map(len, points))
        origin = [axis.origin for axis, _ in self._on_axes(range(longest))]
        changes = []
        if len(points[0]) == longest:
            shift = np.subtract(origin, points[0]).tolist()
            changes.append([tuple(a + shift[i] for i, a in enumerate(x)) for x in points])
        for flat in range(min(32, longest)):
            changes.append(
                [tuple(origin[i] if i == flat else a for i, a in enumerate(x)) for x in points]
            )
        coarsest = -math.floor(math.log10(max(axis.width for axis in self.axes)))
        for digits in range(coarsest, coarsest + 7):
            # Adding 0.0 turns -0.0 into 0.0.
            changes.append([tuple(round(a, digits) + 0.0 for a in x) for x in points])
        return (changed for changed in changes if all(map(self._inside, changed)))


def _each_axis(bound: Any, dim: int, name: str) -> list[Fraction]:
    if isinstance(bound, str) or np.ndim(bound) == 0:
        return [exact(bound, name)] * dim
    if len(bound) != dim:
        raise ValueError(f"{name} must be one number, or {dim} of them, not {len(bound)}")
    return [exact(number, name) for number in np.asarray(bound).tolist()]


class Vectors(Reals):
    """A box. ``lows`` and ``highs`` hold the exact bounds of each of its ``dim`` axes."""

    def __init__(self, dim: int, low: Any, high: Any) -> None:
        self.dim = read_dimension(dim)
        self.lows = tuple(_each_axis(low, self.dim, "low"))
        self.highs = tuple(_each_axis(high, self.dim, "high"))
        super().__init__(list(map(Axis.within, self.lows, self.highs)))

    def __repr__(self) -> str:
        lows, highs = [axis.low for axis in self.axes], [axis.high for axis in self.axes]
        if len(set(self.axes)) == 1:
            return f"vectors({self.dim}, {lows[0]!r}, {highs[0]!r})"
        return f"vectors({self.dim}, {lows!r}, {highs!r})"

    def __contains__(self, point: Any) -> bool:
        return len(point) == self.dim and self._inside(point)

    def draw(self, rng: Random) -> Point:
        return tuple(axis.draw(rng) for axis in self.axes)

    def simpler(self, points: list[Any]) -> Iterator[list[Any]]:
        return self._rounder(points)

    def frame(self) -> Frame:
        lows, widths = np.array([(axis.low, axis.width) for axis in self.axes]).T
        return Frame(lows + 1e-3 * widths, 0.998 * widths)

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
        rng, centre = request.rng, self._centre(request, self.axes)
        staggered = rank > 1 and rng.random() < 0.4
        side = max(2, int(((1 + staggered) * request.size) ** (1 / rank) + 0.5))
        chosen = rng.sample(range(self.dim), rank)
        low, high = np.array([(self.axes[i].low, self.axes[i].high) for i in chosen]).T
        place = (np.take(centre, chosen) - low) / (high - low)
        widest = rng.uniform(0.9, 1) / (side - 1)
        cells = np.indices((side,) * rank).reshape(rank, -1).T
        used = np.flatnonzero(cells.sum(axis=1) % (1 + staggered) == 0)[: request.size]

        def grid(step: float) -> list[Point]:
            points = np.tile(centre, (len(cells), 1))
            shares = place * (1 - step * (side - 1)) + step * cells
            points[:, chosen] = (low + shares * (high - low)).clip(low, high)
            return list(map(tuple, points.tolist()))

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
        rng, centre = request.rng, self._centre(request, self.axes)
        radius = self._step(request, centre)
        hollow = self.dim > 1 and request.turn % 2
        yield centre
        while True:
            spread = 1 if hollow else (request.size * rng.random()) ** (1 / self.dim) / 2
            yield self._at(centre, random_direction(rng, self.dim), radius * spread)

    def _mutations(self, request: Request) -> Iterator[Point]:
        """Steps along one axis at a time."""
        centre = self._centre(request, self.axes)
        step = self._step(request, centre)
        yield centre
        for multiple in count(1):
            for i, sign in product(range(self.dim), (1, -1)):
                moved = self.axes[i].move(centre[i], sign * multiple * step)
                yield (*centre[:i], moved, *centre[i + 1 :])

    def _line(self, request: Request) -> Iterator[Point]:
        """Even steps between two points, or steps toward the origin that shrink by one factor."""
        start, size = self.draw(request.rng), request.size
        if request.turn % 2:
            end, fractions = self.draw(request.rng), [i / size for i in range(size)]
        else:
            end = tuple(axis.origin for axis in self.axes)
            fractions = [1 - 1e-3 ** (i / size) for i in range(size)]
        direction = [(b - a) / axis.width for axis, a, b in zip(self.axes, start, end, strict=True)]
        return (self._at(start, direction, fraction) for fraction in fractions)

    def _corners(self, request: Request) -> Iterator[Point]:
        """Each coordinate just inside a bound, or next to zero."""
        rng = request.rng
        levels = {
            axis: [
                axis.move(mark, 1e-3 * rng.uniform(-1, 1))
                for mark in dict.fromkeys([axis.low, axis.high, axis.origin])
            ]
            for axis in dict.fromkeys(self.axes)
        }
        while True:
            yield tuple(rng.choice(levels[axis]) for axis in self.axes)


class Series(Reals, Sequences):
    """Real sequences of varying length. The tactics of strings run on a few levels at a time."""

    def __init__(self, min_size: int, max_size: int, low: Any, high: Any) -> None:
        self._axis = Axis.within(exact(low, "low"), exact(high, "high"))
        super().__init__([self._axis])
        self.sizes = read_sizes(min_size, max_size)

    def __repr__(self) -> str:
        return f"series({self.sizes[0]}, {self.sizes[-1]}, {self._axis.low!r}, {self._axis.high!r})"

    def __contains__(self, point: Any) -> bool:
        return len(point) in self.sizes and self._inside(point)

    def _letter(self, rng: Random) -> float:
        return self._axis.draw(rng)

    def _letters(self, request: Request, number: int) -> Sequence[float]:
        (level,) = self._centre(request, self.axes)
        step = self._step(request, (level,) * self.sizes[-1])
        return [self._axis.move(level, step * index) for index in range(number)]

    def simpler(self, points: list[Any]) -> Iterator[list[Any]]:
        yield from self._shorter(points)
        yield from self._rounder(points)
