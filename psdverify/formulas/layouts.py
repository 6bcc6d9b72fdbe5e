"""Sets of rational points on which a kernel that is not PSD tends to show it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
from flint import arb

from psdverify.proof.formulas.tools.balls import ball, precision
from psdverify.proof.formulas.tools.boxes import Box, bounds
from psdverify.proof.formulas.tools.memory import remembered
from psdverify.proof.formulas.tools.pieces import pieces
from psdverify.proof.formulas.tools.points import Point, contains
from psdverify.proof.formulas.tools.setting import R, Setting, X, size
from psdverify.terms.checks import ProofError, spend
from psdverify.terms.formulas import Cuboid, Line, Space, Sphere
from psdverify.terms.formulas.expr import Expr

_FEW, _MANY = 7, 20


def is_radial(at: Setting) -> bool:
    return isinstance(at.domain, Space | Cuboid) and set(at.variables(at.kernel)) <= {R}


def knots(at: Setting) -> list[Expr]:
    """The distances at which a function of the distance changes its branch."""
    try:
        return [piece.span.low for piece in pieces(*at.profile)[1:] if piece.span.low]
    except ProofError:
        return []


@remembered
def length_scale(at: Setting) -> Fraction:
    """About the distance over which a function of the distance changes."""
    if not is_radial(at):
        return Fraction(1)
    with precision():
        values = next(at.parameters.samples(), {})
        if ends := [ball(knot, values) for knot in knots(at)]:
            return Fraction(f"{float(ends[-1]):.3g}")
        heights = [float(ball(at.kernel, values | {"r": arb(2) ** n})) for n in range(-24, 25, 2)]
    changes = np.nan_to_num(np.abs(np.array(heights) - heights[0]), posinf=1e300)
    if changes[-1] > 1.5 * changes[:-4].max():  # It grows for ever.
        return Fraction(1)
    return Fraction(4) ** (int(np.argmax(changes >= changes.max() / 3)) - 12)


def screening_sets(at: Setting) -> Iterator[list[Point]]:
    if isinstance(at.domain, Line):
        yield next(_on_line(at, _FEW))
    elif isinstance(at.domain, Sphere):
        yield _padded(_arc(_FEW + 1, 1), at.domain.dimension or 2)
    elif is_radial(at):
        for spacing in Fraction(1, 8), Fraction(5, 8):
            yield placed(at, _lattice(1, 12), spacing * length_scale(at))
    else:
        yield _scattered(at, _FEW + 2, Fraction(1))


def point_sets(at: Setting, is_small: bool) -> Iterator[tuple[list[Point], bool]]:
    """Each set, and whether it is worth a search at high precision."""
    if isinstance(at.domain, Line):
        for count in (2, 3, 6) if is_small else (6, _MANY):
            yield from ((points, not is_small or count > 2) for points in _on_line(at, count))
    elif isinstance(at.domain, Sphere):
        yield from _on_sphere(at.domain.dimension or 2, is_small)
    else:
        spacings = [length_scale(at) * Fraction(2) ** n for n in (-1, 0, -2, 1, -3, -4, 2, -6, -9)]
        for spacing in spacings:
            yield placed(at, _lattice(1, 6 if is_small else _MANY + 4), spacing), True
        if not is_radial(at):
            for scale in Fraction(1), Fraction(4), Fraction(1, 4):
                yield _scattered(at, 4 if is_small else 2 * _MANY, scale), not is_small


def lattices(at: Setting) -> Iterator[list[Point]]:
    """Larger shapes with integer coordinates, for a function of the distance."""
    dimension = size(at.domain)
    if 1 < dimension <= 100:
        yield [tuple(Fraction(i == j) for j in range(dimension)) for i in range(dimension)]
    yield from (_lattice(n, count) for n, count in ((1, 100), (2, 121), (3, 123)) if n <= dimension)


def placed(at: Setting, shape: list[Point], spacing: Fraction) -> list[Point]:
    """The points of a shape that the domain holds, once it is scaled and moved there."""
    dimension = getattr(at.domain, "dimension", None) or len(shape[0])
    points = [tuple(spacing * x for x in point) for point in _padded(shape, dimension)]
    if isinstance(at.domain, Cuboid):
        sides = at.domain.bounds
        longest = sorted(range(dimension), key=lambda axis: sides[axis][0] - sides[axis][1])
        points = [
            tuple(
                (sides[i][0] + sides[i][1]) / 2 + point[longest.index(i)] for i in range(dimension)
            )
            for point in points
        ]
    return [point for point in points if contains(at, point)]


def _padded(points: list[Point], dimension: int) -> list[Point]:
    spend(len(points) * dimension)
    return [point + (Fraction(0),) * (dimension - len(point)) for point in points]


def _lattice(dimension: int, count: int) -> list[Point]:
    """The integer points nearest to the origin, nearest first."""
    reach = math.ceil(count ** (1 / dimension) * 0.7)
    grid = product(range(-reach, reach + 1), repeat=dimension)
    return [
        tuple(map(Fraction, one))
        for one in sorted(grid, key=lambda p: sum(x * x for x in p))[:count]
    ]


def _scattered(at: Setting, count: int, scale: Fraction) -> list[Point]:
    random = Random(count)
    dimension = getattr(at.domain, "dimension", None) or 3
    spend(10 * count * dimension)
    sides = getattr(at.domain, "bounds", [(-2 * scale, 2 * scale)] * dimension)
    points = [
        tuple(low + (high - low) * Fraction(random.randrange(33), 32) for low, high in sides)
        for _ in range(count)
    ]
    return [point for point in points if contains(at, point)]


def _on_line(at: Setting, count: int) -> Iterator[list[Point]]:
    """Even grids on the whole interval and on windows of it, and grids that crowd an end."""
    low, high = (
        Fraction(bounds(end, Box())[0]) if isinstance(end, Expr) else None for end in at.box[X][:2]
    )
    even = [Fraction(i, count - 1) for i in range(count)]
    crowded = [Fraction(1, 2**i) for i in range(count)]
    if low is not None and high is not None:
        width = high - low
        windows = [
            (low, width),
            (high, -width / 16),
            (low, width / 16),
            (low + width / 2, width / 256),
        ]
    elif low is None and high is None:
        unit = Fraction(1)
        windows = [
            (-2 * unit, 5 * unit),
            (-unit / 2, unit),
            (-10 * unit, 20 * unit),
            (unit, unit / 16),
            (-unit, unit / 16),
            (-100 * unit, 200 * unit),
        ]
    else:
        start, way = (low, Fraction(1)) if low is not None else (high or Fraction(), Fraction(-1))
        windows = [
            (start, 3 * way),
            (start, way / 4),
            (start, 24 * way),
            (start + way, way / 64),
            (start, 400 * way),
        ]
    grids = [(start, width, even) for start, width in windows]
    grids.insert(1, (*windows[0], crowded))
    for start, width, shares in grids:
        points = [(start + width * share,) for share in shares]
        yield [point for point in points if contains(at, point)]


def _unit(direction: Sequence[float], grain: int) -> Point:
    """A rational unit vector near this one, by stereographic projection."""
    *rest, last = direction
    pole = 1 if last >= 0 else -1
    flat = [Fraction(round(x / (1 + abs(last)) * grain), grain) for x in rest]
    norm = sum((x * x for x in flat), Fraction())
    return (*(2 * x / (1 + norm) for x in flat), pole * (1 - norm) / (1 + norm))


def _arc(count: int, turns: float) -> list[Point]:
    angles = (2 * math.pi * turns * i / count for i in range(count))
    return [_unit((math.sin(angle), math.cos(angle)), round(count / turns)) for angle in angles]


def _on_sphere(dimension: int, is_small: bool) -> Iterator[tuple[list[Point], bool]]:
    for count, turns in ((4, 1), (8, 1), (16, 1), (12, 1 / 16))[: 2 if is_small else 4]:
        yield _padded(_arc(count, turns), dimension), not is_small
    if dimension <= 50:
        axes = product(range(dimension), (1, -1))
        yield (
            [tuple(Fraction(side * (i == axis)) for i in range(dimension)) for axis, side in axes],
            False,
        )
    if dimension > 2 and not is_small:
        heights = [1 - (2 * i + 1) / 36 for i in range(36)]
        spiral = [
            (math.sqrt(1 - z * z) * math.cos(2.4 * i), math.sqrt(1 - z * z) * math.sin(2.4 * i), z)
            for i, z in enumerate(heights)
        ]
        yield _padded([_unit(one, 6) for one in spiral], dimension), False
