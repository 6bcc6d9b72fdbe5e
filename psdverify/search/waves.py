"""Refutes a kernel that depends on differences alone by a wave on a large lattice.

The form of a wave is nearly the lattice's spectral density at its frequency, so a slight negative
part of the spectrum shows here that no list of a few hundred points can. The derivation is in
docs/math/samples.md.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from psdverify.search.blackbox import KernelError
from psdverify.search.forms import Floats, Noise
from psdverify.search.judge import Judge
from psdverify.search.stationary import ACCURACY, Radial, Shape, Tail

#: Coefficients along an axis are whole multiples of 1/UNIT.
UNIT = 2**30

_LONGEST_SIDE = 2048
_MOST_POINTS = 10**18
_TESTED_PAIRS = 300
_FOR_TESTS = 2500  # The values that those pairs take, with the search for stairs.
_COMPACT = 12  # A kernel that reaches no further, in scales, is tabled to its end if possible.
#: From coarse to fine, in scales. None divides a scale, at which a kernel may jump.
_SPACINGS = [1.87 * 0.7**power for power in range(26)]


@dataclass(frozen=True)
class Wave:
    """Coefficients on the points ``origin + cell @ steps``, for cells in a cube of this side.

    A cell's coefficient is the product of one entry of each of the ``factors``.
    """

    origin: Floats
    steps: Floats
    side: int
    frequencies: tuple[float, ...]
    by_distance: bool
    #: The values by squared distance, or by difference, and the value at all other differences.
    table: Floats
    far: float
    point: Callable[[list[float]], Any]
    tested_pairs: int

    @cached_property
    def factors(self) -> list[Floats]:
        return _factors(self.side, self.frequencies)

    def input(self, cell: Sequence[int]) -> Any:
        """The point of the domain at a cell."""
        return self.point((self.origin + np.array(cell) @ self.steps).tolist())

    def coefficient(self, cell: Sequence[int]) -> float:
        """The coefficient of a cell."""
        return float(math.prod(factor[i] for factor, i in zip(self.factors, cell, strict=True)))


class Cells(Sequence[Any]):
    """One item for each cell of a wave's lattice. It is made when asked for, as there are many."""

    def __init__(self, wave: Wave, item: Callable[[Sequence[int]], Any]) -> None:
        self._sides, self._item = (wave.side,) * len(wave.steps), item

    def __len__(self) -> int:
        return math.prod(self._sides)

    def __getitem__(self, index: Any) -> Any:
        places = range(len(self))[index]
        if isinstance(places, range):
            return [self[place] for place in places]
        return self._item(list(map(int, np.unravel_index(places, self._sides))))


def search_waves(
    shapes: list[Shape], judge: Judge, rng: Random, tried: Counter[str]
) -> Wave | None:
    """A confirmed wave, on the coarsest lattice that has one. ``tried`` counts the lattices."""
    with suppress(KernelError):  # A lattice reaches further, and lies closer, than any sample.
        for done, shape in enumerate(shapes):
            for lattice in _lattices(shape, shape.gauge.box.budget.left // (len(shapes) - done)):
                tried["lattices and waves"] += 1
                if wave := lattice.refutation(judge, rng):
                    return wave
    return None


def _lattices(shape: Shape, allowed: int) -> Iterator[_Lattice]:
    """Ever finer lattices. There is always enough of the budget left to make a table twice."""
    budget, tail = shape.gauge.box.budget, shape.tail()
    floor, longest = budget.left - allowed, min(_LONGEST_SIDE, _MOST_POINTS ** (1 / shape.rank))
    for done, spacing in enumerate(_SPACINGS):
        side = int(min(longest, shape.span / spacing + 1))
        steps = math.ceil(min(tail.start / spacing, shape.steps_across(side)))
        spare = min(budget.left - floor, budget.left - _FOR_TESTS)
        most = min(spare, (budget.left - _FOR_TESTS) / 2)
        if shape.cost(steps) > min(most, allowed if tail.start <= _COMPACT else allowed / 6):
            # Small lattices share the rest. They show a short-range part beside a long one.
            share = spare / (len(_SPACINGS) - done + 1)
            while side > 2 and shape.cost(steps := shape.steps_across(side)) > share:
                side = side * 9 // 10
        if side >= 4:
            yield _Lattice(shape, spacing, side, steps, tail)


def _factors(side: int, frequencies: Sequence[float]) -> list[Floats]:
    """A smooth window times a wave. The first is odd, so that the coefficients sum to zero."""
    cells = np.arange(side) - (side - 1) / 2
    window, (first, *others) = np.cos(np.pi * cells / (side + 1)) ** 2, frequencies
    odd = np.sign(cells) * np.sin(first * np.abs(cells))
    waves = [odd, *(np.cos(frequency * cells) for frequency in others)]
    return [np.rint(UNIT * window * wave) / UNIT for wave in waves]


def _correlation(factor: Floats) -> Floats:
    """The weight of each step along an axis, forward and backward, as a share of that of none."""
    products = np.correlate(factor, factor, "full")[len(factor) - 1 :]
    return np.concatenate([[1.0], 2 * products[1:] / products[0]])


class _Lattice:
    """One spacing, with the kernel's table for it."""

    def __init__(self, shape: Shape, spacing: float, side: int, steps: int, tail: Tail) -> None:
        self._shape, self._spacing, self._side, self._steps = shape, spacing, side, steps
        self._tail = tail
        self._tables = shape.table(spacing, steps, 0 * shape.gauge.room)
        self._table = self._tables.mean(axis=0)
        self._excess = np.nan_to_num(self._table - tail.far)

    def refutation(self, judge: Judge, rng: Random) -> Wave | None:
        """A wave whose form is negative beyond the noise, and beyond the table's own error."""
        side, noise = self._side, judge.noise(ACCURACY)
        frequencies, strength = self._best_wave(side, noise)
        if strength <= 1:
            return None
        # A smaller lattice is easier to check, and floats are more accurate on it.
        while side >= 8 and (half := self._best_wave(side // 2, noise))[1] > 100:
            side, frequencies = side // 2, half[0]
        error = 4 * self._error(side, rng)
        gauge, steps = self._shape.gauge, self._spacing * self._shape.basis
        some = [gauge.point(self._corner(4) + cell * steps[0]) for cell in range(4)]
        judge.probe(some, gauge.box.full(some).astype(np.float64), far=True)
        noise = judge.noise(ACCURACY)
        noise = Noise(noise.relative, noise.absolute + error, noise.cause)
        if judge.is_broken() or not self._strength(_factors(side, frequencies), noise) > 1:
            return None
        origin, by_distance = gauge.frame.corner + self._corner(side), self._shape.by_distance
        known = self._table, self._tail.far, gauge.frame.point, _TESTED_PAIRS
        return Wave(origin, steps, side, frequencies, by_distance, *known)

    def _corner(self, side: int) -> Floats:
        """Where the first cell must lie for all to be inside the frame."""
        return (side - 1) * self._spacing * (-self._shape.basis).clip(0).sum(axis=0)  # type: ignore[no-any-return]

    def _best_wave(self, side: int, noise: Noise) -> tuple[tuple[float, ...], float]:
        """The frequencies at which the spectrum is least, and the strength of that wave."""
        shape, size = self._shape, len(self._table)
        window = _correlation(_factors(side, (0.0, 0.0))[1])
        spectrum = self._excess
        if isinstance(shape, Radial):  # The wave runs along the first axis: sum over the others.
            across = shape.weights([window] * (shape.rank - 1), size)
            squares = np.arange(self._steps + 1) ** 2
            spectrum = np.array([across[: size - m] @ spectrum[m:] for m in squares])
        spectrum = spectrum[(slice(side),) * spectrum.ndim]
        length = len(spectrum)
        turn = length * (32 if spectrum.ndim == 1 else 6)
        for _ in range(spectrum.ndim):
            transformed = np.fft.rfft(spectrum * window[:length], turn).real
            spectrum = np.moveaxis(transformed, -1, 0)
        least = np.unravel_index(spectrum.argmin(), spectrum.shape)
        first, *others = (math.tau * int(index) / turn for index in least)
        # An odd wave needs room to turn once, and vanishes at the highest frequency.
        first = min(max(first, math.pi / side), math.pi - math.pi / side)
        frequencies = first, *others, *[0.0] * (shape.rank - spectrum.ndim)
        if spectrum.min() >= -ACCURACY * np.abs(self._excess).max():
            return frequencies, 0.0
        return frequencies, self._strength(_factors(side, frequencies), noise)

    def _strength(self, factors: list[Floats], noise: Noise) -> float:
        """Minus the form, over the most that the noise could add to it."""
        correlations, size = list(map(_correlation, factors)), len(self._table)
        form = np.sum(self._shape.weights(correlations, size) * self._excess)
        sizes = self._shape.weights(list(map(np.abs, correlations)), size)
        errors = noise.relative * np.abs(np.nan_to_num(self._table)) + noise.absolute
        return float(-form / np.sum(sizes * errors))

    def _error(self, side: int, rng: Random) -> float:
        """How far the table is from itself in another place, and from pairs of the lattice."""
        shape, gauge = self._shape, self._shape.gauge
        # A ridge that is too thin for random pairs to hit still crosses the edge of the table.
        edge = np.indices(self._table.shape).max(axis=0) == len(self._table) - 1
        is_cut = self._steps < shape.steps_across(side)
        if is_cut and np.abs(self._excess[edge]).max() > self._tail.gap:
            return math.inf
        spare = np.minimum(gauge.frame.room - gauge.room, 3 * np.abs(shape.basis).sum(axis=0))
        shift = spare * [rng.uniform(0.5, 1) for _ in spare]
        worst = np.nanmax(np.abs(shape.table(self._spacing, self._steps, shift) - self._tables))
        for number in range(_TESTED_PAIRS):
            # Half of the pairs are within the table's reach, and the rest at all distances.
            apart = side ** rng.random() if number % 2 else self._steps / math.sqrt(shape.rank)
            cell = np.array([rng.randrange(side) for _ in shape.basis])
            moves = [round(rng.uniform(-apart, apart)) for _ in cell]
            other = (cell + moves).clip(0, side - 1)
            start, end = self._corner(side) + self._spacing * np.array([cell, other]) @ shape.basis
            value = gauge.value(start, start if (cell == other).all() else end)
            place = shape.place((other - cell).tolist())
            if max(place[1:]) < len(self._table):
                worst = np.maximum(worst, abs(value - self._tables[place]))
            elif not self._tail.holds(self._spacing * np.abs(other - cell).max(), value):
                return math.inf
        return float(worst)
