"""Whole spaces and intervals. A search takes place in a window that suits the kernel's scale."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from operator import itemgetter
from random import Random
from typing import Any

import numpy as np

from psdverify.numbers import exact
from psdverify.search.domain import Distance, Domain, Frame, Request, Speed, Tactic
from psdverify.search.reals import Point, Vectors, read_dimension
from psdverify.search.spheres import Sphere

__all__ = ["Interval", "Space", "Sphere"]

_INFINITIES = {"oo", "inf", "infinity", "∞"}
#: The dimensions that are searched for a claim about all of them.
_DIMENSIONS = (1, 2, 3, 16)
_SCALES = [4.0**power for power in range(-26, 27)]
_SCALED_AXES = 8
_WINDOW = 16  # How many of the kernel's scales the window reaches from the origin.
_LATTICES = 1000  # How many windows a lattice may cross.

End = Fraction | float


class Space(Domain):
    """All vectors of ``dim`` real numbers. A ``dim`` of None stands for every dimension."""

    def __init__(self, dim: int | None) -> None:
        self.dim = None if dim is None else read_dimension(dim)

    def __repr__(self) -> str:
        return f"space({self.dim})"

    def draw(self, rng: Random) -> Point:
        return tuple(rng.uniform(-1, 1) for _ in range(self.dim or 3))

    def parts(self) -> list[Domain]:
        return [self] if self.dim else list(map(Space, _DIMENSIONS))

    def fitted(self, distance: Distance) -> Domain:
        return _window(distance, self.dim or 3, -math.inf, math.inf, tuple)


class Interval(Domain):
    """The numbers from ``low`` to ``high``. An end is a ``Fraction``, or ±``math.inf``."""

    def __init__(self, low: Any, high: Any) -> None:
        self.low, self.high = _read_end(low, "low"), _read_end(high, "high")
        if not self.low < self.high:
            raise ValueError(f"an interval needs low < high, not {low} and {high}")

    def __repr__(self) -> str:
        return f"interval({_spelled(self.low)}, {_spelled(self.high)})"

    def draw(self, rng: Random) -> float:
        return Vectors(1, *_about_origin(self.low, self.high, 1.0)).draw(rng)[0]

    def fitted(self, distance: Distance) -> Domain:
        if math.inf in (-self.low, self.high):
            return _Numbers(_window(distance, 1, self.low, self.high, itemgetter(0)))
        return _Numbers(Vectors(1, self.low, self.high))


def _read_end(end: Any, name: str) -> End:
    text = str(end).strip().lower().replace("−", "-")
    if text.lstrip("+-") in _INFINITIES:
        return -math.inf if text.startswith("-") else math.inf
    return exact(end, name)


def _spelled(end: End) -> str:
    text = str(end).replace("inf", "oo")
    return text if text.lstrip("-").isdigit() else repr(text)


def _about_origin(low: End, high: End, reach: float) -> tuple[End, End]:
    """The part of an interval that is within reach of its point nearest to zero."""
    origin = Fraction(min(max(0, low), high))
    radius = max(
        Fraction(reach), abs(origin) / 2**30
    )  # Floats must be able to tell its ends apart.
    return max(low, origin - radius), min(high, origin + radius)


class _Window(Vectors):
    """A box about the origin of an unbounded domain. Lattices may leave it upward."""

    def __init__(self, low: End, high: End, reaches: list[float]) -> None:
        lows, highs = zip(*(_about_origin(low, high, reach) for reach in reaches), strict=True)
        super().__init__(len(reaches), lows, highs)
        self._is_open_above = high == math.inf

    def draw(self, rng: Random) -> Point:
        """Points at each distance from the origin, down to the kernel's scale, are as likely."""
        shrink = _WINDOW ** -rng.random()
        return tuple(a.clip(a.origin + shrink * (a.draw(rng) - a.origin)) for a in self.axes)

    def frame(self) -> Frame:
        origins, widths = np.array([(axis.origin, axis.width) for axis in self.axes]).T
        room = _LATTICES * widths
        return Frame(origins + 1e-3 * widths - (0 if self._is_open_above else 1.01 * room), room)


def _window(
    distance: Distance, dim: int, low: End, high: End, point: Callable[[Any], Any]
) -> _Window:
    """The window that holds several of the kernel's scales, and in which it does not overflow."""
    origin, side = float(min(max(0, low), high)), 1 if high == math.inf else -1

    def across(axis: int | slice, scale: float) -> float:
        x, y = np.full((2, dim), origin)
        x[axis] += side * 0.37 * scale
        y[axis] += side * 1.37 * scale
        # An invalid kernel can make it negative, and its size still shows the scale.
        return abs(distance(point(x.tolist()), point(y.tolist())))

    axes: list[int | slice] = list(range(dim)) if dim <= _SCALED_AXES else [slice(None)]
    scales = [_scale([across(axis, scale) for scale in _SCALES]) for axis in axes]
    reaches = _WINDOW * np.broadcast_to(scales, dim)
    for _ in range(60):
        window = _Window(low, high, reaches.tolist())
        corner = point([axis.high if side > 0 else axis.low for axis in window.axes])
        opposite = point([axis.move(axis.low, 1e-3) for axis in window.axes])
        if not math.isnan(distance(corner, opposite)):
            return window
        reaches = reaches / 2
    return _Window(low, high, [1.0] * dim)


def _scale(distances: list[float]) -> float:
    """The scale halfway up the longest rise of these distances, or 1 if they never level off."""
    rises = np.diff(distances) > 0
    runs = [list(run) for rising, run in groupby(range(len(rises)), rises.__getitem__) if rising]
    if not runs:
        return 1.0
    run = max(runs, key=len)
    first, last = run[0], run[-1] + 1
    is_cut_off = last + 1 == len(distances) or math.isnan(distances[last + 1])
    if is_cut_off and distances[last] > 1.3 * distances[last - 1]:
        return 1.0
    halfway = (distances[first] + distances[last]) / 2
    return next(_SCALES[i] for i in range(first, last + 1) if distances[i] >= halfway)


class _Numbers(Domain):
    """A box of one dimension, whose points are plain floats."""

    continuous = movable = True

    def __init__(self, line: Vectors) -> None:
        self._line, self.slack = line, line.slack

    def draw(self, rng: Random) -> float:
        return self._line.draw(rng)[0]

    def moved(self, point: Any, step: float, speed: Speed) -> float:
        return self._line.moved((point,), step, speed)[0]

    def stretched(self, point: Any, share: float) -> float:
        return self._line.stretched((point,), share)[0]

    def simpler(self, points: list[Any]) -> Iterator[list[Any]]:
        return ([x for (x,) in some] for some in self._line.simpler([(x,) for x in points]))

    def frame(self) -> Frame:
        return replace(self._line.frame(), point=itemgetter(0))

    def tactics(self) -> dict[str, Tactic]:
        return {name: _on_numbers(tactic) for name, tactic in self._line.tactics().items()}


def _on_numbers(tactic: Tactic) -> Tactic:
    def run(request: Request) -> Iterator[float]:
        def similarity(x: Point, others: Any) -> list[float]:
            return request.similarity(x[0], [y for (y,) in others])

        return (x for (x,) in tactic(replace(request, similarity=similarity)))

    return run
