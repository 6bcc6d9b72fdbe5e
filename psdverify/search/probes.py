"""Measures a kernel's noise by moving its inputs.

A formula is continuous almost everywhere, and its rounded values are a staircase. Following the
largest second difference along a path, down to the last bit, ends at the height of one stair: a
slope, a curve or a kink leaves nothing.

Far from the origin, cancellation makes stairs that are as high as the edge of a support. They are
told apart by stretching both inputs by one factor: that rounds everything afresh, and leaves the
distance between them almost as it was.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise, product
from random import Random
from typing import Any

from psdverify.search.blackbox import BlackBox, KernelError
from psdverify.search.digits import COARSEST
from psdverify.search.domain import Domain

#: Lengths of paths, as shares of the domain's width. Along the first, any stair is noise.
_PATHS = (1e-6, 1e-3, 0.05, 1.0)
_SHORTEST = 1e-15
_STOPS = 24
_SHORT_STRETCH = 2e-6  # Some twenty steps of single precision.

Path = Callable[[Any, float], Any]
Curve = Callable[[float], float]


def random_path(domain: Domain, rng: Random) -> Path:
    """Moves points by a given step. Equal numbers move alike, so ties between them last."""
    speeds: dict[float, float] = defaultdict(lambda: rng.uniform(-1, 1))
    return lambda point, step: domain.moved(point, step, speeds.__getitem__)


class Prober:
    """Keeps the highest stair met, as a share of √(k(x, x) k(y, y)) + ``typical``."""

    def __init__(self, box: BlackBox, domain: Domain, typical: float, median: float) -> None:
        self._box, self._domain, self._typical, self._median = box, domain, typical, median
        self.level = 0.0
        #: Whether there were stairs so high that they were taken for part of the formula.
        self.coarse = False

    def stretch(self, pairs: Sequence[tuple[Any, Any]], known: float, rng: Random) -> None:
        """Look for stairs above ``known`` as these pairs are stretched. Any height is noise."""
        slack = self._domain.slack
        for (x, y), length in product(pairs, sorted({slack, min(slack, _SHORT_STRETCH)})):
            if self._domain.stretched(x, length) is not x:
                shares = sorted(rng.uniform(0, length) for _ in range(_STOPS))
                with suppress(KernelError):
                    self._stretch(x, y, known, shares)

    def probe(self, pairs: Sequence[tuple[Any, Any]], known: float, rng: Random, far: bool) -> None:
        """Look for stairs above ``known`` on paths from these pairs; on long ones if ``far``."""
        for x, y in pairs:
            for length in _PATHS if far else _PATHS[:1]:
                with suppress(KernelError):  # Moved data may be outside what the kernel accepts.
                    self._probe(x, y, length, known, random_path(self._domain, rng))

    def _along(self, x: Any, y: Any, path: Path) -> tuple[Curve, Curve]:
        """k(x, y) and √|k(x, x) k(y, y)| as functions of the step."""

        def value(step: float) -> float:
            moved = path(x, step)
            return self._box.value(moved, moved if x is y else path(y, step))

        def scale(step: float) -> float:
            ends = path(x, step), path(y, step)
            return math.prod(math.sqrt(abs(self._box.value(end, end))) for end in ends)

        return value, scale

    def _stretch(self, x: Any, y: Any, known: float, shares: list[float]) -> None:
        value, scale = self._along(x, y, self._domain.stretched)
        stops = [(share, value(share)) for share in shares]
        changes = sorted((abs(left - right), a, b) for (a, left), (b, right) in pairwise(stops))
        size, height = scale(0) + self._typical, math.inf
        for _, a, b in changes[-3:]:
            height = min(height, _stair(value, a, b, max(known, 1.5 * self.level) * size)[0])
            if not (height and size):
                return
        self.level = max(self.level, height / size)

    def _probe(self, x: Any, y: Any, length: float, known: float, path: Path) -> None:
        value, scale = self._along(x, y, path)
        known = max(known, 1.5 * self.level)
        negligible = known * (scale(0) + self._typical)
        # A path may cross the edge of a kernel's support twice. Noise has a third stair.
        stretches = [(0.0, length)]
        stairs: list[tuple[float, float]] = []
        found: list[tuple[float, float, float, float]] = []
        while len(stairs) < 3:
            found += [(*_stair(value, a, b, negligible), a, b) for a, b in stretches if a < b]
            if not found or not (highest := max(found))[0]:
                return
            found.remove(highest)
            height, place, start, stop = highest
            stairs.append((height, place))
            stretches = [(start, place - 1e-9 * length), (place + 1e-9 * length, stop)]
        height, place = min(stairs)
        size = scale(place)
        if length == _PATHS[0] or height <= COARSEST * max(size, self._median):
            self.level = max(self.level, height / (size + self._typical))
        else:
            self.coarse = True


def _stair(value: Curve, start: float, stop: float, negligible: float) -> tuple[float, float]:
    """The height and the place of a jump between two steps; height 0 if all is smooth."""
    half = (stop - start) / 2
    left, middle, right = value(start), value(start + half), value(stop)
    while True:
        half /= 2
        five = left, value(start + half), middle, value(start + 3 * half), right
        bends = [abs(five[i] - 2 * five[i + 1] + five[i + 2]) for i in range(3)]
        height = max(bends)
        first = bends.index(height)
        start, (left, middle, right) = start + first * half, five[first : first + 3]
        if height <= negligible:
            return 0.0, start
        if half < _SHORTEST:
            return height, start
