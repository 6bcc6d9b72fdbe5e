"""Measures a kernel's noise by moving its inputs.

A formula is continuous almost everywhere, and its rounded values are a staircase. Following the
largest second difference along a path, down to the last bit, ends at the height of one stair: a
slope, a curve or a kink leaves nothing. A path may cross the edge of a kernel's support twice, so
it takes three stairs to show noise.

Far from the origin, cancellation makes stairs that are as high as the edge of a support. They are
told apart by stretching both inputs by one factor: that rounds everything afresh, and leaves the
distance between them almost as it was.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from random import Random
from typing import Any

from psdverify.search.blackbox import BlackBox, KernelError
from psdverify.search.digits import COARSEST, DOUBLE
from psdverify.search.domain import Domain

#: Lengths of moves, as shares of the domain's width. Along the short ones, any stair is noise.
_SHORT, _LONG = (1e-6, 1e-3), (0.05, 1.0)
_SHORT_STRETCH = 2e-6  # Some twenty steps of single precision.
_SHORTEST = 1e-15
#: A path is cut at so many random stops, and its steepest parts are searched for a stair each.
#: A few of those may be steep without one.
_STOPS, _SMOOTH = 24, 2

Path = Callable[[Any, float], Any]
Curve = Callable[[float], float]


def random_path(domain: Domain, rng: Random) -> Path:
    """Moves points by a given step. Equal numbers move alike, so ties between them last."""
    speeds: dict[float, float] = defaultdict(lambda: rng.uniform(-1, 1))
    return lambda point, step: domain.moved(point, step, speeds.__getitem__)


class Prober:
    """Keeps the highest stair met, as a share of √(k(x, x) k(y, y)) + ``typical``."""

    def __init__(self, box: BlackBox, domain: Domain, typical: float, rng: Random) -> None:
        self._box, self._domain, self._typical, self._rng = box, domain, typical, rng
        self.level = 0.0
        #: Whether the values changed with the shortest move, so that stairs could show.
        self.followed = False
        #: Whether there were stairs so high that they were taken for part of the formula.
        self.coarse = False

    def probe(self, x: Any, y: Any, far: bool) -> None:
        """Look for stairs on paths from this pair; on long ones too if ``far``."""
        domain = self._domain
        if domain.stretched(x, domain.slack) is not x:
            for length in sorted({domain.slack, min(domain.slack, _SHORT_STRETCH)}):
                self.level = max(self.level, self._height(x, y, domain.stretched, length))
        for length in (*_SHORT, *(_LONG if far else ())) if domain.movable else ():
            height = self._height(x, y, random_path(domain, self._rng), length)
            if length in _LONG and 2 * height > COARSEST:  # A height is a share of two values.
                self.coarse = True
            else:
                self.level = max(self.level, height)

    def _height(self, x: Any, y: Any, path: Path, length: float) -> float:
        """The least of three stairs along the path, or 0 if they are no higher than is known."""

        def value(step: float) -> float:
            moved = path(x, step)
            return float(self._box.row(moved, [moved if x is y else path(y, step)])[0])

        def size(step: float) -> float:
            own = (self._box.value(end, end) for end in (path(x, step), path(y, step)))
            return self._typical + math.prod(math.sqrt(abs(number)) for number in own)

        with suppress(KernelError, ZeroDivisionError):  # The kernel may refuse moved data.
            steps = sorted(self._rng.uniform(0, length) for _ in range(_STOPS))
            stops = pairwise((step, value(step)) for step in steps)
            changes = sorted((abs(left - right), a, b) for (a, left), (b, right) in stops)
            self.followed |= length == _SHORT[0] and changes[-3][0] > 0
            heights: list[float] = []
            known = max(DOUBLE / 4, 1.5 * self.level)
            for tried, (_, start, stop) in enumerate(reversed(changes)):
                if tried - len(heights) > _SMOOTH:
                    break
                scale = size(start)
                if height := _stair(value, start, stop, known * scale):
                    heights.append(height / scale)
                if len(heights) == 3:
                    return min(heights)
        return 0.0


def _stair(value: Curve, start: float, stop: float, negligible: float) -> float:
    """The height of a jump between two steps, or 0 if all is smooth."""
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
            return 0.0
        if half < _SHORTEST:
            return height
