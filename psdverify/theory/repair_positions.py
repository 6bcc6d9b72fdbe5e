"""Keeps the shift weights, and adds the least total weight to the positions.

C is linear in the position weights, so this is a semidefinite program. It is solved on stretches
around the failures only. That drops constraints, so an answer that is PSD as a whole is optimal.
"""

from __future__ import annotations

import math
from contextlib import suppress
from decimal import ROUND_CEILING
from fractions import Fraction
from itertools import accumulate

import numpy as np

from psdverify.linalg.band import Floats
from psdverify.linalg.barrier import banded_inverse, central_path
from psdverify.linalg.cholesky import ScaledBand, cholesky, slack
from psdverify.numbers import to_digits
from psdverify.theory.admissibility import decide_weights
from psdverify.theory.coefficients import CoefficientMatrix
from psdverify.theory.weights import Weights

MAX_STRETCH = 1500
_MAX_RANGE = 10**100
_SCALE_INSTEAD = 'use the method "nearest" or "scale"'


def raise_positions(weights: Weights, tolerance: float) -> Weights:
    """These weights with no position weight lowered, proved PSD."""
    if weights.length is None:
        raise ValueError(f"weights for every length have no positions to raise: {_SCALE_INSTEAD}")
    positions = [max(weight, Fraction(0)) for weight in weights.positions or ()]
    matrix = CoefficientMatrix(Weights(positions, weights.shifts))
    # Chains do not interact, so one that is all zeros stays so.
    for chain in matrix.chains() if matrix.offsets else ():
        raised = _raise_chain(chain.weights, tolerance)
        for position, weight in zip(chain.positions, raised, strict=True):
            positions[position - 1] = weight
    return Weights(positions, weights.shifts)


def _raise_chain(chain: Weights, tolerance: float) -> list[Fraction]:
    given, shifts = list(chain.positions or ()), chain.active_shifts

    def is_proved(positions: list[Fraction]) -> bool:
        return decide_weights(Weights(positions, shifts)).status == "psd"

    if is_proved(given):
        return given
    # Raising a leading zero never helps.
    start = next(index for index, weight in enumerate(given) if weight)
    if start:
        return given[:start] + _raise_chain(_cut(chain, range(start, len(given))), tolerance)
    digits = 2 - math.floor(math.log10(tolerance) + 1e-9)
    # Past a drop to 0 the best weights fall geometrically for ever; a floor ends that.
    floors = [weight / 10 ** (digits + 1) for weight in accumulate(given, max)]
    least = [
        max(w, to_digits(floor, 1, ROUND_CEILING)) for w, floor in zip(given, floors, strict=True)
    ]
    # Larger shift weights leave room for rounding the answer.
    strict = Weights(least, shifts).scaled(1 + Fraction(10) ** (1 - digits))
    failures, context = _failures(strict), 24 + 8 * max(shifts)
    while True:
        stretches = _stretches(failures, context, len(given))
        found = {part: _solve(_cut(strict, part), digits) for part in stretches}
        for snap in (10, 1, 0):
            raised = least.copy()
            for part, values in found.items():
                for index, value in zip(part, values, strict=True):
                    if value - least[index] > snap * floors[index] / 10:
                        raised[index] = to_digits(value, digits + 2, ROUND_CEILING)
            if is_proved(raised):
                return raised
        if stretches == [range(len(given))]:
            raise ValueError(f"no raised position weights could be proved PSD: {_SCALE_INSTEAD}")
        failures, context = failures or [0], 2 * context


def _cut(weights: Weights, part: range) -> Weights:
    """The weights of a stretch of positions, counted from 0."""
    shifts = {
        s: weight[part.start : part.stop - s] if isinstance(weight, tuple) else weight
        for s, weight in weights.active_shifts.items()
        if s < len(part)
    }
    return Weights(weights.stored_positions[part.start : part.stop], shifts)


def _failures(weights: Weights) -> list[int]:
    """Where Cholesky breaks down, if it starts afresh after each breakdown."""
    band = CoefficientMatrix(weights)
    storage, found = ScaledBand.of(band).storage, [-1]
    while (start := found[-1] + 1) < band.size:
        if (place := cholesky(storage[:, start:], -slack(band.width))[1]) is None:
            break
        found.append(start + place)
    return found[1:]


def _stretches(failures: list[int], context: int, length: int) -> list[range]:
    parts: list[range] = []
    for failure in failures:
        start, stop = max(failure - context, 0), min(failure + context, length)
        if parts and start <= parts[-1].stop:
            start = parts.pop().start
        parts.append(range(start, stop))
    if any(len(part) > MAX_STRETCH for part in parts):
        raise ValueError(
            f"more than {MAX_STRETCH} positions in a row would need adjusting, which is the limit: "
            f"{_SCALE_INSTEAD}"
        )
    return parts


def _solve(weights: Weights, digits: int) -> list[Fraction]:
    """The position weights of least sum that are at least these, and make their own C PSD."""
    least = weights.positions or ()
    unit, size = max(least), len(least)
    largest_shift = max(map(abs, weights.shift_values()), default=0)
    if unit > _MAX_RANGE * min(least) or largest_shift > _MAX_RANGE:
        raise ValueError(f"the weights span more than {_MAX_RANGE:.0e}: {_SCALE_INSTEAD}")
    bounds = np.array([float(weight / unit) for weight in least])
    barrier = _PositionBarrier(bounds, CoefficientMatrix(Weights(np.ones(size), weights.shifts)))
    start = barrier.inner_point()
    path = central_path(barrier, start, np.ones(size), np.zeros(size), float(start.max()))
    finest = 10.0 ** -min(digits + 3, 13)
    added = start
    # Where floats give out just before that, the last point is as near as they can come.
    with suppress(np.linalg.LinAlgError):
        for added, weight in path:
            if weight <= finest * max(float(added.max()), 1):
                break
    return [weight + Fraction(x) * unit for weight, x in zip(least, added.tolist(), strict=True)]


class _PositionBarrier:
    """−log det C(bounds + x) − Σ log xᵢ."""

    def __init__(self, bounds: Floats, flat: CoefficientMatrix) -> None:
        """``flat`` is C with every position weight 1."""
        from scipy.sparse import eye_array, triu

        self._bounds, matrix = bounds, flat.to_sparse()
        self._ratios = np.zeros((max(flat.offsets, default=0) + 1, flat.size))
        for offset in (0, *flat.offsets):
            self._ratios[offset, : flat.size - offset] = matrix.diagonal(offset)
        # C = WU + (WU)ᵀ, with W = diag(w).
        self._upper = (triu(matrix) - eye_array(flat.size) / 2).tocsr()

    def _factor(self, positions: Floats, room: float = 1.0) -> Floats | None:
        lower, failure = cholesky(self._ratios * positions, 0.0, room)
        return lower if failure is None else None

    def inner_point(self) -> Floats:
        """Weights that grow fast enough make any shift weights admissible."""
        places = np.linspace(-1, 0, len(self._bounds))
        for growth in (0, *np.geomspace(0.1, math.log(_MAX_RANGE), 60)):
            profile = np.exp(growth * places)
            if self._factor(profile, 1.001) is not None:
                added: Floats = 2 * (self._bounds / profile).max() * profile - self._bounds
                return added
        raise ValueError(
            f"the position weights would have to grow more than {_MAX_RANGE:.0e}-fold to carry "
            f"these shift weights: {_SCALE_INSTEAD}"
        )

    def value(self, point: Floats) -> float:
        if point.min() <= 0 or (lower := self._factor(self._bounds + point)) is None:
            return math.inf
        return -float(2 * np.log(lower[0]).sum() + np.log(point).sum())

    def derivatives(self, point: Floats) -> tuple[Floats, Floats]:
        inverse = banded_inverse(self._factor(self._bounds + point))
        once = self._upper @ inverse
        hessian = 2 * (inverse * (self._upper @ once.T) + once * once.T)
        hessian[np.diag_indices(len(point))] += point**-2
        return -2 * once.diagonal() - 1 / point, hessian
