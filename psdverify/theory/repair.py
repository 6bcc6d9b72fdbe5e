"""Moves weights that are not PSD to the nearest that are."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from decimal import ROUND_FLOOR, ROUND_HALF_EVEN
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from psdverify.linalg.band import Floats, split_number
from psdverify.numbers import exact, to_digits
from psdverify.runtime import one_blas_thread
from psdverify.terms.numerals import show_number
from psdverify.theory.admissibility import decide_weights
from psdverify.theory.margins import margin
from psdverify.theory.repair_by_position import projections_by_position
from psdverify.theory.repair_positions import raise_positions
from psdverify.theory.spectrahedron import body_of, classify
from psdverify.theory.weights import Weights, require_weights

Method = Literal["nearest", "scale", "positions"]
Shifts = dict[int, Any]

MAX_PROJECTED_SHIFTS = 200
_FINEST_TOLERANCE = Fraction(1, 10**9)
_MAX_DIGITS = 17


def repair(weights: Weights, method: Method = "nearest", *, tolerance: Any = 1e-6) -> Weights:
    """Weights near these that are proved PSD, in short decimals. PSD weights come back unchanged.

    ``"nearest"`` projects the listed shift weights onto the admissible set, to within ``tolerance``
    of the least Euclidean distance. ``"scale"`` keeps their proportions. ``"positions"`` keeps the
    shift weights, and adds the least total weight to the positions. In a shift's list of
    weights by position, a 0 stays 0.
    """
    require_weights(weights).require_numbers()
    if method not in ("nearest", "scale", "positions"):
        raise ValueError(f'method must be "nearest", "scale" or "positions", not {method!r:.40}')
    if not _FINEST_TOLERANCE * 0.99 <= (allowed := exact(tolerance, "tolerance")) <= 0.1:
        raise ValueError(f"tolerance must lie between 1e-9 and 0.1, not {tolerance}")
    if _is_proved(weights):
        return weights
    # NumPy's and SciPy's BLAS threads would fight each other over these many small products.
    with one_blas_thread():
        if method == "positions":
            return raise_positions(weights, float(allowed))
        return _move_shifts(weights, method, allowed)


def _move_shifts(weights: Weights, method: Method, allowed: Fraction) -> Weights:
    if (position := weights.first_negative_position()) is not None:
        raise ValueError(
            f"the weight at position {position} is negative, so no shift weights are PSD: "
            'use the method "positions"'
        )
    nearest = projections_by_position if weights.by_position else _projections
    for shifts in (nearest if method == "nearest" else _rescalings)(weights, allowed):
        if _is_proved(repaired := weights.with_shifts(weights.shifts | shifts)):
            return repaired
    raise ValueError(f"no weights within {show_number(allowed)} can be proved PSD: raise tolerance")


def norm(numbers: Any) -> Fraction:
    """The Euclidean norm of fractions of any magnitude, to the precision of a float."""
    largest = max(map(abs, numbers), default=0) or Fraction(1)
    return Fraction(largest) * Fraction(math.hypot(*(number / largest for number in numbers)))


def _is_proved(weights: Weights) -> bool:
    return decide_weights(weights).status == "psd"


def _allowance(tolerance: Fraction, size: Fraction) -> Fraction:
    """The tolerance for an answer of this size: relative where absolute would be senseless."""
    return max(min(tolerance, tolerance * 10 * size), size * _FINEST_TOLERANCE)


def _rescalings(weights: Weights, tolerance: Fraction) -> Iterator[Shifts]:
    """Multiples of the shift weights near the margin, the shortest first."""
    bracket, active = margin(weights), weights.with_shifts(weights.active_shifts)
    lower, upper = Fraction(bracket.lower), min(Fraction(bracket.upper), Fraction(1))
    if upper == 0:
        yield active.scaled(0).shifts
        return
    size = norm(active.shift_values())
    least = lower - _allowance(tolerance, size * lower) / size
    for digits in range(1, _MAX_DIGITS):
        for rounding in (ROUND_HALF_EVEN, ROUND_FLOOR):
            if least <= (factor := to_digits(lower, digits, rounding)) <= upper:
                yield active.map_shifts(_as_typed).scaled(factor).shifts


def _as_typed(number: Fraction) -> Fraction:
    """The short decimal that a float stands for; any other number as it is."""
    is_float = abs(number) < 1e300 and float(number) == number
    return Fraction(repr(float(number))) if is_float else number


def _projections(weights: Weights, tolerance: Fraction) -> Iterator[Shifts]:
    """Roundings of the projection that are within the tolerance, the shortest first."""
    moving, pinned = classify(weights, weights.shifts)
    zeros = dict.fromkeys(pinned, Fraction(0))
    if any(weights.shifts[s] for s in pinned):
        yield zeros
    goal = [weights.shifts[s] for s in moving]
    if not any(goal):
        return
    if len(moving) > MAX_PROJECTED_SHIFTS:
        raise ValueError(
            f"the nearest point is limited to {MAX_PROJECTED_SHIFTS} shifts, and there are "
            f'{len(moving)}: use the method "scale"'
        )
    best, inside, sizes, allowance = _project(weights, moving, tolerance)
    least = [x - a for x, a in zip(best, goal, strict=True)]

    def excess(point: list[Fraction]) -> Fraction:
        moves = [x - a for x, a in zip(point, goal, strict=True)]
        # As a difference of squares, which is exact however far away the goal is.
        squares = Fraction(sum(m * m for m in moves) - sum(m * m for m in least))
        return squares / (norm(moves) + norm(least) or 1)

    decades = [Fraction(10) ** math.floor(split_number(size)[1] * math.log10(2)) for size in sizes]
    for digits in range(_MAX_DIGITS):
        steps = [decade / 10**digits for decade in decades]
        for point in _roundings(best, inside, steps, Fraction(1, 10**digits)):
            if excess(point) <= allowance * 3 / 4:
                yield zeros | dict(zip(moving, point, strict=True))


def _roundings(
    best: list[Fraction], inside: Fraction, steps: list[Fraction], grain: Fraction
) -> Iterator[list[Fraction]]:
    """Points of the grid near ``best``, pulled ever further towards the origin."""
    seen = []
    for factor in (
        Fraction(1),
        *(inside * (1 - grain * pull / 2) for pull in (1, 2, 3, 5, 8, 16, 40)),
    ):
        point = [round(x * factor / step) * step for x, step in zip(best, steps, strict=True)]
        if factor >= 0 and point not in seen:
            seen.append(point)
            yield point


def _project(
    weights: Weights, moving: list[int], tolerance: Fraction
) -> tuple[list[Fraction], Fraction, list[Fraction], Fraction]:
    """A point within a quarter of the allowance of the least distance, or nearer still.

    Also a factor that brings it inside, the scale of each weight, and that allowance.
    """
    goal = [weights.shifts[s] for s in moving]
    if len(moving) == 1:
        end = Fraction(margin(weights.with_shifts({moving[0]: 1})).lower)
        size = min(end, abs(goal[0]))
        return [size if goal[0] > 0 else -size], Fraction(1), [size], _allowance(tolerance, size)
    body, far = body_of(weights, moving), norm(goal)
    # The projection is no longer than the goal, however far the body reaches.
    sizes = [min(unit, far) for unit in body.units]
    reach = max(sizes)
    allowance = _allowance(tolerance, reach)

    def floats(term: Callable[[Fraction, Fraction], Fraction], others: list[Fraction]) -> Floats:
        return np.array([float(term(s, other)) for s, other in zip(sizes, others, strict=True)])

    # With w̄ₛ = sizes[s]·zₛ, the objective is half the squared distance, over far·reach.
    linear = floats(lambda size, a: -a * size / (far * reach), goal)
    quadratic = floats(lambda size, _: size * size / (far * reach), goal)
    shares, unit_goal = floats(lambda size, _: size / far, goal), floats(lambda _, a: a / far, goal)
    relative, floor = float(allowance / reach), float(allowance / far)

    def allowed_gap(point: Floats) -> float:
        return relative / 8 * max(float(np.linalg.norm(shares * point - unit_goal)), floor / 4)

    mapping = np.diag(floats(lambda size, unit: size / unit, body.units))
    point, inside = body.minimise(mapping, linear, quadratic, allowed_gap, relative / 8)
    best = [Fraction(z) * size for z, size in zip(point.tolist(), sizes, strict=True)]
    return best, Fraction(inside), sizes, allowance
