"""Finds out whether a kernel depends on the distance, or on the difference, of its inputs alone.

If it does, a short table holds all its values on a lattice, however many points that has.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import combinations, product
from random import Random

import numpy as np

from psdverify.search.blackbox import BlackBox, KernelError
from psdverify.search.domain import Domain, Frame
from psdverify.search.forms import Floats

#: The least error of one value in double precision, as a share of the peak.
ACCURACY = 1e-14

_MOST_AXES = 10
_MOST_AXES_OF_DIFFERENCES = 3
_ALIKE = 1e-3  # A first look; the noise of a witness takes in all that is left.
_USED = 0.95  # The rest of the room lets a table be made again in another place.


class Gauge:
    """Reads a kernel, or the negative of a distance, at coordinates within a frame."""

    def __init__(self, box: BlackBox, frame: Frame) -> None:
        self.box, self.frame = box, frame
        self.room = _USED * frame.room

    def point(self, place: Floats) -> object:
        """The point that lies this far from the frame's corner."""
        return self.frame.point((self.frame.corner + place).tolist())

    def row(self, start: Floats, ends: Floats) -> Floats:
        """The values between one place and several."""
        points = list(map(self.frame.point, (self.frame.corner + ends).tolist()))
        return self.box.sign * self.box.row(self.point(start), points) if points else np.empty(0)

    def value(self, start: Floats, end: Floats) -> float:
        """One value. Only this one has any white noise, where the two places are the same."""
        x = self.point(start)
        return self.box.sign * self.box.value(x, x if start is end else self.point(end))

    def along(self, direction: Floats, lengths: Sequence[float] | Floats) -> Floats:
        """The values from the corner to these multiples of a direction."""
        return self.row(0 * direction, np.outer(lengths, direction))

    def longest(self, direction: Floats) -> float:
        """The greatest multiple of a direction that has room."""
        return float((self.room / np.abs(direction)).min())


@dataclass(frozen=True)
class Tail:
    """From ``start`` scales on, values near ``far`` so fast that all the gaps sum to nothing."""

    start: float = math.inf
    far: float = 0.0
    gap: float = 0.0
    rank: int = 1

    def holds(self, length: float, value: float) -> bool:
        """Whether the value at this length is as near as that."""
        return abs(value - self.far) <= self.gap * min(1, self.start / length) ** (self.rank + 1)


class Shape(ABC):
    """A way in which values depend on differences. A row of ``basis`` is one scale long."""

    by_distance: bool

    def __init__(self, gauge: Gauge, basis: Floats) -> None:
        self.gauge, self.basis, self.rank = gauge, basis, len(basis)
        #: The longest side of a lattice, in scales.
        self.span = gauge.longest(np.abs(basis).sum(axis=0))

    @abstractmethod
    def rays(self) -> Floats:
        """Directions, one scale long, along which to see how far the kernel reaches."""

    @abstractmethod
    def cost(self, steps: int) -> int:
        """About how many values ``table`` needs."""

    @abstractmethod
    def steps_across(self, side: int) -> int:
        """How far a table must reach to hold all the values of a lattice."""

    @abstractmethod
    def table(self, spacing: float, steps: int, shift: Floats) -> Floats:
        """The values up to so many steps apart, one array for each reflection; NaN if unused."""

    @abstractmethod
    def place(self, difference: Sequence[int]) -> tuple[int, ...]:
        """Where ``table`` has the value for cells that are this far apart."""

    @abstractmethod
    def weights(self, correlations: Sequence[Floats], size: int) -> Floats:
        """What each entry of a table weighs, given the weight of each step along each axis."""

    def tail(self) -> Tail:
        """Where the value settles, if it does."""
        tails = []
        for ray in self.rays():
            longest = self.gauge.longest(ray)
            lengths, values = np.geomspace(min(0.5, longest), min(1e4, longest), 120), []
            with suppress(KernelError):  # Far out, a valid formula may multiply 0 by infinity.
                for some in np.split(lengths, 12):
                    values.extend(self.gauge.along(ray, some).tolist())
            changes = np.abs(np.subtract(values, values[-1:]))
            least = ACCURACY / 100 * changes.max(initial=0)
            felt = np.flatnonzero(changes > least)
            if not len(felt) or felt[-1] > len(values) - 5:
                return Tail()
            tail = Tail(float(lengths[felt[-1] + 1]), values[-1], least, self.rank)
            if not all(map(tail.holds, lengths[felt[-1] + 1 :], values[felt[-1] + 1 :])):
                return Tail()
            tails.append(tail)
        last = max(tails, key=lambda tail: tail.start)
        # With a part that ignores an axis, the value settles at another level along that axis.
        return last if all(last.holds(last.start, tail.far) for tail in tails) else Tail()


class Radial(Shape):
    """The table has a value for each squared distance."""

    by_distance = True

    def __init__(self, gauge: Gauge, basis: Floats) -> None:
        super().__init__(gauge, basis)
        diagonal = gauge.room * basis.any(axis=0)
        self._ray = diagonal / np.linalg.norm(np.linalg.lstsq(basis.T, diagonal)[0])
        self.span = min(self.span, gauge.longest(self._ray) / math.sqrt(self.rank))

    def rays(self) -> Floats:
        return self._ray[None]

    def cost(self, steps: int) -> int:
        return steps**2 // (3 if self.rank == 2 else 1)  # Few numbers are sums of two squares.

    def steps_across(self, side: int) -> int:
        return math.ceil((side - 1) * math.sqrt(self.rank))

    def table(self, spacing: float, steps: int, shift: Floats) -> Floats:
        values = np.full(steps**2 + 1, np.nan)
        squares = np.flatnonzero(self.weights([np.ones(steps + 1)] * self.rank, len(values)))[1:]
        squares = squares[spacing * np.sqrt(squares) <= self.gauge.longest(self._ray)]
        ends = shift + np.outer(spacing * np.sqrt(squares), self._ray)
        values[0], values[squares] = self.gauge.value(shift, shift), self.gauge.row(shift, ends)
        return values[None]

    def place(self, difference: Sequence[int]) -> tuple[int, ...]:
        return 0, sum(step * step for step in difference)

    def weights(self, correlations: Sequence[Floats], size: int) -> Floats:
        found: Floats = np.eye(1, size)[0]
        for correlation in correlations:
            found, before = np.zeros(size), found
            for step, weight in enumerate(correlation[: math.isqrt(size - 1) + 1]):
                found[step * step :] += weight * before[: size - step * step]
        return found


class Stationary(Shape):
    """The table has a value for each difference. The basis lies along the axes."""

    by_distance = False

    def rays(self) -> Floats:
        return np.unique([*self.basis, self.basis.sum(axis=0)], axis=0)

    def cost(self, steps: int) -> int:
        return int((2 * steps + 2) ** self.rank // 2)

    def steps_across(self, side: int) -> int:
        return side - 1

    def table(self, spacing: float, steps: int, shift: Floats) -> Floats:
        shape = (steps + 1,) * self.rank
        cells, tables = np.indices(shape).reshape(self.rank, -1).T[1:], []
        for backward in product([0], *[(0, 1)] * (self.rank - 1)):
            start = shift + spacing * steps * np.array(backward) @ self.basis
            ends = start + spacing * (cells * (1 - 2 * np.array(backward))) @ self.basis
            tables.append(np.r_[self.gauge.value(start, start), self.gauge.row(start, ends)])
        return np.reshape(tables, (-1, *shape))

    def place(self, difference: Sequence[int]) -> tuple[int, ...]:
        first, *others = difference
        backward = [(step < 0) != (first < 0) for step in others]
        return reduce(lambda bits, bit: 2 * bits + bit, backward, 0), *map(abs, difference)

    def weights(self, correlations: Sequence[Floats], size: int) -> Floats:
        padded = (np.pad(one, (0, size))[:size] for one in correlations)
        return reduce(np.multiply.outer, padded)


def shapes(box: BlackBox, domain: Domain, rng: Random) -> list[Shape]:
    """The shapes that the kernel seems to have; none if it changes from place to place."""
    if (frame := domain.frame()) is not None:
        with suppress(KernelError):  # These points lie further apart, and closer, than any sample.
            return _shapes(Gauge(box, frame), rng)
    return []


def _shapes(gauge: Gauge, rng: Random) -> list[Shape]:
    axes = np.eye(len(gauge.room))[np.argsort(-gauge.room, kind="stable")[:_MOST_AXES]]
    lengths = gauge.longest(axes[0]) * np.geomspace(1e-8, 1, 41)
    profile = gauge.along(axes[0], lengths)
    # A scale is the length over which the value falls by a third of its whole fall.
    level = profile.max() - np.ptp(profile[profile.argmax() :]) / 3
    tolerance = _ALIKE * float(np.ptp(profile))
    radii = np.array([_radius(gauge, axis, level) for axis in axes])
    basis = (axes * radii[:, None])[radii > 0]
    if not len(basis) or not tolerance:
        return []
    pairs = [_close_pair(gauge, basis, rng) for _ in range(12)]
    values = np.array([gauge.value(start, end) for start, end in pairs])
    moved = [gauge.value((a - b).clip(0), (b - a).clip(0)) for a, b in pairs]
    if np.abs(values - moved).max() > tolerance:
        return []
    for metric in _metrics(gauge, basis, level) if len(basis) > 1 else ():
        shape = Radial(gauge, metric)
        distances = [np.linalg.norm(np.linalg.lstsq(metric.T, b - a)[0]) for a, b in pairs]
        (ray,) = shape.rays()
        if max(distances) <= gauge.longest(ray) and (
            np.abs(values - gauge.along(ray, np.array(distances))).max() <= tolerance
        ):
            return [shape]
    ranks = range(1, min(len(basis), _MOST_AXES_OF_DIFFERENCES) + 1)
    return [Stationary(gauge, np.array(rng.sample(list(basis), rank))) for rank in ranks]


def _close_pair(gauge: Gauge, basis: Floats, rng: Random) -> tuple[Floats, Floats]:
    """Two places a scale or two apart, which differ only along the basis."""
    scales = np.abs(basis).sum(axis=0)
    sides = np.minimum(gauge.room / 2, 3 * scales / math.sqrt(len(basis)))
    offset, start, end = np.array([[rng.random() for _ in sides] for _ in range(3)])
    offset *= np.minimum(gauge.room / 2, 5 * scales)
    return offset + start * sides, offset + end * sides


def _radius(gauge: Gauge, direction: Floats, level: float) -> float:
    """The least multiple of a direction at which the value falls to the level; 0 if none does."""
    from scipy.optimize import brentq

    lengths = gauge.longest(direction) * np.geomspace(1e-8, 1, 41)
    above = gauge.along(direction, lengths) > level
    for i in np.flatnonzero(above[:-1] & ~above[1:])[:1]:
        with suppress(ValueError):  # Noise may carry an end across the level.
            return float(
                brentq(
                    lambda length: gauge.along(direction, [length])[0] - level,
                    *lengths[i : i + 2],
                    xtol=1e-16 * lengths[i],
                    disp=False,
                )
            )
    return 0.0


def _metrics(gauge: Gauge, basis: Floats, level: float) -> Iterator[Floats]:
    """Bases in which the kernel may be radial: plain, stretched along the axes, and rotated."""
    radii = basis.sum(axis=1)
    if np.ptp(radii) < _ALIKE * radii[0]:
        yield np.sign(basis) * radii[0]
    yield basis
    cosines = np.eye(len(basis))
    for i, j in combinations(range(len(basis)), 2):
        if not (radius := _radius(gauge, basis[i] + basis[j], level)):
            return
        cosines[i, j] = cosines[j, i] = 1 / (2 * radius**2) - 1
    with suppress(np.linalg.LinAlgError):
        yield np.linalg.solve(np.linalg.cholesky(cosines), basis)
