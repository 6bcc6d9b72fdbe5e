"""Tactics that propose refutations: points, obstructions, and negative spectral values."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from psdverify.formulas.gram import (
    float_matrix,
    float_vector,
    is_symmetric,
    parameter_samples,
    precise_vector,
    sample_value,
)
from psdverify.formulas.layouts import is_radial, knots, lattices, length_scale, placed, point_sets
from psdverify.proof.derivation import Rule
from psdverify.proof.formulas.asymmetry import Asymmetry
from psdverify.proof.formulas.knot import Knot
from psdverify.proof.formulas.level import Level
from psdverify.proof.formulas.negative_coefficient import NegativeCoefficient
from psdverify.proof.formulas.negative_density import NegativeDensity
from psdverify.proof.formulas.negative_derivative import NegativeDerivative
from psdverify.proof.formulas.negative_form import NegativeForm
from psdverify.proof.formulas.negative_integral import NegativeIntegral
from psdverify.proof.formulas.origin import Origin
from psdverify.proof.formulas.subset import Subset
from psdverify.proof.formulas.tools.algebra import diff, is_zero, polynomial, switches, together
from psdverify.proof.formulas.tools.balls import ball, precision, rational
from psdverify.proof.formulas.tools.boxes import Span
from psdverify.proof.formulas.tools.pieces import pieces
from psdverify.proof.formulas.tools.points import Point, pair_keys
from psdverify.proof.formulas.tools.setting import R, Setting, T
from psdverify.proof.formulas.tools.signs import INFINITY, is_smooth, limit
from psdverify.proof.formulas.tools.transforms import density
from psdverify.terms.checks import spend
from psdverify.terms.formulas import Cuboid, Space, Sphere
from psdverify.terms.formulas.expr import ONE, ZERO

_DIMENSIONS = (1, 2, 3, 4, 5, 9, 17, 33, 129, 513, 4097)
_MAX_SYMBOLIC_KEYS = 60

Tactic = Callable[[Setting], Iterator[Rule]]


def _in_some_dimension(highest: int) -> Tactic:
    def tactic(at: Setting) -> Iterator[Rule]:
        if isinstance(at.domain, Space | Sphere) and at.domain.dimension is None:
            least = 1 + isinstance(at.domain, Sphere)
            yield from (Subset(one) for one in _DIMENSIONS if least <= one <= highest)

    return tactic


def _has_dimension(at: Setting) -> bool:
    return getattr(at.domain, "dimension", 1) is not None


def _form(points: Sequence[Point], vector: list[int]) -> Rule:
    kept = [(point, weight) for point, weight in zip(points, vector, strict=False) if weight]
    return NegativeForm(*map(tuple, zip(*kept, strict=True)))


def small_sets(at: Setting) -> Iterator[Rule]:
    if not _has_dimension(at):
        return
    is_family, precise = bool(at.term.parameters), []
    for points, is_precise in point_sets(at, is_small=is_family):
        if not points:
            continue
        keys, table = pair_keys(at, points)
        matrices = [float_matrix(at, keys, table, values) for values in parameter_samples(at)]
        if np.isfinite(matrices[0]).all() and not is_symmetric(matrices[0]):
            i, j = np.unravel_index(np.abs(matrices[0] - matrices[0].T).argmax(), matrices[0].shape)
            yield Asymmetry((points[i], points[j]))
        if is_family and len(keys) > _MAX_SYMBOLIC_KEYS:
            continue
        for matrix in matrices:
            vector = float_vector(at, matrix, shorten=not is_family)
            if vector and all(_is_negative(vector, one) for one in matrices):
                yield _form(points, vector)
        precise += [(points, keys, table)] * (is_precise and not is_family)
    for points, keys, table in precise:
        if vector := precise_vector(at, keys, table, {}):
            yield _form(points, vector)


def _is_negative(vector: list[int], matrix: NDArray[np.float64]) -> bool:
    return bool(np.array(vector) @ matrix[: len(vector), : len(vector)] @ np.array(vector) < 0)


def large_sets(at: Setting) -> Iterator[Rule]:
    if not (_has_dimension(at) and is_radial(at) and at.kernel.has(R)) or at.term.parameters:
        return
    for shape in lattices(at):
        keys, table = pair_keys(at, shape)
        places = np.array(table)
        for share in 16, 12, 8, 6, 24, 4, 32, 3, 2, 48, 1, 64:
            spacing = length_scale(at) * Fraction(share, 16)
            rows: Any = slice(None)
            if isinstance(at.domain, Cuboid):
                rows = [i for i, point in enumerate(shape) if placed(at, [point], spacing)] or [0]
            scaled = [(key[0] * spacing**2,) for key in keys]
            matrix = float_matrix(at, scaled, places[rows][:, rows], {})
            if vector := float_vector(at, matrix, shorten=True):
                yield _form(placed(at, shape, spacing), vector)


def obstructions(at: Setting) -> Iterator[Rule]:
    at.profile  # noqa: B018 - Raises unless it is a function of the distance.
    if _has_dimension(at):
        yield Origin()
    if _has_dimension(at) and isinstance(at.domain, Space | Sphere):
        yield from (Knot(knot.text) for knot in knots(at))
        if isinstance(at.domain, Sphere) and not is_smooth(
            at.kernel, T, at.box.where(T, Span(-ONE, ZERO, True))
        ):
            yield Knot("pi")


def known_density(at: Setting) -> Iterator[Rule]:
    if not (isinstance(at.domain, Space) and at.domain.dimension and is_radial(at)):
        return
    _, spectrum = density(at.kernel, at.domain.dimension, at.box)
    if at.term.parameters:
        yield from map(NegativeDensity, (Fraction(0), None))
    grid = [Fraction(n, 4) for n in range(1, 160)] + [
        Fraction(3, 2) ** n // 1 for n in range(10, 40)
    ]
    found = 0
    for frequency in (one / length_scale(at) for one in grid):
        with precision():
            point = {"w_": rational(frequency)}
            is_negative = all(
                ball(spectrum, values | point) < 0 for values in parameter_samples(at)
            )
        if is_negative and (found := found + 1) in (1, 3, 9, 27):
            yield NegativeDensity(frequency)
    yield from map(NegativeDensity, (Fraction(0), None))


def _nodes(at: Setting, end: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Points, and for each sample of the parameters the weighted values of the profile there."""
    profile, variable, _ = at.profile
    cuts = [0.0, *(one for knot in knots(at) if (one := sample_value(at, knot)) < end), end]
    abscissas, weights = np.polynomial.legendre.leggauss(12)
    # Panels crowd each cut, where the profile may be singular.
    shares = np.unique(
        [*np.linspace(0, 1, 65), *(s for n in range(4, 12) for s in (4.0**-n, 1 - 4.0**-n))]
    )
    edges = np.unique([a + (b - a) * shares for a, b in pairwise(cuts)])
    halves = np.diff(edges)[:, None] / 2
    points, weights = (
        (edges[:-1, None] + halves * (1 + abscissas)).ravel(),
        (halves * weights).ravel(),
    )
    with precision():
        heights = [
            [float(ball(profile, values | {variable.text: arb(point)})) for point in points]
            for values in parameter_samples(at)
        ]
    return points, np.nan_to_num(heights) * weights


def _clearest(
    integrals: NDArray[np.float64], sizes: NDArray[np.float64]
) -> Iterator[tuple[int, int]]:
    """The place of an integral that is negative for all samples, and the bits that it needs."""
    worst = integrals.max(axis=0)
    place = int(np.argmin(worst))
    if worst[place] < -1e-12 * sizes[place]:
        yield place, int(np.clip(14 + np.log2(max(sizes[place], 1) / -worst[place]), 12, 200))


def integrated_density(at: Setting) -> Iterator[Rule]:
    if not (isinstance(at.domain, Space) and at.domain.dimension and is_radial(at)):
        return
    level = limit(at.kernel, R, None, -1, at.box)
    if at.is_conditional or level.has(INFINITY) or sample_value(at, level) < 0:
        yield Level()
    if at.is_conditional:
        return
    from scipy.special import hyp0f1

    d, scale = at.domain.dimension, length_scale(at)
    is_compact = bool(knots(at)) and is_zero(pieces(*at.profile)[-1].formula)
    for reach in [2 * scale] if is_compact else [scale * n for n in (24, 96, 400)]:
        damping = Fraction(0) if is_compact else Fraction(40 + 2 * d) / reach**2
        points, heights = _nodes(
            at, sample_value(at, knots(at)[-1]) if is_compact else float(reach)
        )
        spend(200_000)
        grid = [Fraction(n, 2) / reach for n in range(600)]
        with np.errstate(all="ignore"):
            heights *= points ** (d - 1) * np.exp(-float(damping) * points**2)
            waves = np.nan_to_num(
                hyp0f1(d / 2, -(np.outer(points, np.array(grid, float)) ** 2) / 4)
            )
        for place, bits in _clearest(heights @ waves, np.full(600, np.abs(heights[0]).sum())):
            yield NegativeIntegral(grid[place], damping, reach, bits)


def coefficients(at: Setting) -> Iterator[Rule]:
    if not (isinstance(at.domain, Sphere) and at.domain.dimension):
        return
    d = at.domain.dimension
    powers = polynomial(at.kernel, T)
    if powers or at.term.parameters:
        yield from (NegativeCoefficient(n, 20) for n in range(len(powers or [ZERO])))
    if powers:
        return
    angles, heights = _nodes(at, np.pi)
    heights *= np.sin(angles) ** (d - 2)
    waves = [np.ones_like(angles), np.cos(angles)]
    for n in range(1, 60):  # Each polynomial is 1 at t = 1.
        waves.append(((2 * n + d - 2) * waves[1] * waves[n] - n * waves[n - 1]) / (n + d - 2))
    integrals = heights @ np.array(waves).T
    integrals[:, 0] *= not at.is_conditional
    for degree, bits in _clearest(integrals, np.abs(heights[0]) @ np.abs(waves).T):
        yield NegativeCoefficient(degree, bits + 2 * degree)


def derivatives(at: Setting) -> Iterator[Rule]:
    if _has_dimension(at) or switches(at.kernel):
        return
    on_sphere = isinstance(at.domain, Sphere)
    f, variable = (at.kernel, T) if on_sphere else at.profile[:2]
    scale = length_scale(at)
    places = [Fraction(0), Fraction(1, 2)] if on_sphere else [None, Fraction(0), scale, 4 * scale]
    for order in range(9):
        for place in places:
            nearby = 200 * scale if place is None else place + scale / 10**4
            if sample_value(at, f, **{variable.text: float(nearby)}) < 0:
                yield NegativeDerivative(order, place)
        f = together(diff(f, T) if on_sphere else -diff(f, R) / R)


OBSTRUCTING = (_in_some_dimension(1), obstructions)
POINTING = (_in_some_dimension(3), small_sets, large_sets)
_SPECTRAL = (obstructions, known_density, coefficients)
#: One dimension is named if it can be.
REFUTING = (_in_some_dimension(4097), *_SPECTRAL, integrated_density)
LAST = (derivatives,)
#: Those that can reach a threshold exactly come first.
FOR_RANGES = (_in_some_dimension(33), *_SPECTRAL, small_sets, integrated_density)
