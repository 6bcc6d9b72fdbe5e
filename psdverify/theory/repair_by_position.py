"""The nearest PSD shift weights, where shifts have a weight for each position.

Each weight is a variable of one semidefinite program, which an interior-point method solves.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from psdverify.linalg.band import Floats, Integers
from psdverify.linalg.barrier import banded_inverse, central_path
from psdverify.linalg.cholesky import cholesky
from psdverify.theory.weight_lists import ByPosition
from psdverify.theory.weights import Weights

MAX_ENTRIES = 5_000
_MAX_RANGE = 10**50
_FINEST_WEIGHT = 1e-14
_RESOLUTION = 1e-12
_USE_SCALE = 'use the method "scale"'


def projections_by_position(weights: Weights, tolerance: Fraction) -> Iterator[dict[int, Any]]:
    """Roundings of the projection that are within the tolerance, the shortest first."""
    given = weights.shift_values()
    owners, starts, ends, pinned = _entries(weights)
    values = [Fraction(0) if place in pinned else value for place, value in enumerate(given)]
    if pinned:
        yield _regrouped(weights, values)
    if len(owners) == 0:
        return
    if len(owners) > MAX_ENTRIES:
        raise ValueError(
            f"with weights by position, the nearest point is limited to {MAX_ENTRIES} entries "
            f"above the diagonal of C, and there are {len(owners)}: {_USE_SCALE}"
        )
    moving, variables = np.unique(owners, return_inverse=True)
    positions = weights.positions or ()
    falls = [positions[i] / positions[j] for i, j in zip(starts, ends, strict=True)]
    if max(*falls, 1 / min(falls), *(abs(given[k]) for k in moving)) > _MAX_RANGE:
        raise ValueError(f"the weights span more than {_MAX_RANGE:.0e}: {_USE_SCALE}")
    goal = np.array([float(given[place]) for place in moving])
    barrier = _EntryBarrier(variables, starts, ends, np.sqrt(np.array(falls, dtype=np.float64)))
    allowance = float(tolerance) * min(1, 10 * math.hypot(*goal))
    try:
        best = _project(barrier, goal, allowance)
    except np.linalg.LinAlgError:
        raise ValueError(f"these weights are too uneven for floats: {_USE_SCALE}") from None
    least = math.hypot(*(best - goal))
    for point in _roundings(best, goal):
        if math.hypot(*(point - goal)) <= least * (1 + _RESOLUTION) + allowance / 2:
            for place, value, old in zip(moving, point.tolist(), goal, strict=True):
                values[place] = given[place] if value == old else Fraction(repr(value))
            yield _regrouped(weights, values)


def _roundings(best: Floats, goal: Floats) -> Iterator[Floats]:
    """Ever finer. A weight that has no need to move stays as it was given."""
    for digits in range(1, 15):
        stays = np.abs(best - goal) < 10.0**-digits
        for pull in (0, 1, 4):
            yield np.where(stays, goal, np.round(best * (1 - pull * 10.0**-digits), digits))
    # Weights of very different sizes share no number of decimal places.
    yield best * (1 - _RESOLUTION)


def _entries(weights: Weights) -> tuple[Integers, Integers, Integers, set[int]]:
    """For each entry of C that can move: its weight's place in ``shift_values``, row and column.

    Also the places of the weights that must be 0, since they reach a position of weight 0.
    """
    is_live = np.asarray(weights.stored_positions) != 0
    found, pinned, place = [np.empty((3, 0), dtype=np.int64)], set(), 0
    for shift, weight in weights.shifts.items():
        starts = np.flatnonzero(is_live[:-shift])
        if isinstance(weight, ByPosition):
            starts = starts[weight.split[0][starts] != 0]
            owners, place = place + starts, place + len(weight)
        else:
            owners, place = np.full(len(starts), place), place + 1
        stuck = owners[~is_live[starts + shift]]
        pinned |= set(stuck.tolist())
        found.append(np.array([owners, starts, starts + shift])[:, ~np.isin(owners, stuck)])
    owners, starts, ends = np.hstack(found)
    return owners, starts, ends, pinned


def _regrouped(weights: Weights, values: list[Fraction]) -> dict[int, Any]:
    remaining = iter(values)
    return weights.map_shifts(lambda _: next(remaining)).shifts


def _project(barrier: _EntryBarrier, goal: Floats, allowance: float) -> Floats:
    """A point inside, whose distance is within a quarter of the allowance of the least."""
    size = math.hypot(*goal)
    quadratic = np.full(len(goal), 1 / size)
    for point, weight in central_path(barrier, 0 * goal, -goal / size, quadratic, 1 / barrier.size):
        # The objective is distance²/(2·size), and is within weight × barrier.size of its least.
        distance = max(math.hypot(*(point - goal)), allowance)
        if weight * barrier.size * size <= allowance * distance / 8 or weight < _FINEST_WEIGHT:
            break
    return point


class _EntryBarrier:
    """−log det of C scaled to a unit diagonal, where an entry is a slope times a variable."""

    def __init__(
        self, variables: Integers, starts: Integers, ends: Integers, slopes: Floats
    ) -> None:
        from scipy.sparse import csr_array

        used, places = np.unique(np.concatenate([starts, ends]), return_inverse=True)
        self.size = len(used)
        self._starts, self._ends = np.split(places, 2)
        self._to_entries = csr_array((slopes, (np.arange(len(slopes)), variables)))

    def _factor(self, point: Floats) -> Floats | None:
        offsets = self._ends - self._starts
        storage = np.zeros((offsets.max() + 1, self.size))
        storage[0] = 1
        storage[offsets, self._starts] = self._to_entries @ point
        lower, failure = cholesky(storage, 0.0)
        return lower if failure is None else None

    def value(self, point: Floats) -> float:
        lower = self._factor(point)
        return math.inf if lower is None else -2 * float(np.log(lower[0]).sum())

    def derivatives(self, point: Floats) -> tuple[Floats, Floats]:
        inverse = banded_inverse(self._factor(point))
        starts, ends, gather = self._starts, self._ends, self._to_entries.T
        of_starts, of_ends = inverse[starts], inverse[ends]
        hessian = of_starts.take(starts, axis=1) * of_ends.take(ends, axis=1)
        hessian += of_starts.take(ends, axis=1) * of_ends.take(starts, axis=1)
        return -2 * gather @ inverse[starts, ends], 2 * gather @ (gather @ hessian).T
